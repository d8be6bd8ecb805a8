// Package catalog knows what each program does, and so turns a call into effects.
//
// Most programs are described by a file in programs/, read only when that
// program appears. Those that need logic are functions, listed in builtin.
//
// A reader hands each command to a system, which makes an invocation of it and
// has dispatch describe it. An invocation joins a command, the place where it
// runs and its output. It sees files through a view of the call's overlay, and
// its effects go to the call's sink.
package catalog

import (
	"errors"
	"fmt"
	"slices"

	"agentgate/internal/catalog/target"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A Machine is what the catalogue may look at. Paths are absolute.
type Machine interface {
	Home() string
	Temp() string
	Environ() []string
	Getenv(name string) string
	Stat(path string) (isDir, exists bool)
	ReadFile(path string) (text string, ok bool)
	Resolve(path string) string
	Glob(pattern string) []string
	// Secret names a key or credential file that path is, matches or, with tree, holds.
	Secret(path string, tree bool) (name string, ok bool)
	// FirstFile returns the first wanted file among those below a folder that a program opens.
	FirstFile(below string, filter *effect.Filter, wanted func(path string) bool) string
	GitRoot(dir string) (root string, ok bool)
	GitBranch(dir string) string
	GitConfig(dir, key string) string
	// GitPatch returns the start of the patch or file that a git diff, log or show with these arguments prints, without commit messages.
	GitPatch(dir string, args []string) string
}

// An Analysis gathers the effects of one call.
type Analysis struct {
	Effects []effect.Effect
	Scripts []string     // the files that were read as code
	Targets target.Lists // what the person has declared; set it before the first command

	machine Machine
	library *library
	environ []string // the machine's, once needed
	budget  shell.Budget
	sink    sink

	// What earlier parts of the call have done, which later parts depend on.
	overlay   overlay
	secrets   secretTrail
	repos     map[string]*repoState
	bookmarks bookmarks         // of Jujutsu
	defined   map[string]string // git aliases and package scripts, as alias.NAME and scripts.NAME
	choices   []choice          // of a context, a workspace and the like
	reading   []string          // scripts and tasks in progress
}

// New starts an analysis. userDir holds the user's own entries, if any.
func New(machine Machine, userDir string) *Analysis {
	return newAnalysis(inertMachine{machine}, &library{userDir: userDir, entries: map[string]namedEntry{}})
}

// Afresh starts another analysis, which shares only the targets' lists and the entries that have been read.
func (a *Analysis) Afresh() *Analysis {
	fresh := newAnalysis(a.machine, a.library)
	fresh.Targets = a.Targets
	return fresh
}

func newAnalysis(machine Machine, entries *library) *Analysis {
	a := &Analysis{
		machine: machine, library: entries, overlay: newOverlay(), secrets: secretTrail{printers: map[string]effect.Origin{}},
		repos: map[string]*repoState{}, defined: map[string]string{},
	}
	a.sink = newSink(&a.Effects, &a.budget)
	return a
}

// maxCommand is the longest command that is read.
const maxCommand = 1 << 20

// Command adds the effects of a command line that starts in dir.
func (a *Analysis) Command(read shell.Reader, text, dir string) {
	here, text := &system{call: a}, gap.Inert(text)
	c := shell.Command{Args: []string{"sh"}, Dir: gap.Inert(dir), Env: a.environment(), Span: shell.Span{End: len(text)}}
	whole := here.start(c)
	whole.cmd.Args = nil // no rule about a command may vouch for a line that was not understood
	if len(text) > maxCommand {
		whole.unjudged("limit", fmt.Sprintf("is longer than the %d MiB that Gate reads", maxCommand>>20), "Write long text with a file tool.")
		return
	}
	// A bare $1 in a terminal is whatever an earlier call left there.
	c.Args = append(c.Args, gap.New(gap.Unknown, "$1"), gap.New(gap.Unknown, "$2"))
	result, err := read(text, c, here)
	whole.show(result.Output)
	leavesSteering(whole, result.Vars)
	switch limit := a.budget.Err(); {
	case limit != nil:
		whole.unjudged("limit", "cannot be followed: "+limit.Error(), "Split it into simpler commands.")
	case errors.Is(err, shell.ErrBackticks):
		whole.strayBackticks()
	case err != nil:
		whole.unjudged("syntax", "cannot be read: "+err.Error(), "Fix the syntax, or split it into simpler commands.")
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
