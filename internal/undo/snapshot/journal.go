package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentgate/internal/sys/state"
)

// The phases of a restore, in order.
const (
	staging  = "staging"  // only spare names have been written
	swapping = "swapping" // some real paths may have changed
	finished = "finished" // only spare names are left to delete
)

// A journal lets the next command take back a restore that was killed.
type journal struct {
	Version int    `json:"version"`
	Phase   string `json:"phase"`
	Project string `json:"project"`
	Undo    string `json:"undo,omitempty"` // the id of the restore's own record
	Swaps   []swap `json:"swaps"`
	Refs    []Ref  `json:"refs"`
}

// A swap replaces one path, with all that is below it, by renaming within its folder.
type swap struct {
	Path   string `json:"path"`  // escaped
	Spare  string `json:"spare"` // the stem of its spare names
	Remove bool   `json:"remove,omitempty"`
}

// testCheckpoint, if set, runs at each point where a kill leaves a different state.
var testCheckpoint func()

func checkpoint() {
	if testCheckpoint != nil {
		testCheckpoint()
	}
}

// journalPath lies outside the store, which a confined hook may write to:
// a journal is acted on without asking.
func journalPath() string { return state.Path("undo", "journal.json") }

func newJournal(project string, plan Plan) *journal {
	j, id := &journal{Version: version, Phase: staging, Project: project, Refs: plan.Refs}, newID()
	changed := map[string]bool{}
	for i, change := range plan.Changes {
		path := change.Saved.Path
		if changed[path] = true; !changed[filepath.Dir(path)] {
			j.Swaps = append(j.Swaps, swap{Path: escape(path), Spare: fmt.Sprintf(".gate-undo-%s-%d", id, i), Remove: change.Saved.Kind == Absent})
		}
	}
	return j
}

func (j *journal) write() error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return state.WriteFile(journalPath(), data)
}

func (j *journal) enter(phase string) error {
	j.Phase = phase
	defer checkpoint()
	return j.write()
}

// clear deletes the spare names, and then the journal.
func (j *journal) clear() error {
	for _, swap := range j.Swaps {
		if err := errors.Join(state.RemoveAll(swap.staged()), state.RemoveAll(swap.aside())); err != nil {
			return err
		}
		checkpoint()
	}
	return os.Remove(journalPath())
}

func (w swap) path() string   { return unescape(w.Path) }
func (w swap) staged() string { return filepath.Join(filepath.Dir(w.path()), w.Spare+".new") }
func (w swap) aside() string  { return filepath.Join(filepath.Dir(w.path()), w.Spare+".old") }

func (w swap) forward() error {
	if err := renameIfThere(w.path(), w.aside()); err != nil || w.Remove {
		return err
	}
	checkpoint()
	return os.Rename(w.staged(), w.path())
}

// backward takes back as much of forward as was done. It can be repeated.
func (w swap) backward() error {
	if !w.Remove && !exists(w.staged()) {
		if err := renameIfThere(w.path(), w.staged()); err != nil {
			return err
		}
	}
	if !exists(w.aside()) {
		return nil
	}
	if err := state.RemoveAll(w.path()); err != nil { // made since the kill, and saved by recover
		return err
	}
	return os.Rename(w.aside(), w.path())
}

func (s *Store) rollBack(j *journal) error {
	if j.Phase != staging {
		for _, ref := range j.Refs {
			if err := ref.remove(); err != nil {
				return err
			}
		}
		for _, swap := range slices.Backward(j.Swaps) {
			if err := swap.backward(); err != nil {
				return err
			}
			checkpoint()
		}
		_ = os.Remove(s.callPath(j.Undo)) // it is written last, so is seldom there
		if err := j.enter(staging); err != nil {
			return err
		}
	}
	return j.clear()
}

// Recover takes back a restore that was killed halfway, and reports whether there was one.
func (s *Store) Recover() (tookBack bool, err error) {
	if !exists(journalPath()) {
		return false, nil
	}
	err = s.locked(context.Background(), func() (err error) {
		tookBack, err = s.recover()
		return err
	})
	return tookBack, err
}

func (s *Store) recover() (tookBack bool, err error) {
	data, err := state.ReadFile(journalPath(), maxRecordSize)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	j := new(journal)
	if err != nil || json.Unmarshal(data, j) != nil || j.Version != version {
		return false, fmt.Errorf("%s is damaged or from a newer Gate; upgrade Gate, or delete it", journalPath())
	}
	if j.Phase != swapping {
		return j.Phase == staging, j.clear()
	}
	// The person may have worked on the half-restored files since.
	var paths []string
	for _, swap := range j.Swaps {
		paths = append(paths, swap.path())
	}
	half, err := s.capture(context.Background(), j.Project, "an interrupted gate undo", paths)
	if err != nil {
		return false, err
	}
	half.Aside = true
	if err := s.writeRecord(s.callPath(half.ID), half); err != nil {
		return false, err
	}
	return true, s.rollBack(j)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func renameIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
