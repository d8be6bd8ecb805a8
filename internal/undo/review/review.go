// Package review compares a project's files with what they held before an
// agent run first touched them, and keeps or discards the differences.
package review

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/undo/snapshot"
)

// A Change is one file or link that differs from before the run.
type Change struct {
	Name        string // slash-separated, below the project
	Before, Now snapshot.Entry
}

// Status is "added", "deleted" or "changed".
func (c Change) Status() string {
	switch {
	case !hasContent(c.Before):
		return "added"
	case !hasContent(c.Now):
		return "deleted"
	}
	return "changed"
}

func hasContent(e snapshot.Entry) bool { return e.Kind == snapshot.File || e.Kind == snapshot.Link }

// A Review is the changes of one run.
type Review struct {
	Run     snapshot.Run
	Changes []Change // by name

	store *snapshot.Store
}

// Open finds what has changed since a run began.
func Open(store *snapshot.Store, run snapshot.Run) (*Review, error) {
	r := &Review{Run: run, store: store}
	for _, before := range run.Entries {
		now, err := snapshot.Stat(before.Path)
		if err == nil && now.Kind == snapshot.Folder && before.Kind != snapshot.Folder {
			err = r.addNewFolder(before.Path)
		}
		if err != nil {
			return nil, err
		}
		r.add(before, now)
	}
	slices.SortFunc(r.Changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return r, nil
}

func (r *Review) add(before, now snapshot.Entry) {
	name, err := filepath.Rel(r.Run.Project, before.Path)
	if err != nil {
		name = before.Path
	}
	name = filepath.ToSlash(name)
	if (hasContent(before) || hasContent(now)) && !before.Matches(now) && !strings.Contains("/"+name+"/", "/.git/") {
		r.Changes = append(r.Changes, Change{name, before, now})
	}
}

// addNewFolder counts all that is in a folder that the run made as added.
func (r *Review) addNewFolder(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || snapshot.IsInstalled(entry.Name())):
			return fs.SkipDir
		}
		now, err := snapshot.Stat(path)
		r.add(snapshot.Entry{Path: path, Kind: snapshot.Absent}, now)
		return err
	})
}

// Keep accepts changes. A later review starts from their present content.
func (r *Review) Keep(changes []Change) error {
	kept := paths(changes)
	r.Changes = slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return kept[c.Before.Path] })
	var open []snapshot.Entry
	for _, change := range r.Changes {
		open = append(open, change.Before)
	}
	return r.store.Narrow(r.Run, open)
}

// Discard puts files back as they were before the run, all or none. It
// returns the id with which gate undo brings the changes back.
func (r *Review) Discard(ctx context.Context, changes []Change) (undoID string, err error) {
	record, chosen := snapshot.Record{Project: r.Run.Project}, paths(changes)
	for _, change := range changes {
		record.Entries = append(record.Entries, change.Before)
	}
	for _, entry := range r.Run.Entries { // the folders that lead to them had modes too
		if entry.Kind == snapshot.Folder && !chosen[entry.Path] && slices.ContainsFunc(changes, func(c Change) bool { return holds(entry.Path, c.Before.Path) }) {
			record.Entries = append(record.Entries, entry)
		}
	}
	if undoID, err = r.store.Restore(ctx, record, "gate review --discard"); err != nil {
		return "", err
	}
	for _, change := range changes {
		if change.Status() == "added" {
			r.removeEmptyFolders(filepath.Dir(change.Before.Path))
		}
	}
	return undoID, nil
}

func (r *Review) removeEmptyFolders(dir string) {
	for ; holds(r.Run.Project, dir); dir = filepath.Dir(dir) {
		if now, _ := snapshot.Stat(dir); now.Kind != snapshot.Folder || os.Remove(dir) != nil {
			return
		}
	}
}

// Below returns the changes at or below an absolute path.
func (r *Review) Below(path string) []Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return c.Before.Path != path && !holds(path, c.Before.Path) })
}

func holds(dir, path string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

func paths(changes []Change) map[string]bool {
	set := map[string]bool{}
	for _, change := range changes {
		set[change.Before.Path] = true
	}
	return set
}
