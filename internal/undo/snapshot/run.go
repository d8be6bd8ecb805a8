package snapshot

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/effect"
)

// Notes are made for routine calls too, so they get less than a snapshot does.
const (
	maxNoteSize = 32 << 20
	maxNoteWait = time.Second
)

// notePath returns where to note the project files that a call touches, or ""
// if there is nothing new to note. The name comes from the paths, so that a
// second edit of a file costs one stat.
func (s *Store) notePath(record Record, findings []gate.Finding) string {
	var paths []string
	for _, finding := range findings {
		if touches(finding) {
			paths = append(paths, finding.Target)
		}
		if effect.Kind(finding.Effect) == effect.Delete || effect.Kind(finding.Effect) == effect.Move {
			paths = append(paths, finding.Effect) // these reach below a folder, which an edit of it does not
		}
		paths = append(paths, finding.Files...)
	}
	if len(paths) == 0 || record.Project == "" {
		return ""
	}
	path := filepath.Join(s.runDir(record), key(strings.Join(slices.Compact(paths), "\x00"))+".json")
	if _, err := os.Lstat(path); err == nil {
		return ""
	}
	return path
}

func runID(r Record) string { return key(r.Session + "\x00" + r.Project)[:8] }

func (s *Store) runDir(r Record) string { return filepath.Join(s.dir, "runs", runID(r)) }

func (s *Store) runDirs() (dirs []string) {
	runs, _ := os.ReadDir(filepath.Join(s.dir, "runs")) // there may be none yet
	for _, run := range runs {
		dirs = append(dirs, filepath.Join(s.dir, "runs", run.Name()))
	}
	return dirs
}

// saveNote records what the touched files hold. Those in saved are stored already.
func (s *Store) saveNote(ctx context.Context, path string, record Record, findings []gate.Finding, saved []Entry) error {
	if _, err := os.Lstat(path); err == nil {
		return nil // a parallel call got here first
	}
	ctx, cancel := context.WithTimeout(ctx, maxNoteWait)
	defer cancel()
	touched := newListing(ctx, min(s.maxBytes/4, maxNoteSize))
	for _, entry := range saved {
		if entry.IfGone = false; within(record.Project, entry.Path) {
			touched.entries, touched.seen[entry.Path] = append(touched.entries, entry), entry.Kind
		}
	}
	var err error
	for _, finding := range findings {
		if err == nil && touches(finding) {
			err = touched.addTouched(finding)
		}
	}
	if err == nil {
		err = s.putFiles(ctx, touched.entries)
	}
	if err != nil {
		record.Failure = err.Error()
		if ctx.Err() != nil || touched.size > touched.limit {
			record.Failure = "its files were too many or too large to note"
		}
	} else if record.Entries = touched.entries; len(record.Entries) == 0 {
		return nil
	}
	return s.writeRecord(path, record)
}

// addTouched lists what a finding changes at its Target, apart from its Files.
func (l *listing) addTouched(finding gate.Finding) error {
	path := realPath(filepath.Clean(finding.Target))
	switch effect.Kind(finding.Effect) {
	case effect.Move:
		return l.addTree(path)
	case effect.Delete:
		if now, err := Stat(path); err != nil || now.Kind == Absent || IsInstalled(filepath.Base(path)) {
			return err
		}
		return l.addCommitted(path)
	}
	_, err := l.add(path)
	return err
}

// A Run is one agent run in one project. Its Entries are what each path held
// before the run first touched it, and its Time is that of the latest touch.
type Run struct {
	Record
	Missed []string // the calls whose files could not be noted, each with the reason
	notes  []string
}

// Runs returns the agent runs that touched files, latest first.
func (s *Store) Runs() (runs []Run, err error) {
	for _, dir := range s.runDirs() {
		run, err := readRun(dir)
		if err != nil {
			return nil, err
		}
		if len(run.notes) > 0 {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return b.Time.Compare(a.Time) })
	return runs, nil
}

func readRun(dir string) (run Run, err error) {
	if run.notes, err = recordPaths(dir); err != nil {
		return run, err
	}
	notes := make([]Record, len(run.notes))
	for i, path := range run.notes {
		if notes[i], err = readRecord(path); err != nil {
			return run, err
		}
	}
	slices.SortFunc(notes, func(a, b Record) int { return a.Time.Compare(b.Time) })
	first := map[string]Entry{}
	for _, note := range notes {
		if run.Record = note; note.Failure != "" {
			run.Missed = append(run.Missed, note.Cause+": "+note.Failure)
		}
		for _, entry := range note.Entries {
			if _, known := first[entry.Path]; !known && !madeByRun(first, entry.Path) {
				first[entry.Path] = entry
			}
		}
	}
	run.ID, run.Cause, run.Failure, run.Entries = filepath.Base(dir), "", "", sorted(slices.Collect(maps.Values(first)))
	return run, nil
}

// madeByRun reports whether path is below one that was no folder before the run.
func madeByRun(first map[string]Entry, path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if entry, known := first[dir]; known && entry.Kind != Folder {
			return true
		}
	}
	return false
}

// Narrow forgets all that was read of a run except entries. The run's next
// touch of a forgotten path counts as its first.
func (s *Store) Narrow(run Run, entries []Entry) error {
	return s.locked(context.Background(), func() error {
		if run.Entries = entries; len(entries) > 0 {
			if err := s.writeRecord(filepath.Join(s.runDir(run.Record), newID()+".json"), run.Record); err != nil {
				return err
			}
		}
		for _, note := range run.notes {
			if err := s.remove(note); err != nil {
				return err
			}
		}
		return nil
	})
}

// SessionOf returns the host's session id of the latest run whose id starts with prefix.
func SessionOf(cfg config.Snapshot, prefix string) (session string, ok bool) {
	runs, _ := Open(cfg).Runs() // a run that cannot be read is not found
	for _, run := range runs {
		if prefix != "" && strings.HasPrefix(run.ID, prefix) {
			return run.Session, run.Session != ""
		}
	}
	return "", false
}
