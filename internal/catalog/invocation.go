package catalog

import (
	"cmp"

	"agentgate/internal/effect"
	"agentgate/internal/read/shell"
)

// An invocation is one program being started, and what a function that describes
// a program is given. Its methods are the verbs that all programs share: for
// effects in report.go and secret.go, for files in path.go, for code in code.go.
type invocation struct {
	cmd   command
	place place
	rule  string // what its effects are filed under

	// Its forks share these, so that what is said of a fork is said of the program.
	call   *Analysis
	out    *output
	traits *traits
}

// traits are what has been found out about a program as a whole.
type traits struct {
	readOnly bool // it changes nothing but what its effects say
	erases   bool // it is there to take things away
}

// A place is where commands run, and how strictly they are read.
type place struct {
	remote  string         // another machine or a container, whose paths are not on this disk
	mounts  []relocation   // folders of this disk that it sees
	project string         // the folder of this disk that it is taken to have a copy of
	scrap   bool           // its own files are thrown away when it ends
	cleared bool           // it has none of this process's variables
	span    *shell.Span    // the part of the call that all its commands are put down to
	via     *effect.Origin // the command that its commands are started by
	aim     *aim           // where the changes of the command in hand land
	// lenient is set inside a file that was there before the call. Real
	// programs are full of values that cannot be known, so only what is plain
	// to see counts there.
	lenient bool
}

// disk returns the files as the command finds them.
func (in *invocation) disk() view {
	return view{machine: in.call.machine, overlay: &in.call.overlay, place: &in.place, dir: in.cmd.Dir}
}

// fork returns the same program, with a command and a place that the caller may change.
func (in *invocation) fork() *invocation { return new(*in) }

// beside is a fork for a side job. What it prints is part of the program's output,
// but it does not settle whether that is known, or whether the program only reads.
func (in *invocation) beside() *invocation {
	side := in.fork()
	side.out, side.traits = &output{text: in.out.text}, new(traits)
	return side
}

// captured is a fork for a side job with an output of its own.
func (in *invocation) captured() *invocation {
	side := in.fork()
	side.out, side.traits = newOutput(), new(traits)
	return side
}

// from returns the invocation as if it had started in dir.
func (in *invocation) from(dir string) *invocation {
	if dir == "" {
		return in
	}
	moved := in.fork()
	moved.cmd.Dir = in.disk().abs(dir)
	return moved
}

// inside returns the system in which the commands that this one starts are run.
func (in *invocation) inside() *system {
	inner := &system{call: in.call, place: in.place}
	inner.place.via = new(in.origin())
	return inner
}

// pinned returns the part of the call's text that the command is put down to.
func (in *invocation) pinned() *shell.Span { return cmp.Or(in.place.span, &in.cmd.Span) }

func (in *invocation) origin() effect.Origin {
	words, span := in.cmd.words(), in.pinned()
	return effect.Origin{
		Args: words, Local: words != nil && in.cmd.isLocalFile(), Dir: in.cmd.Dir, Vars: in.cmd.Vars,
		Remote: in.place.remote, Via: in.place.via, Start: span.Start, End: span.End,
	}
}
