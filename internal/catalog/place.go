package catalog

import (
	"slices"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A place is where a script's commands run, and how strictly it is read. It is
// the shell.System that readers talk to.
type place struct {
	*Analysis
	remote  string         // another machine or a container, whose paths are not on this disk
	mounts  []relocation   // folders of this disk that it sees
	scrap   bool           // its own files are thrown away when it ends
	cleared bool           // it has none of this process's variables
	span    *shell.Span    // the part of the call that all its commands are put down to
	via     *effect.Origin // the command that its commands are started by
	// lenient is set inside a file that was there before the call. Real
	// programs are full of values that cannot be known, so only what is plain
	// to see counts there.
	lenient bool
}

// Budget is part of shell.System.
func (p *place) Budget() *shell.Budget { return &p.budget }

// Run is part of shell.System.
func (p *place) Run(c shell.Command) string {
	if len(c.Args) == 0 || !p.budget.Step() || !p.budget.Enter() {
		return ""
	}
	defer p.budget.Leave()
	in := p.start(c)
	in.dispatch()
	output := in.out.String()
	if secret, ok := gap.Find(output, gap.Secret); ok {
		if _, passedOn := gap.Find(c.Stdin, gap.Secret); !passedOn || p.printers[secret].Args == nil {
			p.printers[secret] = in.origin()
		}
	}
	return output
}

// Read is part of shell.System.
func (p *place) Read(c shell.Command, path string) string { return p.start(c).read(path) }

// Write is part of shell.System.
func (p *place) Write(c shell.Command, path, text string, appending bool) {
	in := p.start(c)
	in.rule = "redirect"
	if appending {
		in.appendTo(path, text)
	} else {
		in.write(path, text)
	}
}

// Show is part of shell.System.
func (p *place) Show(c shell.Command, text string) { p.start(c).show(text) }

// IsDir is part of shell.System. A folder on another machine is taken on trust.
func (p *place) IsDir(c shell.Command, path string) bool {
	return p.remote != "" && !gap.In(path) || p.start(c).isDir(path)
}

// Source is part of shell.System.
func (p *place) Source(c shell.Command, path string, read func(text string)) {
	in := p.start(c)
	text, lenient, ok := in.code(path)
	if !ok {
		return
	}
	if secret, ok := in.secret(path, false); ok {
		p.loaded = secret
		text = hideValues(text)
	}
	was, span := p.lenient, p.span
	p.lenient, p.span = lenient, in.pinned()
	in.once(in.abs(path)+"\x00"+p.files[in.key(path)], func() { p.budgeted(func() { read(text) }) })
	p.lenient, p.span = was, span
}

// Eval is part of shell.System.
func (p *place) Eval(c shell.Command, text string, read func(text string)) {
	if in := p.start(c); in.visible(text) {
		read(in.loadSecrets(text))
	}
}

// ForkBomb is part of shell.System.
func (p *place) ForkBomb(c shell.Command) {
	p.start(c).catastrophe("fork-bomb", "starts processes without end, until the machine stops answering")
}

// budgeted keeps a long script that was there before the call, such as a
// configure script, from using up the bounds of the call itself.
func (p *place) budgeted(read func()) {
	if p.lenient {
		p.budget.Aside(read)
	} else {
		read()
	}
}

// once calls read, unless the same script or task is already being read.
func (a *Analysis) once(name string, read func()) {
	if slices.Contains(a.reading, name) || !a.budget.Enter() {
		return
	}
	a.reading = append(a.reading, name)
	read()
	a.reading = a.reading[:len(a.reading)-1]
	a.budget.Leave()
}
