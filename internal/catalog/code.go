package catalog

import (
	"errors"
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/posix"
	"agentgate/internal/sys/pathname"
)

// exec has the invocation start another program, and print what that prints.
func (in *invocation) exec(args []string) {
	c := in.cmd.Command
	for len(args) > 0 && isAssignment(args[0]) {
		name, value, _ := strings.Cut(args[0], "=")
		c.Env, c.Vars = c.Env.With(name, value), append(slices.Clip(c.Vars), args[0])
		args = args[1:]
	}
	c.Args = args
	in.out.print(in.inside().Run(c))
}

func isAssignment(arg string) bool {
	name, _, ok := strings.Cut(arg, "=")
	return ok && name != "" && !strings.ContainsAny(name, "/ -.")
}

// shell has the invocation run shell code, with args as $0, $1 and so on.
func (in *invocation) shell(code string, args ...string) { in.script(posix.Read, code, args...) }

// script is like shell, for any language that has a reader.
func (in *invocation) script(read shell.Reader, code string, args ...string) {
	_ = in.follow(read, code, args)
}

// follow is script. It returns the syntax error, if one kept it from commands that may run.
func (in *invocation) follow(read shell.Reader, code string, args []string) error {
	if !in.visible(code) { // what could be decoded may be worse than hidden
		if _, decoded := gap.Find(code, gap.Decoded); !decoded {
			return nil
		}
		code = gap.Replace(code, "")
	}
	if !in.call.budget.Text(len(code)) || !in.call.budget.Enter() {
		return nil
	}
	defer in.call.budget.Leave()
	sys, c := in.inside(), in.cmd.Command
	sys.place.span, c.Args = in.pinned(), args
	if in.place.lenient { // a real script may well look at the log that it is writing
		c.Pipeline = nil
	}
	result, err := read(code, c, sys)
	if errors.Is(err, shell.ErrBackticks) && !in.place.lenient {
		in.strayBackticks()
	} else if err != nil {
		in.unknown("runs code that cannot be read: " + err.Error())
	}
	in.out.print(result.Output)
	if result.Unread && !gap.In(code) {
		return err
	}
	return nil
}

// strayBackticks records Markdown that a shell would take for a command.
func (in *invocation) strayBackticks() {
	in.emit(effect.Effect{
		Kind: effect.Unseen, Level: effect.Risky, Concern: effect.Slip, Rule: "backticks",
		Does:    "has backticks in quoted text, which the shell would try to run as a command",
		Instead: "Put the text in single quotes or in a here-document that starts with <<'EOF', or write each backtick as \\`.",
	})
}

// visible reports whether code can be read, and records why if it cannot.
func (in *invocation) visible(code string) bool {
	if source, ok := gap.Find(code, gap.Download); ok {
		in.unseen("download-run", "runs code from "+source+" that nobody has read", "Save it to a file and read it first.")
		return false
	}
	if _, ok := gap.Find(code, gap.Decoded); ok {
		in.unseen("decoded-run", "runs code that is hidden by an encoding", "Spell the command out.")
		return false
	}
	if what, ok := gap.Find(code, gap.Excess); ok {
		in.tooLong(what)
	}
	return true
}

// code returns the text of a script file, and whether it is to be read leniently.
func (in *invocation) code(p string) (text string, lenient, ok bool) {
	if p == "-" || p == "/dev/stdin" {
		return in.cmd.Stdin, in.place.lenient, in.visible(in.cmd.Stdin)
	}
	if text, written := in.disk().written(p); written {
		// A file that another program made is like any program that cannot be read.
		made := !strings.HasPrefix(p, "/dev/fd/") && strings.TrimSpace(gap.Replace(text, "")) == ""
		return text, in.place.lenient || made, in.visible(text)
	}
	target, remote := in.disk().follow(p)
	if gap.In(path.Base(target)) && in.visible(target) {
		in.unknown("runs a script whose name cannot be worked out (" + gap.Show(p) + ")")
	}
	if remote != "" {
		return mirroredCode(in, p)
	}
	if gap.In(target) {
		return "", false, false
	}
	in.onPath(p, effect.Effect{Kind: effect.Read})
	target = in.call.overlay.beforeMoves(target)
	switch text, ok = in.call.machine.ReadFile(target); {
	case !ok:
		noteUnread(in, target)
	case !slices.Contains(in.call.Scripts, target):
		in.call.Scripts = append(in.call.Scripts, target)
	}
	return text, true, ok
}

// noteUnread records why a file that is about to run cannot be vouched for. One
// that is not there runs nothing, and a large program is like a compiled one.
func noteUnread(in *invocation, target string) {
	isDir, exists := in.call.machine.Stat(target)
	isScript := entry.Like("*.sh|*.bash|*.zsh|*.ps1|*.bat|*.cmd|*.sql|*/configure", strings.ToLower(target)) || entry.Like("sh|bash|zsh|dash|ksh", in.cmd.name)
	if exists && !isDir && isScript && !strings.HasPrefix(target, "/dev/") {
		in.unseen("unknown-command", "runs "+path.Base(target)+", which is over 1 MiB or cannot be read", "Run the part that you need by itself.")
	}
	for _, download := range in.call.overlay.unpacked {
		if !exists && pathname.Within(download.at, pathname.Clean(target)) && !entry.Like("*Makefile|*.json", target) {
			in.visible(gap.New(gap.Download, download.source))
		}
	}
}

// withCode calls use with a script file's text, and an invocation to describe it by.
func (in *invocation) withCode(p string, use func(inner *invocation, text string)) {
	for _, file := range in.disk().expand(p) {
		text, lenient, ok := in.code(file)
		if !ok {
			continue
		}
		inner := in.fork()
		inner.place.lenient = lenient
		in.call.once(strings.Join(append([]string{in.disk().abs(file), in.disk().writtenText(file)}, in.cmd.Args...), "\x00"), func() { use(inner, text) })
	}
}

// runFile has the invocation run a script file with the given reader.
func (in *invocation) runFile(read shell.Reader, p string, args []string) {
	in.withCode(p, func(inner *invocation, text string) {
		inner.budgeted(p, inner.place.lenient, func() {
			unread := inner.follow(read, text, append([]string{p}, args...))
			// fish and csh are read as far as they look like bash, and are otherwise like any program that cannot be read.
			if unread != nil && inner.place.lenient && !entry.Like("fish|*csh", in.cmd.name) {
				inner.unseen("unknown-command", "runs "+path.Base(p)+", of which only the start can be read: "+unread.Error(), "Fix the script's syntax.")
			}
		})
	})
}

// budgeted keeps a long script that was there before the call from using up the
// bounds of the call itself, so that it cannot hide the commands after it.
func (in *invocation) budgeted(p string, lenient bool, read func()) {
	if !lenient {
		read()
	} else if in.call.budget.Aside(read) != nil {
		in.tooLong(path.Base(p))
	}
}

// tooLong records that code runs which lies past one of Gate's bounds.
func (in *invocation) tooLong(what string) {
	in.unjudged("limit", "runs "+what+", which is more than Gate can follow", "Run the part that you need by itself.")
}

// runAsFile follows a program that is named by its path, if that is a script.
func runAsFile(in *invocation) bool {
	p := in.cmd.Args[0]
	if !in.cmd.isLocalFile() && !strings.Contains(p, `\`) || strings.Contains(p, "node_modules/") || strings.Contains(p, "venv/bin/") {
		return false
	}
	p = pathname.FromWindows(p)
	text, _, ok := in.code(p)
	if !ok {
		return false
	}
	interpreter := interpreterFor(p, text)
	if len(interpreter) > 0 {
		in.exec(slices.Concat(interpreter, []string{p}, in.cmd.Args[1:]))
	}
	return len(interpreter) > 0
}

func interpreterFor(p, text string) []string {
	if line, ok := strings.CutPrefix(text, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		return strings.Fields(line)
	}
	switch strings.ToLower(path.Ext(p)) {
	case ".ps1":
		return []string{"pwsh", "-File"}
	case ".bat", ".cmd":
		return []string{"cmd", "/c"}
	}
	if strings.ContainsRune(text, 0) {
		return nil
	}
	return []string{"sh"}
}
