package snapshot

import (
	"fmt"
	"path/filepath"
)

// A Change is one path that restoring would alter.
type Change struct {
	Saved Entry
	Now   Kind
}

// A Plan is what it takes to bring a record's paths and refs back.
type Plan struct {
	Changes []Change // each folder before what it holds
	Refs    []Ref
}

// Empty reports whether everything already is as it was saved.
func (p Plan) Empty() bool { return len(p.Changes)+len(p.Refs) == 0 }

// Plan compares a record with the present. Files that have appeared since in
// a saved folder are no part of it.
func (r Record) Plan() (Plan, error) {
	p := planner{changed: map[string]Kind{}, folders: map[string]bool{}}
	for _, entry := range sorted(r.Entries) {
		if err := p.add(entry); err != nil {
			return Plan{}, err
		}
	}
	for i := range r.Refs { // oldest stash first, so that they stack as they did
		if ref, missing := r.Refs[len(r.Refs)-1-i].missing(); missing {
			p.Refs = append(p.Refs, ref)
		}
	}
	return p.Plan, nil
}

type planner struct {
	Plan
	changed map[string]Kind // what each changed path will be
	folders map[string]bool // the plain folders that exist and stay
}

func (p *planner) add(entry Entry) error {
	dir := filepath.Dir(entry.Path)
	if entry.Kind == Absent && realPath(entry.Path) != entry.Path {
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
	case !entry.Matches(now):
		p.change(entry, now.Kind)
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
