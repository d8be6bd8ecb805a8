package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"agentgate/internal/sys/detach"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/state"
)

// A Restoration is a record to bring back.
type Restoration struct {
	Record
	As string // the cause under which what it overwrites is saved
	// Source gives the content of each entry that is Outside.
	Source func(io.Writer, Entry) error
	// Progress, if set, is told how many of the steps are done.
	Progress func(done, total int)
}

// restoring is the one process that may restore, or take a restore back.
type restoring struct {
	*Writer
	Restoration
	always      context.Context // for what must be finished once it is begun
	turn        *os.File        // locked
	done, total int
}

// Restore brings back all that a record holds, or nothing. It first saves what
// it overwrites as a call, whose id it returns, or "" if it overwrites nothing.
// If ctx ends first, nothing is changed.
func (s *Store) Restore(ctx context.Context, r Restoration) (undoID string, err error) {
	defer s.Tidy(ctx)
	err = s.alone(ctx, func(s *restoring) error {
		if _, err := s.recover(); err != nil {
			return err
		}
		s.Restoration = r
		plan, err := s.Plan(r.Record)
		if err != nil {
			return err
		}
		j := newJournal(r.Project, plan)
		if err := j.write(); err != nil {
			return err
		}
		if err := s.carryOut(j, plan); err != nil {
			if ctx.Err() != nil {
				err = errors.New("interrupted")
			}
			if undoErr := s.rollBack(j); undoErr != nil {
				return fmt.Errorf("%w; the next gate undo will take back the part that was done (%w)", err, undoErr)
			}
			return fmt.Errorf("%w; nothing was changed", err)
		}
		undoID = j.Undo
		return j.clear()
	})
	return undoID, err
}

// alone runs step once no other process is restoring.
func (s *Store) alone(ctx context.Context, step func(*restoring) error) error {
	dir := filepath.Dir(journalPath())
	if err := state.MakeDir(dir); err != nil {
		return err
	}
	turn, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := poll(ctx, func() (bool, error) { return state.Lock(turn, false) }); err != nil {
		return err
	}
	return s.Write(ctx, func(w *Writer) error {
		return step(&restoring{Writer: w, always: context.WithoutCancel(ctx), turn: turn})
	})
}

// git changes a ref. It runs to its end even if Gate is killed, since it would
// leave a lock behind, and whatever takes the restore back waits for it.
func (s *restoring) git(root string, args ...string) error {
	cmd := git.Open(s.always, root).Command(args...)
	detach.Apart(cmd, s.turn)
	return run(cmd, args[0])
}

func (s *restoring) advance() {
	if s.done++; s.Progress != nil {
		s.Progress(min(s.done, s.total), s.total)
	}
}

// carryOut does the slow work beside the real paths, and only then swaps them.
func (s *restoring) carryOut(j *journal, plan Plan) error {
	s.total = len(plan.Changes) + len(j.Swaps) // to stage and to swap
	for _, change := range plan.Changes {
		if change.Now != Absent { // and to save first
			s.total++
		}
	}
	if err := errors.Join(j.openFolders(), j.lockIndexes()); err != nil {
		return err
	}
	if err := s.stage(j, plan); err != nil {
		return err
	}
	overwritten, err := s.captureAll(j, plan)
	if err != nil {
		return err
	}
	if !overwritten.Empty() {
		// It is in the store before anything changes, and is offered only once all has.
		j.Undo, overwritten.Aside = overwritten.ID, true
		if err := errors.Join(j.write(), s.PutRecord(overwritten)); err != nil {
			return err
		}
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.ctx = s.always
	if err := s.swapAll(j); err != nil {
		return err
	}
	if overwritten.Aside = false; j.Undo != "" {
		if err := s.PutRecord(overwritten); err != nil {
			return err
		}
	}
	return j.enter(finished)
}

func (s *restoring) swapAll(j *journal) error {
	if err := j.enter(swapping); err != nil {
		return err
	}
	s.done = s.total - len(j.Swaps)
	for _, swap := range j.Swaps {
		if err := swap.forward(); err != nil {
			return err
		}
		s.advance()
		killPoint()
	}
	for _, move := range j.Moves {
		if err := s.move(move); err != nil {
			return err
		}
		killPoint()
	}
	for _, ref := range j.Refs {
		if err := s.createRef(ref); err != nil {
			return err
		}
		killPoint()
	}
	return nil
}

// captureAll stores all that the plan replaces.
func (s *restoring) captureAll(j *journal, plan Plan) (Record, error) {
	record, err := s.capture(j, s.As, func(w swap) bool { return !w.Index })
	if err != nil {
		return record, err
	}
	record.FolderModes = len(plan.Modes) > 0
	for _, change := range plan.Modes {
		record.Entries = append(record.Entries, Entry{Path: string(change.Path), Kind: Folder, Mode: change.From})
	}
	for _, change := range plan.Indexes {
		checkout, err := s.captureIndex(change)
		if err != nil {
			return record, err
		}
		record.Checkouts = append(record.Checkouts, checkout)
	}
	for _, move := range slices.DeleteFunc(slices.Clone(plan.Moves), Move.Keeps) {
		i := slices.IndexFunc(record.Checkouts, func(c Checkout) bool { return c.Root == move.Root })
		if i < 0 {
			i, record.Checkouts = len(record.Checkouts), append(record.Checkouts, Checkout{Root: move.Root})
		}
		record.Checkouts[i].Heads = append(record.Checkouts[i].Heads, Head{move.Name, move.From})
	}
	return record, nil
}

func (s *restoring) captureIndex(change IndexChange) (Checkout, error) {
	repo := git.Open(s.ctx, change.Root)
	index, err := repo.Index()
	if err != nil { // it is damaged, and nobody wants that back
		return Checkout{Root: change.Root}, nil
	}
	if !change.Whole {
		return s.PutStaged(repo, index, change.Paths, unlimited)
	}
	checkout, err := s.PutIndex(change.Root, index)
	if err == nil {
		checkout.Pack, err = s.PackStaged(repo, index, Uncommitted(repo, index), unlimited)
	}
	return checkout, err
}

// capture stores the paths of some swaps whole, whatever their size: they are about to be overwritten.
func (s *restoring) capture(j *journal, cause string, wanted func(swap) bool) (Record, error) {
	present := Unbounded()
	for _, swap := range j.Swaps {
		if !wanted(swap) {
			continue
		}
		if err := present.AddTree(s.ctx, string(swap.Path)); err != nil {
			return Record{}, err
		}
	}
	record := NewCall("", j.Project, cause)
	record.Entries = present.Entries
	for _, unit := range units(record.Entries) {
		if err := s.putEvenIfClosed(unit); err != nil {
			return record, err
		}
		s.advance()
	}
	return record, nil
}

// putEvenIfClosed stores a unit, opening for a moment a file whose mode keeps even its owner out.
func (s *restoring) putEvenIfClosed(unit unit) error {
	for _, entry := range unit {
		if mode := entry.Mode; mode&0o400 == 0 && os.Chmod(entry.Path, mode|0o400) == nil {
			defer func() { entry.Mode, _ = mode, os.Chmod(entry.Path, mode) }()
		}
	}
	return s.putUnit(unit)
}

// stage builds each swap's new content under its spare name.
func (s *restoring) stage(j *journal, plan Plan) error {
	places := map[string]string{}
	for _, swap := range j.Swaps {
		places[string(swap.Path)] = swap.staged()
	}
	for _, change := range plan.Changes {
		entry := change.Saved
		if places[entry.Path] == "" {
			places[entry.Path] = filepath.Join(places[filepath.Dir(entry.Path)], filepath.Base(entry.Path))
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := s.create(places[entry.Path], entry); err != nil {
			return fmt.Errorf("restoring %s: %w", entry.Path, err)
		}
		s.advance()
		killPoint()
	}
	for _, change := range slices.Backward(plan.Changes) { // a read-only folder is filled first
		if entry := change.Saved; entry.Kind == Folder {
			if err := os.Chmod(places[entry.Path], entry.Mode); err != nil {
				return err
			}
		}
	}
	for _, change := range plan.Indexes {
		if err := s.buildIndex(places[indexPath(change.Root)], change.Checkout); err != nil {
			return fmt.Errorf("restoring git's index in %s: %w", change.Root, err)
		}
	}
	return nil
}

func (s *restoring) create(path string, entry Entry) error {
	switch entry.Kind {
	case Folder:
		return os.Mkdir(path, 0o700)
	case Link:
		return os.Symlink(entry.Target, path)
	case File:
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return errors.Join(s.fill(file, entry), file.Chmod(entry.Mode), file.Close())
	}
	return nil
}

func (s *restoring) fill(file io.Writer, entry Entry) error {
	if !entry.Outside {
		return s.Copy(file, entry)
	}
	namer := s.keys.namer()
	if err := s.Source(io.MultiWriter(file, namer), entry); err != nil || namer.Name() == entry.Object {
		return err
	}
	return errors.New("its source has changed meanwhile")
}
