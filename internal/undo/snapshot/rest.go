package snapshot

import (
	"context"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/gate"
	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
)

// putRest adds what a call takes besides the work that is worth a question:
// committed files, links, empty files, logs and lock files. Undo should return
// those too, but they get half of the time left and never cost the snapshot.
func (s *Store) putRest(ctx context.Context, l *listing, findings []gate.Finding) error {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	l.ctx, l.partial = ctx, true
	for _, finding := range findings {
		var err error
		switch kind := effect.Kind(finding.Effect); {
		case kind == effect.Delete && touches(finding):
			err = l.addDeleted(finding)
		case kind == effect.Move && touches(finding):
			err = l.addMoved(finding)
		case kind == effect.Git:
			err = l.addDiscarded(finding)
		}
		if err != nil {
			return err
		}
	}
	if err := l.addFolders(); err != nil {
		return err
	}
	return s.putFiles(ctx, l.entries)
}

func (l *listing) addDeleted(finding gate.Finding) error {
	if err := l.addTouched(finding); err != nil || !destroys(finding) {
		return err
	}
	if path := realPath(filepath.Clean(finding.Target)); exists(path) {
		return l.addUnbuilt(path, "**")
	}
	top, pattern := doublestar.SplitPattern(finding.Target)
	defer l.onlyIfGone(len(l.entries))
	return l.addUnbuilt(realPath(filepath.Clean(top)), pattern)
}

// addMoved lists a file that is moved. It may land on saved work, and undo would then take its only copy away.
func (l *listing) addMoved(finding gate.Finding) error {
	path := realPath(filepath.Clean(finding.Target))
	if now, err := Stat(path); err != nil || now.Kind != File && now.Kind != Link {
		return err
	}
	defer l.onlyIfGone(len(l.entries))
	_, err := l.add(path)
	return err
}

// addDiscarded lists what a git command takes besides work.
func (l *listing) addDiscarded(finding gate.Finding) error {
	for _, file := range finding.Reverted {
		if path := filepath.Clean(file); realPath(path) == path {
			if _, err := l.add(path); err != nil {
				return err
			}
		}
	}
	defer l.onlyIfGone(len(l.entries))
	for _, file := range finding.Cleaned {
		if err := l.addUnbuilt(filepath.Clean(file), "**"); err != nil {
			return err
		}
	}
	return nil
}

// addUnbuilt lists what matches pattern at or below top, outside folders of build output.
func (l *listing) addUnbuilt(top, pattern string) error {
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && (name == ".git" || wellknown.AlwaysRebuilt(name) || wellknown.UsuallyRebuilt(name)) {
			return fs.SkipDir
		}
		if rel, _ := filepath.Rel(top, path); doublestar.MatchUnvalidated(pattern, filepath.ToSlash(rel)) {
			_, err = l.add(path)
			return err
		}
		return l.ctx.Err()
	})
}

// onlyIfGone marks the entries from first on as ones that the call may spare.
func (l *listing) onlyIfGone(first int) {
	for i := range l.entries[first:] {
		l.entries[first+i].IfGone = true
	}
}
