package catalog

import (
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A system is the shell.System that a script's reader talks to.
type system struct {
	call  *Analysis
	place place
}

func (s *system) start(c shell.Command) *invocation {
	cmd := newCommand(c)
	return &invocation{cmd: cmd, place: s.place, rule: cmd.name, call: s.call, out: newOutput(), traits: new(traits)}
}

// Budget is part of shell.System.
func (s *system) Budget() *shell.Budget { return &s.call.budget }

// Run is part of shell.System.
func (s *system) Run(c shell.Command) string {
	budget := s.Budget()
	if len(c.Args) == 0 || !budget.Step() || !budget.Enter() {
		return ""
	}
	defer budget.Leave()
	in, before := s.start(c), len(s.call.Effects)
	dispatch(in)
	noteInputs(in, s.call.Effects[before:])
	s.call.secrets.notePrinter(in)
	return in.out.String()
}

// Read is part of shell.System.
func (s *system) Read(c shell.Command, path string) string {
	in, before := s.start(c), len(s.call.Effects)
	text := in.read(path)
	noteInputs(in, s.call.Effects[before:])
	return text
}

// Write is part of shell.System.
func (s *system) Write(c shell.Command, path, text string, appending bool) {
	in := s.start(c)
	in.rule = "redirect"
	if appending {
		in.appendTo(path, text)
	} else {
		emptiesOwnInput(in, path)
		in.write(path, text)
	}
}

// Show is part of shell.System.
func (s *system) Show(c shell.Command, text string) { s.start(c).show(text) }

// IsDir is part of shell.System. A folder on another machine is taken on trust.
func (s *system) IsDir(c shell.Command, path string) bool {
	if s.place.remote != "" && !gap.In(path) {
		return true
	}
	return s.start(c).disk().isDir(path)
}

// Source is part of shell.System.
func (s *system) Source(c shell.Command, path string, read func(text string)) {
	in := s.start(c)
	text, lenient, ok := in.code(path)
	if !ok {
		return
	}
	disk := in.disk()
	if secret, ok := disk.secret(path, false); ok {
		s.call.secrets.loaded = secret
		text = hideValues(text)
	}
	// The reader goes on with this system, since a sourced file shares its shell.
	outer := s.place
	s.place.lenient, s.place.span = lenient, in.pinned()
	s.call.once(disk.abs(path)+"\x00"+disk.writtenText(path), func() { in.budgeted(path, lenient, func() { read(text) }) })
	s.place = outer
}

// Eval is part of shell.System.
func (s *system) Eval(c shell.Command, text string, read func(text string)) {
	if in := s.start(c); in.visible(text) {
		read(loadSecrets(in, text))
	}
}

// ForkBomb is part of shell.System.
func (s *system) ForkBomb(c shell.Command) { forkBomb(s.start(c)) }

func forkBomb(in *invocation) {
	in.catastrophe("fork-bomb", "starts processes without end, until the machine stops answering")
}
