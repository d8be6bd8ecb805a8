package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/posix"
	"agentgate/internal/read/shell/zsh"
)

func shellProgram(name string) func(*invocation) {
	switch name {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh":
		return posixShell
	case "su", "runuser":
		return switchUser
	case "expect":
		return expect
	case "env":
		return env
	case "printenv":
		return printenv
	case "compgen":
		return compgen
	case "xargs", "gxargs":
		return xargs
	case "parallel":
		return parallel
	case "kill", "pkill", "killall":
		return kill
	}
	return nil
}

func posixShell(in *invocation) {
	words := slices.Clone(in.cmd.Args[1:])
	for i := 0; i < len(words) && len(words[i]) > 1 && strings.ContainsAny(words[i][:1], "+-"); i++ {
		words[i] = "-" + words[i][1:] // +o and +e are options too
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "-n" && slices.Contains(in.cmd.Args, "+n") })
	args := argv.Syntax{Values: "-o -O --rcfile --init-file --emulate", InOrder: true}.Parse(words)
	in.traits.readOnly = true // whatever its commands do, they say themselves
	if args.Has("-n --version --help") {
		return
	}
	if in.cmd.name == "bash" {
		bashStartUp(in, args)
	}
	read := shellReader(in, args)
	switch operands := args.Words(); {
	case args.Has("-c --command") && len(operands) > 0:
		in.script(read, operands[0], operands[1:]...)
	case len(operands) > 0 && !args.Has("-s") && operands[0] != "-":
		in.traits.readOnly = false // the file may be one that cannot be read
		in.runFile(read, operands[0], operands[1:])
		if secret, ok := in.disk().secret(operands[0], false); ok && args.Has("-x -v") {
			in.show(gap.New(gap.Secret, secret))
		}
	case in.cmd.Stdin != "":
		code := in.cmd.Stdin
		in.cmd.Stdin = ""
		in.script(read, code, append([]string{in.cmd.name}, operands...)...)
	}
}

// shellReader returns the reader for the shell that is being started.
func shellReader(in *invocation, args argv.Args) shell.Reader {
	if in.cmd.name != "zsh" {
		return posix.Read
	}
	options := zsh.Emulating(cmp.Or(args.Value("--emulate"), "zsh"))
	for i, word := range in.cmd.Args[:len(in.cmd.Args)-1] {
		switch {
		case word == "-o" || word == "+o":
			options = options.Set(in.cmd.Args[i+1], word == "-o")
		case word == "-y":
			options |= zsh.WordSplit
		case strings.HasPrefix(word, "--"):
			options = options.Set(word, true)
		}
	}
	return posix.Zsh(options)
}

// bashStartUp follows the file that the call has bash read first.
func bashStartUp(in *invocation, args argv.Args) {
	file := in.cmd.setHere("BASH_ENV")
	if args.Has("-i") || len(args.Operands) == 0 && in.cmd.Stdin == "" {
		file = args.Value("--rcfile --init-file")
	}
	if file != "" {
		first := in.beside()
		first.cmd.Env = in.cmd.Env.With("BASH_ENV", "") // the shells that it starts would show nothing new
		first.runFile(posix.Read, file, nil)
	}
}

func switchUser(in *invocation) {
	args := in.cmd.parse("-c --command -s --shell -g --group -u --user")
	switch {
	case args.Has("-c --command"):
		in.shell(args.Value("-c --command"))
	case args.Has("-u --user"):
		in.exec(args.From(0))
	default:
		in.exec([]string{"sh"})
	}
}

func env(in *invocation) {
	in.traits.readOnly = true
	args := in.cmd.parseInOrder("-u --unset -P -C --chdir -S --split-string")
	command := slices.DeleteFunc(args.Words(), func(word string) bool { return word == "-" && args.Word(0) == "-" })
	inner := in.from(args.Value("-C --chdir"))
	switch {
	case args.Has("-S --split-string"):
		inner.shell(args.Value("-S --split-string")+` "$@"`, append([]string{"env"}, command...)...)
	case slices.ContainsFunc(command, func(word string) bool { return !isAssignment(word) && !isLoadedSecret(word) }):
		for isLoadedSecret(command[0]) { // env $(cat .env) program
			in.call.secrets.loaded, _ = gap.Find(command[0], gap.Secret)
			command = command[1:]
		}
		if args.Has("-i --ignore-environment") && !gap.Tainted(strings.Join(command, "")) {
			inner = inner.fork()
			inner.place.cleared = true
		}
		inner.exec(command)
	case args.Has("-i --ignore-environment --help --version"):
		inner.out.print(strings.Join(command, "\n"))
	default:
		inner.out.print(in.environ() + strings.Join(command, "\n"))
	}
	in.out.whole = true
}

func isLoadedSecret(word string) bool {
	_, secret := gap.Find(word, gap.Secret)
	return secret && gap.Replace(word, "") == ""
}

func printenv(in *invocation) {
	in.traits.readOnly = true
	names := in.cmd.parse("").Words()
	if len(names) == 0 {
		in.out.print(in.environ())
	}
	for _, name := range names {
		in.out.print(in.cmd.Env(name) + "\n")
	}
}

// compgen matters as a list of variables' names for a loop to look up.
func compgen(in *invocation) {
	if in.traits.readOnly = true; in.cmd.parse("-A").Has("-e -v") {
		for line := range strings.Lines(in.environ()) {
			if name, value, _ := strings.Cut(line, "="); gap.Tainted(value) {
				in.out.print(name + "\n")
			}
		}
	}
}

func xargs(in *invocation) {
	in.traits.readOnly = true
	args := argv.Syntax{
		Values:   "-I -J -R -S -n --max-args -P --max-procs -L -s -d --delimiter -E -a --arg-file",
		Optional: "-i -l -e", InOrder: true,
	}.Parse(in.cmd.Args[1:])
	command, text := args.From(0), in.cmd.Stdin
	if len(command) == 0 {
		command = []string{"echo"}
	}
	if file := args.Value("-a --arg-file"); file != "" {
		text = in.read(file)
	}
	placeholder := args.Value("-I -J -i --replace")
	if placeholder == "" && args.Has("-i --replace") {
		placeholder = "{}"
	}
	items := strings.Fields(strings.NewReplacer(`"`, "", "'", "", "\x00", " ").Replace(text))
	if placeholder != "" || args.Has("-0 --null -d --delimiter") {
		items = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
	}
	forEach(in, command, placeholder, items)
}

// forEach runs command on items: in place of the placeholder, or else all at its end.
func forEach(in *invocation, command []string, placeholder string, items []string) {
	in.cmd.Stdin = ""
	in.out.print("")
	if placeholder == "" {
		in.exec(slices.Concat(command, items))
		return
	}
	for _, item := range items {
		in.exec(replaced(command, placeholder, item))
	}
	if len(items) == 0 { // the command is still looked at, in case the input was misjudged
		in.exec(replaced(command, placeholder, ""))
	}
}

func parallel(in *invocation) {
	command := in.cmd.parseInOrder("-j --jobs -n -N -a -I --colsep --timeout --joblog").From(0)
	items := strings.FieldsFunc(in.cmd.Stdin, func(r rune) bool { return r == '\n' })
	if i := slices.Index(command, ":::"); i >= 0 {
		command, items = command[:i], command[i+1:]
	}
	code := strings.Join(command, " ")
	for _, item := range items {
		switch {
		case code == "":
			in.shell(item)
		case strings.Contains(code, "{}"):
			in.shell(strings.ReplaceAll(code, "{}", `"$1"`), "sh", item)
		default:
			in.shell(code+` "$1"`, "sh", item)
		}
	}
}

func kill(in *invocation) {
	args := argv.Syntax{Values: "-s -n --signal -u --user -U"}.Parse(withoutSignals(in.cmd.Args[1:]))
	last := in.cmd.Args[len(in.cmd.Args)-1]
	switch {
	case args.Has("-l -L --list -0 --help"):
		in.traits.readOnly = true
	case in.cmd.name == "kill" && (last == "1" || last == "-1" && len(in.cmd.Args) > 2),
		in.cmd.name != "kill" && (args.Has("-u --user -U") && len(args.Operands) == 0 || last == "." || last == ".*"):
		in.change(effect.Risky, "kill.all", "ends every process that it can", "End the one process by its id.")
	case in.cmd.name != "kill" && (last == "gate" || strings.Contains(last, "gate-server") || strings.HasPrefix(last, "gate ")):
		in.tamper(effect.Risky, "gate.kill-process", "ends Gate's own processes", "Ask the person to do it.")
	case in.cmd.name != "kill" && slices.Contains([]string{"sshd", "systemd", "init", "launchd", "dockerd", "Xorg", "WindowServer", "loginwindow"}, last):
		in.change(effect.Risky, "kill.system", "ends "+last+", which the machine depends on", "Ask the person to do it.")
	case sharedVictim(in) != "":
		endsShared(in, sharedVictim(in))
	default:
		in.change(effect.Notable, "kill.process", "ends "+cmp.Or(gap.Show(args.Word(0)), "a process"), "")
	}
}
