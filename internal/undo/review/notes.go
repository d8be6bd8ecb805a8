package review

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/undo/rewind"
	"agentgate/internal/undo/store"
)

// notes is the origin of a review of a run from before checkpoints, when Gate
// noted each path's content before the first call that named it.
type notes struct {
	store   *store.Store
	folder  string
	records []store.Record         // oldest first
	first   map[string]store.Entry // the earliest note on each path
}

func notedRuns(s *store.Store) (runs []Run) {
	for _, folder := range s.Names(store.Notes) {
		records, _ := s.Records(folder) // one that is damaged is passed over
		if records = slices.DeleteFunc(records, func(r store.Record) bool { return r.Project == "" }); len(records) == 0 {
			continue
		}
		latest, n := records[len(records)-1], &notes{s, folder, records, map[string]store.Entry{}}
		runs = append(runs, Run{path.Base(folder), latest.Project, latest.Agent, latest.Session, latest.Time, true, n.open})
	}
	return runs
}

func (n *notes) open(context.Context) (*Review, error) {
	r := &Review{store: n.store, origin: n}
	for _, record := range n.records {
		if record.Failure != "" {
			r.Missed = append(r.Missed, record.Cause+": "+record.Failure)
		}
		for _, entry := range record.Entries {
			if _, known := n.first[entry.Path]; !known && !n.madeByRun(entry.Path) {
				n.first[entry.Path] = entry
			}
		}
	}
	for before := range maps.Values(n.first) {
		now, err := store.Stat(before.Path)
		if err == nil && now.Kind == store.Folder && before.Kind != store.Folder {
			err = n.addNewFolder(r, before.Path)
		}
		if err != nil {
			return nil, err
		}
		n.add(r, before, now)
	}
	slices.SortFunc(r.Changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return r, nil
}

// madeByRun reports whether path is below one that was no folder before the run.
func (n *notes) madeByRun(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if entry, known := n.first[dir]; known && entry.Kind != store.Folder {
			return true
		}
	}
	return false
}

func (n *notes) add(r *Review, before, now store.Entry) {
	name, err := filepath.Rel(n.records[0].Project, before.Path)
	if err != nil {
		name = before.Path
	}
	if either := before.HasContent() || now.HasContent(); either && !n.store.Matches(before, now) && !store.InGitFolder(before.Path) {
		r.Changes = append(r.Changes, Change{filepath.ToSlash(name), rewind.Difference{Before: before, Now: now, ByRun: true}})
	}
}

// addNewFolder counts all that is in a folder that the run made as added.
func (n *notes) addNewFolder(r *Review, dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if passed := entry.Name() == ".git" || store.IsInstalled(entry.Name()); passed && entry.IsDir() {
			return fs.SkipDir
		}
		now, err := store.Stat(path)
		n.add(r, store.Entry{Path: path, Kind: store.Absent}, now)
		return err
	})
}

func (n *notes) CopyBefore(w io.Writer, d rewind.Difference) error { return n.store.Copy(w, d.Before) }

func (n *notes) Close() {}

// keep replaces the notes by one of the changes that are still open.
func (n *notes) keep(ctx context.Context, _, open []Change) error {
	record := n.records[len(n.records)-1]
	record.Name, record.Failure, record.Entries = n.folder+"/open.json", "", nil
	for _, change := range open {
		record.Entries = append(record.Entries, change.Before)
	}
	return n.store.Write(ctx, func(w *store.Writer) error {
		err := w.PutRecord(record)
		for _, old := range n.records {
			if err == nil && old.Name != record.Name {
				err = w.Remove(old.Name)
			}
		}
		n.records = []store.Record{record}
		return err
	})
}

func (n *notes) discard(chosen []Change) (r store.Restoration, _ []rewind.Left) {
	r.Project = n.records[0].Project
	for _, change := range chosen {
		r.Entries = append(r.Entries, change.Before)
	}
	for _, entry := range n.first { // the folders that lead to them had modes too
		leads := slices.ContainsFunc(chosen, func(c Change) bool { return c.Path() != entry.Path && store.Within(entry.Path, c.Path()) })
		if entry.Kind == store.Folder && leads {
			r.Entries = append(r.Entries, entry)
		}
	}
	return r, nil
}
