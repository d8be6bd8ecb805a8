package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Restore brings back a record's paths and refs, all or none. It first saves
// what it overwrites as a call named cause, whose id it returns, or "" if it
// changes no path. If ctx ends first, nothing is changed.
func (s *Store) Restore(ctx context.Context, record Record, cause string) (undoID string, err error) {
	err = s.locked(ctx, func() error {
		if _, err := s.recover(); err != nil {
			return err
		}
		plan, err := record.Plan()
		if err != nil {
			return err
		}
		j := newJournal(record.Project, plan)
		if err := j.write(); err != nil {
			return err
		}
		if undoID, err = s.carryOut(ctx, j, plan, cause); err != nil {
			if undoErr := s.rollBack(j); undoErr != nil {
				return fmt.Errorf("%w; the next gate undo will take back the part that was done (%w)", err, undoErr)
			}
			return fmt.Errorf("%w; nothing was changed", err)
		}
		return j.clear()
	})
	return undoID, err
}

// carryOut does the slow work beside the real paths, and only then swaps them.
func (s *Store) carryOut(ctx context.Context, j *journal, plan Plan, cause string) (undoID string, err error) {
	if err := s.stage(ctx, j, plan); err != nil {
		return "", err
	}
	var paths []string
	for _, swap := range j.Swaps {
		paths = append(paths, swap.path())
	}
	overwritten, err := s.capture(ctx, j.Project, cause, paths)
	if err != nil {
		return "", err
	}
	if len(paths) > 0 {
		undoID, j.Undo = overwritten.ID, overwritten.ID
	}
	if err := j.enter(swapping); err != nil {
		return "", err
	}
	for _, swap := range j.Swaps {
		if err := swap.forward(); err != nil {
			return "", err
		}
		checkpoint()
	}
	for _, ref := range j.Refs {
		if err := s.createRef(ref); err != nil {
			return "", err
		}
		checkpoint()
	}
	if undoID != "" {
		if err := s.writeRecord(s.callPath(undoID), overwritten); err != nil {
			return "", err
		}
	}
	return undoID, j.enter(finished)
}

// capture stores paths whole, whatever their size: they are about to be overwritten.
func (s *Store) capture(ctx context.Context, project, cause string, paths []string) (Record, error) {
	present := newListing(ctx, -1)
	for _, path := range paths {
		if err := present.addTree(path); err != nil {
			return Record{}, err
		}
	}
	record := newRecord(project, cause)
	record.Entries = present.entries
	return record, s.putFiles(ctx, record.Entries)
}

// stage builds each swap's new content under its spare name.
func (s *Store) stage(ctx context.Context, j *journal, plan Plan) error {
	places := map[string]string{}
	for _, swap := range j.Swaps {
		places[swap.path()] = swap.staged()
	}
	for _, change := range plan.Changes {
		entry := change.Saved
		if places[entry.Path] == "" {
			places[entry.Path] = filepath.Join(places[filepath.Dir(entry.Path)], filepath.Base(entry.Path))
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err := s.create(places[entry.Path], entry); err != nil {
			return fmt.Errorf("restoring %s: %w", entry.Path, err)
		}
		checkpoint()
	}
	for _, change := range slices.Backward(plan.Changes) { // a read-only folder is filled first
		if entry := change.Saved; entry.Kind == Folder {
			if err := os.Chmod(places[entry.Path], entry.Mode); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) create(path string, entry Entry) error {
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
		return errors.Join(s.Copy(file, entry), file.Chmod(entry.Mode), file.Close())
	}
	return nil
}
