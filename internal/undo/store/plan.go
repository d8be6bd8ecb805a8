package store

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
)

// A Change is one path that restoring would alter.
type Change struct {
	Saved Entry
	Now   Kind
}

// A ModeChange is a folder that stays, with another mode.
type ModeChange struct {
	Path Name        `json:"path"`
	From fs.FileMode `json:"from"`
	To   fs.FileMode `json:"to"`
}

// A Plan is what it takes to bring back what a record holds.
type Plan struct {
	Changes []Change // each folder before what it holds
	Modes   []ModeChange
	Indexes []IndexChange
	Moves   []Move
	Refs    []Ref
}

// Empty reports whether everything already is as it was saved.
func (p Plan) Empty() bool {
	return len(p.Changes)+len(p.Modes)+len(p.Indexes)+len(p.Moves)+len(p.Refs) == 0
}

// Plan compares a record with the present. Files that have appeared since in
// a saved folder are no part of it.
func (s *Store) Plan(r Record) (Plan, error) {
	p := planner{store: s, folderModes: r.FolderModes, changed: map[string]Kind{}, folders: map[string]bool{}}
	entries := Sorted(r.Entries)
	for _, checkout := range r.Checkouts {
		stale, err := p.addCheckout(checkout)
		if err != nil {
			return Plan{}, err
		}
		for _, path := range stale {
			entries = slices.DeleteFunc(entries, func(e Entry) bool { return Within(path, e.Path) })
		}
	}
	for _, entry := range entries {
		if err := p.add(entry); err != nil {
			return Plan{}, err
		}
	}
	for _, ref := range slices.Backward(r.Refs) { // oldest stash first, so that they stack as they did
		if ref, missing := ref.missing(); missing {
			p.Refs = append(p.Refs, ref)
		}
	}
	return p.Plan, nil
}

// addCheckout plans a work tree's index and heads, and returns the paths whose saved state no longer applies.
func (p *planner) addCheckout(c Checkout) (stale []string, err error) {
	repo, there := c.Repo(context.Background())
	if !there {
		return nil, nil // if it comes back, its index does too, as one of its files
	}
	if c.At != "" {
		if heads, _, _ := ReadHeads(repo, nil); Commit(heads) == c.At {
			c.Staged = slices.Concat(c.Staged, c.Committed)
		} else {
			stale = OperationFiles(repo)
		}
	}
	index, err := p.store.planIndex(repo, c)
	if err != nil {
		return nil, err
	}
	if len(index.Paths) > 0 {
		p.Indexes = append(p.Indexes, index)
	}
	moves, err := planMoves(repo, c.Heads)
	p.Moves = append(p.Moves, moves...)
	return stale, err
}

type planner struct {
	Plan
	store       *Store
	folderModes bool
	changed     map[string]Kind // what each changed path will be
	folders     map[string]bool // the plain folders that exist and stay
}

func (p *planner) add(entry Entry) error {
	dir := filepath.Dir(entry.Path)
	if entry.Kind == Absent && RealPath(entry.Path) != entry.Path {
		return nil // what a link leads to now is some other file
	}
	if entry.Kind != Absent {
		if err := p.needFolder(dir); err != nil {
			return err
		}
	}
	now := Entry{Kind: Absent}
	if !p.replaces(dir) {
		var err error
		if now, err = Stat(entry.Path); err != nil {
			return err
		}
	}
	switch {
	case entry.IfGone && now.Kind != Absent:
	case now.Kind == Special:
		return fmt.Errorf("%s is now a socket, pipe or device; move it away first", entry.Path)
	case entry.Omitted != "":
		return fmt.Errorf("%s was not saved: %s", entry.Path, entry.Omitted)
	case !p.store.Matches(entry, now):
		p.change(entry, now.Kind)
	case p.folderModes && entry.Kind == Folder && entry.Mode != now.Mode:
		p.Modes = append(p.Modes, ModeChange{Name(entry.Path), now.Mode, entry.Mode})
	}
	return nil
}

func (p *planner) change(entry Entry, now Kind) {
	p.Changes, p.changed[entry.Path] = append(p.Changes, Change{entry, now}), entry.Kind
}

// replaces reports whether the plan already does away with all that is in dir.
func (p *planner) replaces(dir string) bool {
	for ; p.changed[dir] == ""; dir = filepath.Dir(dir) {
		if p.folders[dir] || dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

// needFolder plans the folders that lead to a saved path. It refuses to go
// through a link, which would put the content somewhere that was not shown.
func (p *planner) needFolder(dir string) error {
	if p.folders[dir] || p.changed[dir] == Folder || dir == filepath.Dir(dir) {
		return nil
	}
	if p.changed[dir] != "" {
		return fmt.Errorf("the record is damaged: it has files below %s, which was no folder", dir)
	}
	if err := p.needFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	now, err := Stat(dir)
	switch {
	case p.replaces(filepath.Dir(dir)) || err == nil && now.Kind == Absent:
		p.change(Entry{Path: dir, Kind: Folder, Mode: 0o755}, Absent)
	case err != nil:
		return err
	case now.Kind == Folder:
		p.folders[dir] = true
	default:
		return fmt.Errorf("%s was a folder and is now a %s; move it away first", dir, now.Kind)
	}
	return nil
}
