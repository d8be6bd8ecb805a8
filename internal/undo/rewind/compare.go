// Package rewind compares a folder with a checkpoint of a run, tells the run's
// changes from those of the person and of other runs, and takes them back.
package rewind

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

// A Difference is one path that is not as it was at the checkpoint.
type Difference struct {
	Before, Now store.Entry
	ByRun       bool   // the run changed it, or may have
	ByOther     string // why it may hold somebody else's work, if so
	Obstacle    string // why it cannot be taken back, if so
}

// Path returns the absolute path.
func (d Difference) Path() string { return d.Before.Path }

// A Comparison is how a run's folder differs from one of its checkpoints. Close it after use.
type Comparison struct {
	Run         checkpoint.Run
	From        *checkpoint.Tree
	Differences []Difference // by path

	ctx      context.Context
	store    *store.Store
	contents *contents
	now      *checkpoint.Tree
	paths    []*trail[store.Entry] // of Differences
	heads    map[store.Name]*trail[store.Name]
	staged   map[string]*trail[[]store.Staged]
}

// Compare finds what has changed since a run's checkpoint. Each of accepted
// stands in for what the checkpoint has at its path.
func Compare(ctx context.Context, s *store.Store, run checkpoint.Run, from store.Record, accepted []store.Entry) (c *Comparison, err error) {
	c = &Comparison{Run: run, ctx: ctx, store: s, contents: newContents(ctx, s, run.Root)}
	if c.From, err = checkpoint.Open(s, from, nil); err != nil {
		return nil, err
	}
	if c.now, err = checkpoint.Present(ctx, s, run); err != nil {
		return nil, err
	}
	if checkout, _ := c.From.Checkout(); checkout.Pack != "" {
		c.contents.packs = []string{checkout.Pack}
	}
	instead, paths := map[string]store.Entry{}, checkpoint.MayDiffer(c.From, c.now)
	for _, entry := range accepted {
		instead[entry.Path], paths = entry, append(paths, entry.Path)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		before, ok := instead[path]
		if !ok {
			before = c.From.At(path)
		}
		c.compare(before)
	}
	c.findAuthors()
	return c, ctx.Err()
}

// Close ends the git that reads for the comparison.
func (c *Comparison) Close() { c.contents.close() }

// CopyBefore writes what a file held at the checkpoint to w.
func (c *Comparison) CopyBefore(w io.Writer, d Difference) error { return c.contents.copy(w, d.Before) }

// Name returns a path as it is shown: slash-separated, below the run's folder.
func (c *Comparison) Name(path string) string {
	if name, err := filepath.Rel(c.Run.Root, path); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name)
	}
	return path
}

// IsGits reports whether a path is one of git's notes on a merge or a rebase, and no part of the work tree.
func (c *Comparison) IsGits(path string) bool {
	name := c.Name(path)
	return filepath.IsAbs(name) || strings.HasPrefix(name, ".git/")
}

func (c *Comparison) compare(before store.Entry) {
	path := before.Path
	now, obstacle := c.now.At(path), ""
	switch {
	case before.Kind == "": // inside a folder that was left out
		return
	case now.Kind == "" && now.Omitted != store.Rebuildable:
		return // its folder is named
	case now.Kind == "" && store.RealPath(path) != path:
		now = store.Entry{Path: path, Kind: store.Absent}
	case now.Kind == "" || now.Kind == store.File && now.Omitted != "" && before.Omitted == "":
		var err error
		if now, err = store.Stat(path); err != nil { // it was saved, and is only now ignored
			obstacle = err.Error()
		}
	}
	closed := now.Kind == store.Folder && before.Omitted == "" && now.Omitted != "" && now.Omitted != store.Rebuildable
	if obstacle == "" && !closed && c.contents.same(before, now) {
		return
	}
	if before.Omitted == store.Rebuildable && now.Kind == before.Kind {
		return // tools change these all the time
	}
	if onDisk, err := store.Stat(path); err == nil && now.Blob != "" {
		now.Stamp = onDisk.Stamp
	}
	if obstacle == "" {
		obstacle = c.obstacle(before, now)
	}
	c.Differences = append(c.Differences, Difference{Before: before, Now: now, Obstacle: obstacle})
}

func (c *Comparison) obstacle(before, now store.Entry) string {
	onlyMode := before.Kind == store.Folder && now.Kind == store.Folder && before.Mode != now.Mode
	switch {
	case before.Omitted != "":
		return "not in the checkpoint: " + string(before.Omitted)
	case now.Omitted == store.Unreadable && onlyMode:
		return ""
	case now.Kind == store.Folder && now.Omitted != "":
		return string(now.Omitted)
	case before.Blob != "":
		if _, err := c.contents.name(before); err != nil {
			return err.Error()
		}
	}
	return ""
}

// findAuthors follows all that differs through the checkpoints, reading one at a time.
func (c *Comparison) findAuthors() {
	c.startTrails()
	line, tree := newTimeline(c.store, c.Run), c.From
	for _, record := range line.stops() {
		isOwn, isLater := record.ID == c.Run.ID, record.Time.After(c.From.Time)
		if !isOwn && !isLater {
			continue
		}
		// One that cannot be read is like one that was not taken.
		if next, err := checkpoint.Open(c.store, record, tree); err == nil {
			tree = next
			c.visit(line, tree, isLater)
		}
	}
	c.visit(line, c.now, true)
	for i, trail := range c.paths {
		c.Differences[i].ByRun, c.Differences[i].ByOther = trail.run, trail.other
	}
}

func (c *Comparison) startTrails() {
	for _, d := range c.Differences {
		c.paths = append(c.paths, &trail[store.Entry]{same: c.contents.same, own: []store.Entry{d.Before}})
	}
	c.heads, c.staged = map[store.Name]*trail[store.Name]{}, map[string]*trail[[]store.Staged]{}
	if _, wasRepo := c.From.Checkout(); !wasRepo {
		return
	}
	for _, head := range c.checkedOut() {
		c.heads[head.Name] = &trail[store.Name]{same: func(a, b store.Name) bool { return a == b }}
	}
	for _, path := range store.IndexDiff(c.From.Index, c.now.Index) {
		c.staged[path] = &trail[[]store.Staged]{same: slices.Equal[[]store.Staged]}
	}
}

// checkedOut returns where HEAD, and the branch that it named, pointed at the checkpoint.
func (c *Comparison) checkedOut() []store.Head {
	checkout, _ := c.From.Checkout()
	branch, _ := store.Value(checkout.Heads, "HEAD")
	return slices.DeleteFunc(slices.Clone(checkout.Heads), func(h store.Head) bool { return h.Name != "HEAD" && h.Name != branch })
}

// visit shows each trail its value in a tree, where the tree knows it.
func (c *Comparison) visit(line timeline, tree *checkpoint.Tree, isLater bool) {
	for i, d := range c.Differences {
		entry := d.Now
		if tree != c.now {
			entry = tree.At(d.Path())
		}
		seen := change{path: d.Path(), harmless: !entry.HasContent()}
		if entry.Stamp.Modified != 0 {
			seen.at = entry.Stamp.Time()
		}
		if entry.Kind != "" {
			c.paths[i].visit(line, tree, isLater, entry, seen)
		}
	}
	checkout, isRepo := tree.Checkout()
	for name, trail := range c.heads {
		if value, known := store.Value(checkout.Heads, name); known {
			trail.visit(line, tree, isLater, value, change{})
		}
	}
	for path, trail := range c.staged {
		if isRepo {
			trail.visit(line, tree, isLater, store.StagedAt(tree.Index, path), change{})
		}
	}
}

func (t *trail[V]) visit(line timeline, tree *checkpoint.Tree, isLater bool, value V, seen change) {
	if seen.to = tree.Time; isLater {
		t.see(line, value, seen, tree.Checkpoint.Moment == store.Meanwhile)
	} else {
		t.seed(value, tree.Time)
	}
}
