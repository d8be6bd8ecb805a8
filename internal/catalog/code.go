package catalog

import (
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
	c := in.Command
	for len(args) > 0 && isAssignment(args[0]) {
		name, value, _ := strings.Cut(args[0], "=")
		c.Env, args = c.Env.With(name, value), args[1:]
	}
	c.Args = args
	in.print(in.inside().Run(c))
}

func isAssignment(arg string) bool {
	name, _, ok := strings.Cut(arg, "=")
	return ok && name != "" && !strings.ContainsAny(name, "/ -.")
}

// shell has the invocation run shell code, with args as $0, $1 and so on.
func (in *invocation) shell(code string, args ...string) { in.script(posix.Read, code, args...) }

// script is like shell, for any language that has a reader.
func (in *invocation) script(read shell.Reader, code string, args ...string) {
	if !in.visible(code) { // what could be decoded may be worse than hidden
		if _, decoded := gap.Find(code, gap.Decoded); !decoded {
			return
		}
		code = gap.Replace(code, "")
	}
	if !in.budget.Text(len(code)) || !in.budget.Enter() {
		return
	}
	defer in.budget.Leave()
	inner, c := in.inside(), in.Command
	inner.span, c.Args = in.pinned(), args
	result, err := read(code, c, inner)
	if err != nil {
		in.unknown("runs code that cannot be read: " + err.Error())
	}
	in.print(result.Output)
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
	return true
}

// code returns the text of a script file, and whether it is to be read leniently.
func (in *invocation) code(p string) (text string, lenient, ok bool) {
	if p == "-" || p == "/dev/stdin" {
		return in.Stdin, in.lenient, in.visible(in.Stdin)
	}
	if text, written := in.files[in.key(p)]; written {
		// A file that another program made is like any program that cannot be read.
		made := !strings.HasPrefix(p, "/dev/fd/") && strings.TrimSpace(gap.Replace(text, "")) == ""
		return text, in.lenient || made, in.visible(text)
	}
	target, remote := in.follow(p)
	if gap.In(path.Base(target)) && in.visible(target) {
		in.unknown("runs a script whose name cannot be worked out (" + gap.Show(p) + ")")
	}
	if remote != "" || gap.In(target) {
		return "", false, false
	}
	in.onPath(p, effect.Effect{Kind: effect.Read})
	for _, move := range slices.Backward(in.moves) {
		if move.at == pathname.Clean(target) {
			target = move.source
		}
	}
	switch text, ok = in.machine.ReadFile(target); {
	case !ok:
		in.unread(target)
	case !slices.Contains(in.Scripts, target):
		in.Scripts = append(in.Scripts, target)
	}
	return text, true, ok
}

// unread records why a file that is about to run cannot be vouched for. One
// that is not there runs nothing, and a large program is like a compiled one.
func (in *invocation) unread(target string) {
	isDir, exists := in.machine.Stat(target)
	if exists && !isDir && entry.Like("*.sh|*.bash|*.zsh|*.ps1|*.bat|*.cmd|*.sql", strings.ToLower(target)) {
		in.unknown("runs " + path.Base(target) + ", which is over 1 MiB or cannot be read")
	}
	for _, download := range in.unpacked {
		if !exists && pathname.Within(download.at, pathname.Clean(target)) && !entry.Like("*Makefile|*.json", target) {
			in.visible(gap.New(gap.Download, download.source))
		}
	}
}

// withCode calls use with a script file's text, and an invocation to describe it by.
func (in *invocation) withCode(p string, use func(inner *invocation, text string)) {
	for _, file := range in.expand(p) {
		text, lenient, ok := in.code(file)
		if !ok {
			continue
		}
		inner, where := *in, *in.place
		inner.place, where.lenient = &where, lenient
		in.once(strings.Join(append([]string{in.abs(file), in.files[in.key(file)]}, in.Args...), "\x00"), func() { use(&inner, text) })
		in.printed, in.derived = in.printed || inner.printed, inner.derived
	}
}

// expand returns the files that a wildcard matches, or else p itself.
func (in *invocation) expand(p string) []string {
	if pathname.IsPattern(p) && in.remote == "" && !gap.In(in.abs(p)) {
		if matches := in.machine.Glob(in.abs(p)); len(matches) > 0 {
			return matches
		}
	}
	return []string{p}
}

// runFile has the invocation run a script file with the given reader.
func (in *invocation) runFile(read shell.Reader, p string, args []string) {
	in.withCode(p, func(inner *invocation, text string) {
		inner.budgeted(func() { inner.script(read, text, append([]string{p}, args...)...) })
	})
}

// runAsFile follows a program that is named by its path, if that is a script.
func (in *invocation) runAsFile() bool {
	p := in.Args[0]
	if !in.isLocalFile() && !strings.Contains(p, `\`) || strings.Contains(p, "node_modules/") || strings.Contains(p, "venv/bin/") {
		return false
	}
	p = pathname.FromWindows(p)
	text, _, ok := in.code(p)
	if !ok {
		return false
	}
	interpreter := interpreterFor(p, text)
	if len(interpreter) > 0 {
		in.exec(slices.Concat(interpreter, []string{p}, in.Args[1:]))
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

// remoteHome stands for the home folder on another machine.
const remoteHome = "/~"

// on returns the invocation as if it ran on another machine or in a container.
func (in *invocation) on(remote string) *invocation {
	there, where := *in, *in.place
	there.place, where.remote, where.mounts, where.scrap = &where, gap.Show(remote), nil, false
	there.Dir = remoteHome
	there.Env = func(name string) string {
		if name == "HOME" {
			return remoteHome
		}
		if value := in.Env(name); gap.Tainted(value) {
			return value
		}
		return outside(name)
	}
	return &there
}

// inContainer is like on, for a new container that sees only what is mounted.
func (in *invocation) inContainer(image string, mounts []string) *invocation {
	there := in.on(image)
	there.scrap = true
	for _, mount := range mounts {
		source, target := splitMount(mount)
		if strings.ContainsAny(source, "/.") && in.remote == "" {
			source = pathname.Clean(in.abs(source))
		}
		if target != "" {
			there.mounts = append(there.mounts, relocation{pathname.Clean(target), source})
		}
	}
	return there
}

// splitMount reads "host:inside[:mode]" and "type=bind,source=host,target=inside".
func splitMount(mount string) (source, target string) {
	if !strings.Contains(mount, "=") {
		drive := len(pathname.Volume(mount))
		source, target, _ = strings.Cut(mount[drive:], ":")
		target, _, _ = strings.Cut(target, ":")
		return mount[:drive] + source, target
	}
	for field := range strings.SplitSeq(mount, ",") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "source", "src":
			source = value
		case "target", "dst", "destination":
			target = value
		}
	}
	return source, target
}
