// Package catalog knows what each program does, and so turns a call into effects.
//
// Most programs are described by a file in programs/, read only when that
// program appears. Those that need logic are functions, listed in builtin.
package catalog

import (
	"fmt"
	"hash/maphash"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A Machine is what the catalogue may look at. Paths are absolute.
type Machine interface {
	Home() string
	Temp() string
	Environ() []string
	Stat(path string) (isDir, exists bool)
	ReadFile(path string) (text string, ok bool)
	Resolve(path string) string
	Glob(pattern string) []string
	// Secret names a key or credential file that path is, matches or, with tree, holds.
	Secret(path string, tree bool) (name string, ok bool)
	GitRoot(dir string) (root string, ok bool)
	GitBranch(dir string) string
	GitConfig(dir, key string) string
}

// An Analysis gathers the effects of one call.
type Analysis struct {
	Effects []effect.Effect
	Scripts []string // the files that were read as code
	LastDir string   // where the latest command left the shell

	machine Machine
	userDir string
	budget  shell.Budget
	seen    map[uint64]bool
	seed    maphash.Seed
	entries map[string]namedEntry
	user    map[string]*entry.Entry

	// What earlier parts of the call have done, which later parts depend on.
	files    map[string]string // content, by path
	folders  map[string]bool   // made, or if false deleted
	copies   map[string]string // where a file was last copied to
	data     int               // bytes of files read so far
	temps    int
	moves    []relocation
	links    []relocation
	unpacked []relocation // folders that a download was unpacked in, and its host
	repos    map[string]*repoState
	defined  map[string]string        // git aliases and package scripts, as alias.NAME and scripts.NAME
	printers map[string]effect.Origin // the latest command to print each secret
	loaded   string                   // a secret file that was read into the environment
	reading  []string                 // scripts and tasks in progress
}

// New starts an analysis. userDir holds the user's own entries, if any.
func New(machine Machine, userDir string) *Analysis {
	return &Analysis{
		machine: machine, userDir: userDir, seen: map[uint64]bool{}, seed: maphash.MakeSeed(), entries: map[string]namedEntry{},
		files: map[string]string{}, folders: map[string]bool{}, copies: map[string]string{}, defined: map[string]string{},
		repos: map[string]*repoState{}, printers: map[string]effect.Origin{},
	}
}

// Afresh starts another analysis, which shares only the entries that have been read.
func (a *Analysis) Afresh() *Analysis {
	fresh := New(a.machine, a.userDir)
	fresh.entries, fresh.user = a.entries, a.user
	return fresh
}

// maxCommand is the longest command that is read.
const maxCommand = 1 << 20

// Command adds the effects of a command line that starts in dir.
func (a *Analysis) Command(read shell.Reader, text, dir string) {
	here := &place{Analysis: a}
	c := shell.Command{Args: []string{"sh"}, Dir: dir, Env: a.environment(), Span: shell.Span{End: len(text)}}
	whole := here.start(c)
	whole.Args = nil // no rule about a command may vouch for a line that was not understood
	if len(text) > maxCommand {
		whole.unseen("limit", fmt.Sprintf("is longer than the %d MiB that Gate reads", maxCommand>>20), "Write long text with a file tool.")
		return
	}
	// A bare $1 in a terminal is whatever an earlier call left there.
	c.Args = append(c.Args, gap.New(gap.Unknown, "$1"), gap.New(gap.Unknown, "$2"))
	result, err := read(text, c, here)
	a.LastDir = result.Dir
	whole.show(result.Output)
	if limit := a.budget.Err(); limit != nil {
		whole.unseen("limit", "cannot be followed: "+limit.Error(), "Split it into simpler commands.")
	} else if err != nil {
		whole.unseen("syntax", "cannot be read: "+err.Error(), "Fix the syntax, or split it into simpler commands.")
	}
}

// add records an effect, unless the same command has already had it.
func (a *Analysis) add(e effect.Effect) {
	fields := [5 + maxKeyArgs]string{string(e.Kind), e.Rule, e.Target, e.Remote, e.Does}
	copy(fields[5:], e.Origin.Args)
	key := maphash.Comparable(a.seed, fields) // the seed is random, so no collision can be arranged
	if e.Op != nil || !a.seen[key] || len(e.Origin.Args) > maxKeyArgs && e.Kind == effect.Run {
		a.seen[key] = true
		a.Effects = append(a.Effects, e)
		a.budget.Effects(len(a.Effects))
	}
}

// maxKeyArgs keeps a command with many paths from costing their number squared.
const maxKeyArgs = 16
