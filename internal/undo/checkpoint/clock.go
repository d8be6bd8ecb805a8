package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/effect"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/store"
)

// The files of a run's folder, besides its records.
const (
	clockFile = "clock" // there from a turn's first change until its end
	callsFile = "calls" // there once the run has acted; a line for each call made beside another run
	lockFile  = "lock"  // held while a checkpoint is taken
)

// A clock is all that an ordinary call learns of its run, from one lstat.
type clock struct {
	running bool
	set     time.Time // the file's time: when a checkpoint was last asked for
	shared  bool      // the file's size: another run has been at work in the same folder during this turn
}

const solo, shared = "1", "1+"

func readClock(s *store.Store, id string) clock {
	info, err := os.Lstat(s.Path(folderOf(id), clockFile))
	if err != nil {
		return clock{}
	}
	return clock{true, info.ModTime(), info.Size() > int64(len(solo))}
}

// setClock never shortens the file, so a clock that another run has marked as shared stays so.
func setClock(s *store.Store, id string, isShared bool) bool {
	text := solo
	if isShared {
		text = shared
	}
	return write(s, id, clockFile, 0, text)
}

// startClock starts a run's clock, and marks it and the others that run in its folder as shared.
func startClock(s *store.Store, id string) clock {
	write(s, id, callsFile, os.O_CREATE, "")
	write(s, id, clockFile, os.O_CREATE, solo) // before the look at the others, so that of two that start at once, one sees the other
	for _, other := range ids(s, "", id[halfID:]) {
		if other != id && setClock(s, other, true) {
			setClock(s, id, true)
		}
	}
	return readClock(s, id)
}

func stopClock(s *store.Store, id string) { _ = s.Remove(folderOf(id) + "/" + clockFile) } // it may not have been running

func write(s *store.Store, id, name string, flag int, text string) (ok bool) {
	file, err := s.OpenFile(folderOf(id)+"/"+name, os.O_WRONLY|flag)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = file.WriteString(text)
	return err == nil
}

// A Call is what is known of a call that one run made while another was at work in the same folder.
type Call struct {
	Time     time.Time
	Anywhere bool     // it runs a program, which may change any path
	paths    []string // hashed, since the file is not encrypted
}

const anywhere = "*"

// noteCall writes a line of the time and the paths that a call changes, so that a rewind can tell two runs' work apart.
func noteCall(s *store.Store, id string, findings []gate.Finding) {
	var line strings.Builder
	fmt.Fprint(&line, time.Now().UnixNano())
	for _, f := range findings {
		named := effect.Kind(f.Effect).Alters() && filepath.IsAbs(f.Target) && !strings.Contains(f.Target, "*")
		switch {
		case f.OnlyReads:
		case named:
			line.WriteString(" " + store.Key(store.RealPath(f.Target)))
		default:
			line.WriteString(" " + anywhere)
		}
	}
	write(s, id, callsFile, os.O_APPEND|os.O_CREATE, line.String()+"\n")
}

// Calls returns the calls that a run made beside other runs.
func (r Run) Calls(s *store.Store) (calls []Call) {
	data, _ := state.ReadFile(s.Path(r.Folder(), callsFile), 256<<20)
	for line := range strings.Lines(string(data)) {
		when, rest, _ := strings.Cut(line, " ")
		if nanoseconds, err := strconv.ParseInt(when, 10, 64); err == nil {
			paths := strings.Fields(rest)
			calls = append(calls, Call{time.Unix(0, nanoseconds), slices.Contains(paths, anywhere), paths})
		}
	}
	return calls
}

// Naming returns a test of whether a call names a path, or a folder that holds it.
func Naming(path string) func(Call) bool {
	var keys []string
	for ; path != "" && path != filepath.Dir(path); path = filepath.Dir(path) {
		keys = append(keys, store.Key(path))
	}
	return func(c Call) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(c.paths, key) })
	}
}
