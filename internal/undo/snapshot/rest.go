package snapshot

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/gate"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/git"
	"agentgate/internal/undo/store"
)

// A rest lists what a call takes besides the work that is worth a question:
// committed files, links, empty files, logs, lock files and git's own notes.
type rest struct {
	*saving
	whole context.Context // for the work trees, which outlast the rest
	ctx   context.Context
}

// putRest adds the rest until brief ends. Undo should return it too, but it never costs the snapshot.
func (s *saving) putRest(whole, brief context.Context, w *store.Writer) error {
	r := rest{s, whole, brief}
	s.listing.Lenient = true
	for _, finding := range s.findings {
		var err error
		inProject := effect.Zone(finding.Zone) == effect.Project && filepath.IsAbs(finding.Target)
		switch kind := effect.Kind(finding.Effect); {
		case kind == effect.Delete && inProject:
			err = r.addDeleted(finding)
		case kind == effect.Move && inProject:
			err = r.addMoved(finding)
		case kind == effect.Git:
			err = r.addDiscarded(finding)
		}
		if err != nil {
			return err
		}
	}
	for _, tree := range s.trees {
		if err := r.addOperation(tree); err != nil {
			return err
		}
	}
	return s.putListed(brief, w)
}

func (r rest) add(path string) error {
	_, err := r.listing.Add(r.ctx, path)
	return err
}

// onlyIfGone marks the entries from first on as ones that the call may spare.
func (r rest) onlyIfGone(first int) {
	for i := range r.listing.Entries[first:] {
		r.listing.Entries[first+i].IfGone = true
	}
}

func (r rest) addDeleted(finding gate.Finding) error {
	path := store.RealPath(finding.Target)
	if !store.Exists(path) {
		if top, pattern := doublestar.SplitPattern(finding.Target); destroys(finding) {
			defer r.onlyIfGone(len(r.listing.Entries))
			return r.addUnbuilt(store.RealPath(top), pattern)
		}
		return nil
	}
	if store.IsInstalled(filepath.Base(path)) {
		return nil
	}
	if err := r.add(path); err != nil || r.listing.Has(path) != store.Folder {
		return err
	}
	if _, _, err := r.addTracked(path); err != nil || !destroys(finding) {
		return err
	}
	return r.addUnbuilt(path, "**")
}

// addMoved lists a file that is moved. It may land on saved work, and undo would then take its only copy away.
func (r rest) addMoved(finding gate.Finding) error {
	path := store.RealPath(finding.Target)
	if now, err := store.Stat(path); err != nil || !now.HasContent() {
		return err
	}
	defer r.onlyIfGone(len(r.listing.Entries))
	return r.add(path)
}

// addDiscarded lists what a git command takes besides work.
func (r rest) addDiscarded(finding gate.Finding) error {
	for _, file := range finding.Reverted {
		path := filepath.Clean(file)
		if store.RealPath(path) != path {
			continue
		}
		tree, name, err := r.treeOf(r.whole, path)
		if err == nil {
			err = r.add(path)
		}
		if err != nil {
			return err
		}
		if tree != nil {
			tree.paths = append(tree.paths, name)
		}
	}
	defer r.onlyIfGone(len(r.listing.Entries))
	for _, file := range finding.Cleaned {
		if err := r.addUnbuilt(filepath.Clean(file), "**"); err != nil {
			return err
		}
	}
	for _, path := range finding.Removed {
		if err := r.addRemoved(store.RealPath(gap.Replace(path, "*"))); err != nil {
			return err
		}
	}
	return nil
}

// addRemoved lists what git deletes outright: tracked files, or a linked worktree or a submodule with its place in the repository.
func (r rest) addRemoved(path string) error {
	tree, names, err := r.addTracked(path)
	if err != nil || tree == nil {
		return err
	}
	tree.paths = append(tree.paths, names...)
	if link, _ := store.Stat(filepath.Join(path, ".git")); link.Kind != store.File {
		return nil
	}
	if err := r.addUnbuilt(path, "**"); err != nil {
		return err
	}
	if own, common := tree.Dirs(); own != common {
		return r.listing.AddTree(r.ctx, store.RealPath(own))
	}
	return nil
}

// addTracked lists the tracked files at or below a path, whose wildcards cross folders as git's do.
func (r rest) addTracked(path string) (tree *workTree, names []string, err error) {
	inner := path
	if store.Exists(filepath.Join(path, ".git")) {
		inner = filepath.Join(path, "**")
	}
	tree, wanted, err := r.treeOf(r.whole, inner)
	if tree == nil || err != nil {
		return nil, nil, err
	}
	entries, pattern := tree.index.At(wanted), "**"
	if len(entries) == 0 {
		entries = git.Below(tree.index.Entries, wanted)
	}
	if !store.Exists(inner) && strings.ContainsAny(wanted, "*?[") {
		top, last := doublestar.SplitPattern(wanted)
		entries, pattern = tree.index.Entries, strings.TrimPrefix(top+"/**/"+last+"{,/**}", "./")
	}
	for _, entry := range entries {
		file := filepath.Join(tree.Root, entry.Path)
		if !doublestar.MatchUnvalidated(pattern, entry.Path) || !store.Exists(file) || store.RealPath(file) != file {
			continue
		}
		if err := r.add(file); err != nil {
			return nil, nil, err
		}
		names = append(names, entry.Path)
	}
	return tree, names, nil
}

// addOperation lists git's notes on a merge or a rebase that is under way, which a reset or an abort deletes.
func (r rest) addOperation(tree *workTree) error {
	defer r.onlyIfGone(len(r.listing.Entries))
	for _, path := range store.OperationFiles(tree.Repo) {
		// A rebase also moves HEAD, which an undo does not, so only notes of a single file are of use.
		if now, _ := store.Stat(path); now.Kind == store.File && len(tree.paths) > 0 {
			if err := r.add(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// addUnbuilt lists what matches pattern at or below top, outside folders of build output.
func (r rest) addUnbuilt(top, pattern string) error {
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		isOutput := wellknown.AlwaysRebuilt(name) || wellknown.UsuallyRebuilt(name)
		isOwnTree := path == top && store.Exists(filepath.Join(top, ".git"))
		if passed := name == ".git" || isOutput; entry.IsDir() && passed && !isOwnTree {
			return fs.SkipDir
		}
		if rel, _ := filepath.Rel(top, path); doublestar.MatchUnvalidated(pattern, filepath.ToSlash(rel)) {
			return r.add(path)
		}
		return r.ctx.Err()
	})
}
