// Package run remembers, from one call of an agent run to the next, what the host does not say.
package run

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/sys/state"
)

// A Memory is what is remembered of a run.
type Memory struct {
	Project   string // where the first call was made
	Reported  string // the folder that the host last reported
	Terminals Terminals
}

// Equal reports whether two memories are the same.
func (m Memory) Equal(other Memory) bool { return m.encode() == other.encode() }

const (
	version      = "gate-run 2"
	firstVersion = "gate-run 1" // four fields: the project, the reported folder, the terminal's, and the one before that
	lockName     = "lock"
	maxAge       = 30 * 24 * time.Hour
)

func file(dir, id string) string {
	sum := sha256.Sum256([]byte(id))
	return filepath.Join(dir, hex.EncodeToString(sum[:12]))
}

// Load returns what is remembered in dir of a run, which is nothing if that cannot be read.
func Load(dir, id string) Memory {
	data, _ := state.ReadFile(file(dir, id), 1<<16)
	switch fields := strings.Split(string(data), "\x00"); {
	case fields[0] == version:
		return decode(fields[1:])
	case fields[0] == firstVersion && len(fields) == 5:
		m := Memory{Project: fields[1], Reported: fields[2]}
		if terminal, previous := fields[3], fields[4]; terminal != "" {
			if _, err := os.Stat(terminal); err != nil && previous != "" { // that cd failed
				terminal = previous
			}
			m.Terminals.main = []string{terminal}
		}
		return m
	}
	return Memory{}
}

// encode gives the version and then name=value fields, with a NUL between them, which no path can hold.
func (m Memory) encode() string {
	t, fields := m.Terminals, []string{version}
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				fields = append(fields, name+"="+strings.ReplaceAll(value, "\x00", ""))
			}
		}
	}
	add("project", m.Project)
	add("reported", m.Reported)
	add("main", t.main...)
	add("other", t.others...)
	add("id", t.latest.id)
	add("digest", t.latest.digest)
	add("to", t.to...)
	if t.expected {
		add("expected", "yes")
	}
	return strings.Join(fields, "\x00")
}

func decode(fields []string) (m Memory) {
	t := &m.Terminals
	for _, field := range fields {
		switch name, value, _ := strings.Cut(field, "="); name {
		case "project":
			m.Project = value
		case "reported":
			m.Reported = value
		case "main":
			t.main = append(t.main, value)
		case "other":
			t.others = append(t.others, value)
		case "id":
			t.latest.id = value
		case "digest":
			t.latest.digest = value
		case "to":
			t.to = append(t.to, value)
		case "expected":
			t.expected = true
		}
	}
	return m
}

// Save replaces what was loaded of a run. If another call of the run has saved since, it is not
// known which of the two goes first, so a terminal may be wherever either would leave it.
// Now and then it forgets the runs that ended long ago.
func Save(dir, id string, loaded, run Memory) error {
	if err := state.MakeDir(dir); err != nil {
		return err
	}
	lock, err := os.OpenFile(filepath.Join(dir, lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	_, _ = state.Lock(lock, true) // a disk that has no locks can still remember
	if now := Load(dir, id).Terminals; !now.Equal(loaded.Terminals) && !now.Equal(run.Terminals) {
		run.Terminals.include(now)
	}
	path := file(dir, id)
	if strings.HasSuffix(path, "0") {
		state.Prune(dir, maxAge, lockName)
	}
	return state.WriteFile(path, []byte(run.encode()))
}
