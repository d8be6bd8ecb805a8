package run

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// Two folders that are no paths.
const (
	Reported = "." // the folder that the host reports, where a new terminal starts
	Unknown  = "?" // one that cannot be worked out
)

// maxFolders is how many folders are kept apart. Any more count as one that is Unknown.
const maxFolders = 8

// Terminals says where a run's terminals may be. The zero value has them all in the Reported folder.
// Its methods never change a list in place, so a copy keeps what it had.
type Terminals struct {
	main   []string // where the one that the host reuses may be, leaving aside the latest command
	others []string // where the other open ones may be

	latest   Command  // the latest command, if it would move the main terminal and its outcome is not known
	to       []string // where that would leave it
	expected bool     // it is taken to have run, unless the host says otherwise
}

// A Command tells one command of a run from another, without keeping its text.
type Command struct{ id, digest string }

// NewCommand names a command by its text, and by the host's id for the call if there is one.
func NewCommand(id, text string) Command {
	sum := sha256.Sum256([]byte(text))
	return Command{id, hex.EncodeToString(sum[:8])}
}

// is goes by the ids where both have one, since a host may change the text before it runs.
func (c Command) is(other Command) bool {
	if c.id != "" && other.id != "" {
		return c.id == other.id
	}
	return c.digest == other.digest
}

// Start returns the folders where a command may start: in the main terminal or, with anyOpen,
// in any that is open. A command that is judged a second time starts where it did the first time.
func (t *Terminals) Start(c Command, anyOpen bool) []string {
	switch {
	case t.to == nil:
	case t.latest.is(c) && t.latest.digest == c.digest:
		t.settle(t.mainFolders())
	case t.expected:
		t.settle(t.to)
	default:
		t.settle(union(t.mainFolders(), t.to))
	}
	if anyOpen {
		return union(t.mainFolders(), t.others)
	}
	return t.mainFolders()
}

// Sent notes that a command is about to go to the main terminal, and may leave it in any of ends.
func (t *Terminals) Sent(c Command, ends []string) {
	if ends = union(ends); len(ends) > 0 && !slices.Equal(ends, t.mainFolders()) {
		t.latest, t.to = c, ends
	}
}

// Expect takes the latest command to have run, for a host that may never say.
func (t *Terminals) Expect() { t.expected = t.to != nil }

// Opened notes a further terminal, which may be left in any of ends.
func (t *Terminals) Opened(ends []string) { t.others = union(t.others, ends) }

// Typed notes a command that may have gone to any terminal, the main one included.
func (t *Terminals) Typed(ends []string) {
	moved := slices.DeleteFunc(slices.Clone(ends), func(end string) bool { return slices.Contains(t.others, end) })
	t.settle(union(t.mainFolders(), moved))
	t.Opened(ends)
}

// Ran notes that a command has run in the main terminal.
func (t *Terminals) Ran(c Command) {
	if t.to != nil && t.latest.is(c) {
		t.settle(t.to)
	}
}

// Skipped notes that a command has not run.
func (t *Terminals) Skipped(c Command) {
	if t.to != nil && t.latest.is(c) {
		t.settle(t.mainFolders())
	}
}

// LeftRunning notes that a command keeps the main terminal busy, so that the host may open another in its place.
func (t *Terminals) LeftRunning(c Command) {
	t.Ran(c)
	if t.main != nil {
		t.Opened(t.main)
		t.main = union(t.main, []string{Reported})
	}
}

// Equal reports whether two accounts of the terminals are the same.
func (t *Terminals) Equal(other Terminals) bool {
	return Memory{Terminals: *t}.Equal(Memory{Terminals: other})
}

// include adds the folders where another account has the terminals.
func (t *Terminals) include(other Terminals) {
	t.main, t.others = union(t.mainFolders(), other.mainFolders(), other.to), union(t.others, other.others)
	if t.to != nil {
		t.to = union(t.to, other.mainFolders(), other.to)
	}
}

func (t *Terminals) mainFolders() []string {
	if t.main == nil {
		return []string{Reported}
	}
	return t.main
}

func (t *Terminals) settle(main []string) {
	if slices.Equal(main, []string{Reported}) {
		main = nil
	}
	*t = Terminals{main: main, others: t.others}
}

// union returns the folders of all the lists, sorted.
func union(lists ...[]string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	if len(all) > maxFolders {
		return union(all[:maxFolders-1], []string{Unknown})
	}
	return all
}
