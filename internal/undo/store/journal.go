package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
	"agentgate/internal/sys/state"
)

// The phases of a restore, in order.
const (
	staging  = "staging"  // only spare names have been written
	swapping = "swapping" // some real paths may have changed
	finished = "finished" // only spare names are left to delete
)

// SparePrefix starts the names under which a restore builds files beside the real ones.
const SparePrefix = ".gate-undo-"

// A journal lets another process take back a restore that was killed.
type journal struct {
	Version int          `json:"version"`
	Phase   string       `json:"phase"`
	Project string       `json:"project"`
	Undo    string       `json:"undo,omitempty"` // the id of the restore's own record
	Swaps   []swap       `json:"swaps"`
	Modes   []ModeChange `json:"modes,omitempty"` // each folder before what it holds
	Moves   []Move       `json:"moves,omitempty"`
	Refs    []Ref        `json:"refs"`
}

// A swap replaces one path, with all that is below it, by renaming within its folder.
type swap struct {
	Path   Name   `json:"path"`
	Spare  string `json:"spare"` // the stem of its spare names
	Remove bool   `json:"remove,omitempty"`
	Index  bool   `json:"index,omitempty"` // it is git's index, which has a lock of git's
}

// testKillPoint, if set, runs at each point where a kill leaves a different state.
var testKillPoint func()

func killPoint() {
	if testKillPoint != nil {
		testKillPoint()
	}
}

// journalPath lies outside the store, which a confined hook may write to:
// a journal is acted on without asking.
func journalPath() string { return state.Path("undo", "journal.json") }

func indexPath(root string) string { return git.Open(context.Background(), root).IndexPath() }

func newJournal(project string, plan Plan) *journal {
	j := &journal{Version: version, Phase: staging, Project: project, Modes: slices.Clone(plan.Modes), Moves: plan.Moves, Refs: plan.Refs}
	id, changed, looked := newID(), map[string]bool{}, map[string]bool{}
	add := func(w swap) {
		w.Spare = fmt.Sprintf("%s%s-%d", SparePrefix, id, len(j.Swaps))
		j.Swaps = append(j.Swaps, w)
	}
	for _, mode := range plan.Modes {
		looked[string(mode.Path)] = true
	}
	for _, change := range plan.Changes {
		path, dir := change.Saved.Path, filepath.Dir(change.Saved.Path)
		if changed[path] = true; changed[dir] {
			continue
		}
		if add(swap{Path: Name(path), Remove: change.Saved.Kind == Absent}); looked[dir] {
			continue
		}
		looked[dir] = true
		if now, _ := Stat(dir); now.Kind == Folder && now.Mode&0o200 == 0 { // it must be opened for a while
			j.Modes = append(j.Modes, ModeChange{Name(dir), now.Mode, now.Mode})
		}
	}
	slices.SortFunc(j.Modes, func(a, b ModeChange) int { return strings.Compare(string(a.Path), string(b.Path)) })
	for _, index := range plan.Indexes {
		add(swap{Path: Name(indexPath(index.Root)), Index: true})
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
	defer killPoint()
	return j.write()
}

// openFolders lets Gate work in the folders whose modes it sets at the end.
func (j *journal) openFolders() error {
	for _, mode := range j.Modes {
		if err := chmodFolder(string(mode.Path), mode.From|0o700); err != nil {
			return err
		}
	}
	return nil
}

func chmodFolder(path string, mode fs.FileMode) error {
	if now, err := Stat(path); err != nil || now.Kind != Folder || now.Mode == mode {
		return err
	}
	return os.Chmod(path, mode)
}

// lockIndexes keeps git from changing an index meanwhile. The lock is made
// whole under a spare name, so that clear can always tell it from one of git's.
func (j *journal) lockIndexes() error {
	for _, swap := range j.Swaps {
		if !swap.Index {
			continue
		}
		if Exists(swap.lock()) {
			return fmt.Errorf("git is at work in this repository; wait for it, or delete %s if it has crashed", swap.lock())
		}
		if err := os.WriteFile(swap.staged(), swap.lockText(), 0o666); err != nil {
			return err
		}
		if os.Link(swap.staged(), swap.lock()) != nil && !Exists(swap.lock()) { // a disk without hard links
			if err := os.Rename(swap.staged(), swap.lock()); err != nil {
				return err
			}
		}
		if err := os.RemoveAll(swap.staged()); err != nil || !swap.holdsLock() {
			return errors.Join(err, fmt.Errorf("git has just taken %s; try again", swap.lock()))
		}
		killPoint()
	}
	return nil
}

// clear deletes the spare names and the locks, gives the folders their modes, and deletes the journal.
func (j *journal) clear() error {
	_ = j.openFolders() // if that mattered, the next step fails
	for _, swap := range j.Swaps {
		spares := []string{swap.staged(), swap.aside()}
		if swap.Index && swap.holdsLock() {
			spares = append(spares, swap.staged()+".lock", swap.lock())
		}
		for _, spare := range spares {
			if err := state.RemoveAll(spare); err != nil {
				return err
			}
		}
		killPoint()
	}
	for _, change := range slices.Backward(j.Modes) {
		mode := change.From
		if j.Phase == finished {
			mode = change.To
		}
		if err := chmodFolder(string(change.Path), mode); err != nil {
			return err
		}
	}
	return os.Remove(journalPath())
}

func (w swap) staged() string { return filepath.Join(filepath.Dir(string(w.Path)), w.Spare+".new") }
func (w swap) aside() string  { return filepath.Join(filepath.Dir(string(w.Path)), w.Spare+".old") }
func (w swap) lock() string   { return string(w.Path) + ".lock" }

func (w swap) lockText() []byte {
	return []byte("Gate is restoring files (" + w.Spare + "). If it has stopped, run: gate undo --list\n")
}

func (w swap) holdsLock() bool {
	text, _ := state.ReadFile(w.lock(), 1<<10)
	return slices.Equal(text, w.lockText())
}

func (w swap) forward() error {
	if err := renameIfThere(string(w.Path), w.aside()); err != nil || w.Remove {
		return err
	}
	killPoint()
	return os.Rename(w.staged(), string(w.Path))
}

// backward takes back as much of forward as was done. It can be repeated.
func (w swap) backward() error {
	if !w.Remove && !Exists(w.staged()) {
		if err := renameIfThere(string(w.Path), w.staged()); err != nil {
			return err
		}
	}
	if !Exists(w.aside()) {
		return nil
	}
	if err := state.RemoveAll(string(w.Path)); err != nil { // made since the kill, and saved by recover
		return err
	}
	return os.Rename(w.aside(), string(w.Path))
}

// begun reports whether forward may have changed the real path.
func (w swap) begun() bool { return Exists(w.aside()) || !w.Remove && !Exists(w.staged()) }

func (s *restoring) rollBack(j *journal) error {
	if j.Phase != staging {
		for _, ref := range j.Refs {
			if err := s.removeRef(ref); err != nil {
				return err
			}
		}
		for _, move := range slices.Backward(j.Moves) {
			if err := s.moveBack(move); err != nil {
				return err
			}
		}
		for _, swap := range slices.Backward(j.Swaps) {
			if err := swap.backward(); err != nil {
				return err
			}
			killPoint()
		}
		if err := j.enter(staging); err != nil {
			return err
		}
	}
	if j.Undo != "" {
		_ = s.Remove(CallName(j.Undo)) // it may not have been written
	}
	return j.clear()
}

// Recover takes back a restore that was killed halfway, and reports whether there was one.
func (s *Store) Recover() (tookBack bool, err error) {
	if !Exists(journalPath()) {
		return false, nil
	}
	err = s.alone(context.Background(), func(s *restoring) (err error) {
		tookBack, err = s.recover()
		return err
	})
	return tookBack, err
}

func (s *restoring) recover() (tookBack bool, err error) {
	data, err := state.ReadFile(journalPath(), maxRecordSize)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	j := new(journal)
	if err != nil || json.Unmarshal(data, j) != nil || j.Version < 1 || j.Version > version {
		return false, fmt.Errorf("%s is damaged or from a newer Gate; upgrade Gate, or delete it", journalPath())
	}
	if j.Phase == finished {
		return false, j.clear()
	}
	if j.Phase == swapping { // the person may have worked on the half-restored files since
		half, err := s.capture(j, "an interrupted restore", func(w swap) bool { return !w.Index && w.begun() })
		if half.Aside = true; err == nil && !half.Empty() {
			err = s.PutRecord(half)
		}
		if err != nil {
			return false, err
		}
	}
	return true, s.rollBack(j)
}

func renameIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
