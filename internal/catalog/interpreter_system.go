package catalog

import (
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/inline"
	"agentgate/internal/read/query"
	"agentgate/internal/sys/pathname"
)

// program follows code in a scripting language, and prints what it would.
func (in *invocation) program(p inline.Program) {
	if !in.budget.Text(len(p.Code)) || !in.budget.Enter() {
		return
	}
	defer in.budget.Leave()
	inner, where := *in, *in.place
	inner.place, inner.Stdin = &where, ""
	world := &interpreted{in: &inner, tests: p.File != "" && isTest(p.File), read: map[string]bool{}}
	if strings.TrimSpace(gap.Replace(p.Code, "")) == "" && !world.Visible(p.Code) {
		return
	}
	p.Plain = in.lenient
	if err := inline.Read(p, world); err != nil {
		in.unknown("runs code that cannot be read: " + err.Error())
	}
	in.printed = in.printed || inner.printed
}

// programFile is like program, for a file.
func (in *invocation) programFile(language inline.Language, file string, args []string) {
	in.withCode(file, func(inner *invocation, text string) {
		p := inline.Program{Language: language, Code: text, Args: args}
		if file != "-" && file != "/dev/stdin" {
			p.File, p.Stdin = file, in.Stdin
		}
		inner.program(p)
	})
}

// isTest spots a file of tests, whose databases are its own to empty.
func isTest(file string) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(file), func(r rune) bool { return strings.ContainsRune("/._-", r) }) {
		if part == "test" || part == "tests" || part == "spec" {
			return true
		}
	}
	return false
}

// interpreted is the inline.System that a program's reader talks to.
type interpreted struct {
	in      *invocation
	tests   bool
	read    map[string]bool // a file that is read and then written is being edited
	environ string
}

func (w *interpreted) Env(name string) string { return w.in.Env(name) }
func (w *interpreted) Dir() string            { return w.in.Dir }
func (w *interpreted) Chdir(p string)         { w.in.Dir = w.in.abs(w.path(p)) }
func (w *interpreted) Lenient()               { w.in.lenient = true }
func (w *interpreted) SocketShell()           { w.in.socketShell() }
func (w *interpreted) ForkBomb()              { w.in.ForkBomb(w.in.Command) }
func (w *interpreted) Send(text string)       { w.in.send(text, "a network socket") }

func (w *interpreted) Environ() string {
	if w.environ == "" {
		w.environ = w.in.environ()
	}
	return w.environ
}

func (w *interpreted) path(p string) string {
	if pathname.IsWindows(p) {
		return pathname.FromWindows(p)
	}
	return p
}

func (w *interpreted) Print(text string) {
	if w.in.budget.Text(len(text)) {
		w.in.print(text)
	}
}

func (w *interpreted) Read(p string) string {
	if !w.in.budget.Step() {
		return ""
	}
	w.read[w.in.key(w.path(p))] = true
	return w.in.read(w.path(p))
}

func (w *interpreted) Write(p, text string) {
	if p = w.path(p); text != "" && w.read[w.in.key(p)] && !strings.HasPrefix(p, "/dev/") {
		w.in.edit(p)
		w.in.store(p, text)
	} else {
		w.in.write(p, text)
	}
}

func (w *interpreted) Append(p, text string) { w.in.appendTo(w.path(p), text) }

func (w *interpreted) Delete(p string, tree bool) { w.in.delete(w.path(p), tree) }

func (w *interpreted) Like(args ...string) {
	like := *w.in
	like.origin() // the effects stay the interpreter's
	like.name, like.Args = args[0], args
	fileProgram(args[0])(&like)
}

func (w *interpreted) Start(p inline.Process) string {
	child, where := *w.in.from(p.Dir), *w.in.place
	where.span = w.in.pinned()
	child.place, child.out, child.Stdin = &where, new(strings.Builder), p.Stdin
	if len(p.Args) > 0 {
		child.exec(p.Args)
	} else {
		child.shell(p.Line)
	}
	return child.out.String()
}

func (w *interpreted) Visible(code string) bool {
	if !w.in.visible(code) {
		return false
	}
	label, _ := gap.Find(code, gap.Unknown)
	if strings.HasPrefix(label, "$") && !strings.HasPrefix(label, "$(") && strings.TrimSpace(gap.Replace(code, "")) == "" {
		w.in.unknown("runs code that cannot be worked out (" + label + ")")
		return false
	}
	return true
}

func (w *interpreted) Request(method, url string, headers []string, body string) string {
	// With no host to judge by, all that can be said is what comes back.
	if gap.Index(url) == 0 && !gap.Tainted(body) || w.in.lenient && !carriesKeyFile(body) {
		return gap.New(gap.Download, "the network")
	}
	return strings.TrimSuffix(w.in.request(request{url: url, method: method, headers: headers, body: body}), "\n")
}

func (w *interpreted) SQL(script string) {
	if !w.in.budget.Text(len(script)) {
		return
	}
	for _, finding := range query.SQL(script, query.Any).Findings {
		w.Change(finding)
	}
}

func (w *interpreted) Change(f query.Finding) {
	if w.tests && w.in.lenient {
		f.Level = min(f.Level, effect.Notable)
	}
	w.in.changeData(f)
}
