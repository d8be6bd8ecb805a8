package snapshot

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"agentgate/gate"
	"agentgate/internal/effect"
	"agentgate/internal/sys/git"
	"agentgate/internal/undo/store"
)

// A saving is one snapshot in the making.
type saving struct {
	record    store.Record
	findings  []gate.Finding
	listing   *store.Listing
	trees     map[string]*workTree // those whose index the call changes, by root
	lacksRest bool                 // some of what the call takes besides the work did not fit
}

type workTree struct {
	*git.Repo
	index *git.Index
	paths []string // whose index entries are saved, as the index spells them
}

// run saves the work that git does not have and, if it fits, the rest of what the call takes.
func (s *saving) run(ctx context.Context, to *store.Store) error {
	for _, finding := range s.findings {
		if err := s.addLost(ctx, finding); err != nil {
			return err
		}
		for _, ref := range finding.Refs {
			s.record.Refs = append(s.record.Refs, store.Ref{Repo: ref.Repo, Name: ref.Name, Commit: ref.Commit})
		}
	}
	if len(s.listing.Entries)+len(s.record.Refs) == 0 {
		return nil
	}
	return to.Write(ctx, func(w *store.Writer) error {
		if err := s.putListed(ctx, w); err != nil {
			return err
		}
		if err := w.PutRefs(s.record.Refs, s.listing.Room); err != nil {
			return err
		}
		w.Briefly(0.5, func(brief context.Context) { s.lacksRest = s.putRest(ctx, brief, w) != nil || s.listing.Dropped })
		if err := s.putStaged(w); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil { // the call has been told that it is not saved
			return err
		}
		return w.PutRecord(s.record)
	})
}

func (s *saving) addLost(ctx context.Context, finding gate.Finding) error {
	byGit := effect.Kind(finding.Effect) == effect.Git
	for _, file := range finding.Files {
		path := store.RealPath(file)
		// To git a missing file is an uncommitted deletion, and so is work too.
		if now, err := store.Stat(path); err == nil && now.Kind == store.Absent && !byGit {
			continue
		}
		if err := s.listing.AddTree(ctx, path); err != nil {
			return err
		}
		if !byGit {
			continue
		}
		tree, name, err := s.treeOf(ctx, path)
		if err != nil {
			return err
		}
		if tree != nil && len(tree.index.At(name)) > 0 {
			tree.paths = append(tree.paths, name)
		}
	}
	return nil
}

// treeOf returns the innermost work tree that holds a path, if any, and the path's name in it.
func (s *saving) treeOf(ctx context.Context, path string) (tree *workTree, name string, err error) {
	root, ok := git.Root(filepath.Dir(path))
	if !ok {
		return nil, "", nil
	}
	if tree, err = s.tree(ctx, filepath.Clean(root)); err != nil {
		return nil, "", err
	}
	name, err = filepath.Rel(tree.Root, path)
	return tree, filepath.ToSlash(name), err
}

func (s *saving) tree(ctx context.Context, root string) (*workTree, error) {
	if s.trees[root] == nil {
		repo := git.Open(ctx, root)
		index, err := repo.Index()
		if err != nil {
			return nil, err
		}
		if s.trees == nil {
			s.trees = map[string]*workTree{}
		}
		s.trees[root] = &workTree{Repo: repo, index: index}
	}
	return s.trees[root], nil
}

// putListed stores what has been listed, with the modes of the project's folders that lead to it.
func (s *saving) putListed(ctx context.Context, w *store.Writer) error {
	project := s.record.Project
	for _, entry := range s.listing.Entries {
		for dir := filepath.Dir(entry.Path); store.Within(project, dir) && dir != project && s.listing.Has(dir) == ""; dir = filepath.Dir(dir) {
			if _, err := s.listing.Add(ctx, dir); err != nil {
				return err
			}
		}
	}
	if err := w.PutFiles(s.listing.Entries); err != nil {
		return err
	}
	s.record.Entries = slices.Clone(s.listing.Entries)
	return nil
}

func (s *saving) putStaged(w *store.Writer) error {
	for _, root := range slices.Sorted(maps.Keys(s.trees)) {
		tree := s.trees[root]
		if slices.Sort(tree.paths); len(tree.paths) == 0 {
			continue
		}
		checkout, err := w.PutStaged(tree.Repo, tree.index, slices.Compact(tree.paths), s.listing.Room)
		if err != nil {
			return err
		}
		s.record.Checkouts = append(s.record.Checkouts, checkout)
	}
	return nil
}
