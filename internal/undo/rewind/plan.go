package rewind

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/undo/store"
)

// A Left is something that differs from the checkpoint and stays as it is.
type Left struct {
	Name   string // a path, or a part of git's state
	Reason string
	Others bool // the reason is somebody else's work, which the person can overrule
}

// Rewind returns what puts files, index and HEAD back as they were at the
// checkpoint, and what that leaves. With all, others' changes go back too.
func (c *Comparison) Rewind(all bool) (store.Restoration, []Left) {
	checkout, left, whole := c.planCheckout(all)
	r, leftFiles := c.Restoration(func(d Difference) (take bool, why Left) {
		switch {
		case c.IsGits(d.Path()):
			return whole, Left{}
		case d.ByOther != "" && !all:
			return false, Left{Reason: d.ByOther, Others: true}
		}
		return true, Left{}
	})
	if checkout.Root != "" {
		r.Checkouts = []store.Checkout{checkout}
	}
	return r, append(leftFiles, left...)
}

// planCheckout returns git's state to restore, if any, and whether that is all of it.
func (c *Comparison) planCheckout(all bool) (checkout store.Checkout, left []Left, whole bool) {
	checkout, wasRepo := c.From.Checkout()
	if !wasRepo {
		return store.Checkout{}, nil, false
	}
	checkout.Heads = c.checkedOut()
	stays := Left{Name: "HEAD and git's index", Reason: c.headObstacle(checkout.Heads)}
	for _, head := range checkout.Heads {
		if other := c.heads[head.Name].other; stays.Reason == "" && other != "" && !all {
			stays.Reason, stays.Others = other, true
		}
	}
	if stays.Reason != "" {
		return store.Checkout{}, []Left{stays}, false
	}
	for _, path := range slices.Sorted(maps.Keys(c.staged)) {
		if other := c.staged[path].other; other != "" && !all {
			checkout.Staged = append(checkout.Staged, store.StagedAt(c.now.Index, path)...)
			left = append(left, Left{path + " in git's index", other, true})
		}
	}
	return checkout, left, len(left) == 0
}

func (c *Comparison) headObstacle(heads []store.Head) string {
	now, isRepo := c.now.Checkout()
	if !isRepo {
		return "the repository is gone or damaged, and a checkpoint does not hold its history"
	}
	repo := c.contents.repo
	if commit := store.Commit(heads); commit != "" {
		if _, err := repo.Output("rev-parse", "--verify", "--quiet", commit+"^{tree}"); err != nil {
			return "git no longer has commit " + commit[:12]
		}
	}
	wanted, _ := store.Value(heads, "HEAD")
	if present, _ := store.Value(now.Heads, "HEAD"); present != wanted {
		if trees, _ := repo.Output("worktree", "list", "--porcelain"); strings.Contains(trees, "\nbranch "+string(wanted)+"\n") {
			return "its branch is now checked out in another worktree"
		}
	}
	return ""
}

// Restoration returns what takes back the differences that choose takes, and
// what it leaves. One that is not taken is named only if choose gives a reason.
func (c *Comparison) Restoration(choose func(Difference) (take bool, why Left)) (r store.Restoration, left []Left) {
	stays := map[string]Left{}
	for _, d := range c.Differences {
		if take, why := choose(d); !take {
			stays[d.Path()] = why
		} else if d.Obstacle != "" {
			stays[d.Path()] = Left{Reason: d.Obstacle}
		}
	}
	c.keepDatabasesWhole(stays)
	c.keepFolders(stays)
	r.Project, r.FolderModes, r.Source = c.Run.Root, true, c.contents.copy
	for _, d := range c.Differences {
		why, isLeft := stays[d.Path()]
		switch entry := d.Before; {
		case !isLeft && entry.Kind == store.File:
			entry.Object, _ = c.contents.name(entry) // without one, it would have an obstacle
			entry.Outside = entry.Blob != ""
			r.Entries = append(r.Entries, entry)
		case !isLeft:
			r.Entries = append(r.Entries, entry)
		case why.Reason != "":
			if why.Name = c.Name(d.Path()); d.Before.Kind == store.Folder || d.Now.Kind == store.Folder {
				why.Name += "/"
			}
			left = append(left, why)
		}
	}
	r.Entries = withoutAliases(r.Entries)
	return r, left
}

// keepDatabasesWhole leaves all of a database's files if it leaves one: a journal from another time would wreck it.
func (c *Comparison) keepDatabasesWhole(stays map[string]Left) {
	unitOf, units := store.UnitNamer(slices.Concat(c.From.Entries, c.now.Entries)), map[string]Left{}
	for _, entry := range c.From.Entries {
		if entry.Omitted.Fault() {
			units[unitOf(entry.Path)] = Left{Reason: "part of a database that is not in the checkpoint"}
		}
	}
	for _, d := range c.Differences {
		if why, isLeft := stays[d.Path()]; isLeft && d.Before.Omitted != store.Rebuildable && d.Now.Omitted != store.Rebuildable {
			units[unitOf(d.Path())] = Left{Reason: "part of a database whose other files stay", Others: why.Others}
		}
	}
	for _, d := range c.Differences {
		if _, isLeft := stays[d.Path()]; !isLeft && units[unitOf(d.Path())].Reason != "" {
			stays[d.Path()] = units[unitOf(d.Path())]
		}
	}
}

// keepFolders leaves a folder that would go if something in it stays, and what would come back below something that stays and is no folder.
func (c *Comparison) keepFolders(stays map[string]Left) {
	byPath := map[string]Difference{}
	for _, d := range c.Differences {
		byPath[d.Path()] = d
	}
	for _, d := range slices.Backward(c.Differences) {
		why, isLeft := stays[d.Path()]
		parent, differs := byPath[filepath.Dir(d.Path())]
		_, parentIsLeft := stays[parent.Path()]
		switch {
		case !isLeft || d.Now.Kind == store.Absent || !differs || parentIsLeft || parent.Before.Kind == store.Folder:
		case parent.Before.Kind == store.Absent:
			stays[parent.Path()] = Left{Others: why.Others}
		default:
			stays[parent.Path()] = Left{Reason: "now a folder in which something stays", Others: why.Others}
		}
	}
	blocked := map[string]Left{}
	for _, d := range c.Differences {
		if why, isBlocked := blocked[filepath.Dir(d.Path())]; isBlocked {
			stays[d.Path()], blocked[d.Path()] = cmp.Or(stays[d.Path()], why), why
		} else if why, isLeft := stays[d.Path()]; isLeft && d.Now.HasContent() {
			blocked[d.Path()] = Left{Reason: "its folder is now a file or a link that stays", Others: why.Others}
		}
	}
}

// withoutAliases drops the removal of a name that the disk takes for one that is restored, as after a rename that changed only case.
func withoutAliases(entries []store.Entry) []store.Entry {
	wanted := map[string]string{}
	for _, entry := range entries {
		if entry.Kind != store.Absent {
			wanted[strings.ToLower(entry.Path)] = entry.Path
		}
	}
	return slices.DeleteFunc(entries, func(entry store.Entry) bool {
		other, clashes := wanted[strings.ToLower(entry.Path)]
		if entry.Kind != store.Absent || !clashes {
			return false
		}
		a, errA := os.Lstat(entry.Path)
		b, errB := os.Lstat(other)
		return errA == nil && errB == nil && os.SameFile(a, b)
	})
}

// Omissions returns what the checkpoint left out, apart from files that tools make again and from what is named already.
func (c *Comparison) Omissions(named []Left) (left []Left) {
	for _, entry := range c.From.Entries {
		if entry.Kind == store.Folder && entry.Omitted != "" {
			left = append(left, Left{Name: c.Name(entry.Path) + "/", Reason: string(entry.Omitted)})
		} else if entry.Omitted.Fault() {
			left = append(left, Left{Name: c.Name(entry.Path), Reason: string(entry.Omitted)})
		}
	}
	isNamed := map[string]bool{}
	for _, l := range named {
		isNamed[l.Name] = true
	}
	return slices.DeleteFunc(left, func(l Left) bool { return isNamed[l.Name] })
}
