package inline

import (
	"path"
	"strings"

	"agentgate/internal/effect/gap"
)

// process follows the functions that start another program.
func (r *reader) process(name string, args value) (value, bool) {
	first := args.at(0, "args cmd command")
	dir, _ := args.option("cwd chdir")
	input, _ := args.option("input stdin_data stdin")
	p := Process{Dir: dir.text, Stdin: contentOf(input).text}
	stdio, _ := args.option("stdio")
	shown := stdio.text == "inherit"
	switch name {
	case "os.system", "passthru":
		p.Line, shown = first.text, true
	case "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput", "asyncio.create_subprocess_shell", "child_process.exec", "shelljs.exec", "execa.execaCommand", "shell_exec":
		p.Line = first.text
	case "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen":
		_, redirected := args.option("stdout capture_output")
		shown = !redirected && name != "subprocess.check_output"
		if p.Line = first.text; first.whole && !args.flag("shell") {
			p.Args = list(first).strings()
		} else if first.whole {
			p.Line = first.at(0, "").text
		}
	case "system", "exec", "spawn", "popen", "proc_open", "IO.popen", "Process.spawn", "Open3.capture2", "Open3.capture3", "Open3.popen3", "pty.spawn":
		shown = among(name, "system pty.spawn") || name == "exec" && r.Language != PHP
		if p.Line, p.Args = first.text, args.strings(); !first.whole && (len(p.Args) < 2 || r.Language == PHP || name == "IO.popen") {
			p.Args = nil
		}
	case "child_process.spawn", "child_process.execFile", "builtins.execa", "execa.execa", "Bun.spawn", "Deno.Command", "asyncio.create_subprocess_exec":
		more, _ := args.option("args cmd")
		if p.Args = append(args.strings(), more.strings()...); args.flag("shell") {
			p.Line, p.Args = strings.Join(p.Args, " "), nil
		}
	case "os.execv", "os.execvp", "os.execl", "os.execlp", "os.execve":
		p.Args, shown = list(args.items[min(1, len(args.items)):]...).strings(), true
	case "os.dup2":
		r.shell = true
		return unknown(name), true
	default:
		return value{}, false
	}
	output := r.start(p, shown)
	r.callBack(args, unknown("error"), output)
	return output, true
}

// gitMethod returns the command behind a method of GitPython's repository.
func gitMethod(owner, name string, args value) ([]string, bool) {
	switch {
	case !strings.HasPrefix(owner, "git.Repo("):
		return nil, false
	case strings.HasSuffix(owner, ".head") && name == "reset" && args.flag("working_tree"):
		return []string{"git", "reset", "--hard"}, true
	}
	command := []string{"git", strings.ReplaceAll(name, "_", "-")}
	for _, option := range []string{"hard", "force"} {
		if args.flag(option) {
			command = append(command, "--"+option)
		}
	}
	return append(command, args.strings()...), strings.HasSuffix(owner, ".git")
}

// start runs a process and returns its output, which with shown is also printed.
func (r *reader) start(p Process, shown bool) value {
	words := p.Args
	if len(words) == 0 {
		words = strings.Fields(p.Line[:min(len(p.Line), 200)])
	}
	if len(words) == 0 {
		return unknown("…")
	}
	if among(path.Base(words[0]), "sh bash zsh dash cmd cmd.exe powershell powershell.exe pwsh") && (len(words) == 1 || words[1] == "-i") {
		r.shell = true
	}
	if r.Language == Awk && gap.Index(p.Line) == 0 && strings.Contains(r.Code, "/inet/tcp/") {
		r.sys.SocketShell()
	}
	output := r.sys.Start(p)
	if shown {
		r.sys.Print(output)
	}
	return str(output)
}
