package catalog

import (
	"cmp"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/inline"
	"agentgate/internal/read/query"
	"agentgate/internal/sys/pathname"
)

// runProgram follows code in a scripting language, and prints what it would.
func runProgram(in *invocation, p inline.Program) {
	if !in.call.budget.Text(len(p.Code)) || !in.call.budget.Enter() {
		return
	}
	defer in.call.budget.Leave()
	inner := in.fork()
	inner.cmd.Stdin = ""
	world := &interpreted{in: inner, tests: p.File != "" && isTest(p.File), read: map[string]bool{}}
	if strings.TrimSpace(gap.Replace(p.Code, "")) == "" && !world.Visible(p.Code) {
		return
	}
	p.Plain = in.place.lenient
	if inline.Read(p, world) != nil {
		in.tooLong(cmp.Or(p.File, "code"))
	}
}

// runProgramFile is like runProgram, for a file.
func runProgramFile(in *invocation, language inline.Language, file string, args []string) {
	in.withCode(file, func(inner *invocation, text string) {
		p := inline.Program{Language: language, Code: text, Args: args}
		if file != "-" && file != "/dev/stdin" {
			p.File, p.Stdin = file, in.cmd.Stdin
		}
		runProgram(inner, p)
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

func (w *interpreted) Env(name string) string { return w.in.cmd.Env(name) }
func (w *interpreted) Dir() string            { return w.in.cmd.Dir }
func (w *interpreted) Chdir(p string)         { w.in.cmd.Dir = w.in.disk().abs(w.path(p)) }
func (w *interpreted) Lenient()               { w.in.place.lenient = true }
func (w *interpreted) SocketShell()           { socketShell(w.in) }
func (w *interpreted) ForkBomb()              { forkBomb(w.in) }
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
	if w.in.call.budget.Text(len(text)) {
		w.in.out.print(text)
	}
}

func (w *interpreted) Read(p string) string {
	if !w.in.call.budget.Step() {
		return ""
	}
	w.read[w.in.disk().key(w.path(p))] = true
	return parsedFields(strings.Join(w.in.cmd.Args, " ")+w.in.cmd.Stdin, w.in.read(w.path(p)))
}

func (w *interpreted) Write(p, text string) {
	if p = w.path(p); text != "" && w.read[w.in.disk().key(p)] && !strings.HasPrefix(p, "/dev/") {
		w.in.edit(p)
		w.in.store(p, text)
	} else {
		w.in.write(p, text)
	}
}

func (w *interpreted) Append(p, text string) { w.in.appendTo(w.path(p), text) }

func (w *interpreted) Delete(p string, tree bool) { w.in.delete(w.path(p), tree) }

func (w *interpreted) Like(args ...string) {
	like := w.in.beside()
	like.cmd.readAs(args)
	like.cmd.name = args[0]
	fileProgram(args[0])(like)
}

func (w *interpreted) Start(p inline.Process) string {
	child := w.in.from(p.Dir).captured()
	child.place.span, child.cmd.Stdin = w.in.pinned(), p.Stdin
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
	if gap.Index(url) == 0 && !gap.Tainted(body) || w.in.place.lenient && !carriesKeyFile(body) {
		return gap.New(gap.Download, "the network")
	}
	return strings.TrimSuffix(sendRequest(w.in.beside(), request{url: url, method: method, headers: headers, body: body}), "\n")
}

func (w *interpreted) SQL(script string) {
	if !w.in.call.budget.Text(len(script)) {
		return
	}
	for _, finding := range query.SQL(script, query.Any).Findings {
		w.Change(finding)
	}
}

func (w *interpreted) Change(f query.Finding) {
	if w.tests && w.in.place.lenient {
		f.Level = min(f.Level, effect.Notable)
	}
	changeData(w.in, f)
}
