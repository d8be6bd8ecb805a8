package workspace

import (
	"errors"
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// OtherTrees returns the project's first folder as it lies in each other work tree of its repository.
func (w *Workspace) OtherTrees() []string {
	if w.otherTrees != nil || len(w.Roots) == 0 {
		return w.otherTrees
	}
	w.otherTrees = []string{}
	if r := w.repoAt(w.Roots[0]); r != nil {
		rel, _ := pathname.Rel(r.Root, w.Roots[0])
		for _, root := range r.Worktrees() {
			if root = w.Resolve(root); root != r.Root {
				w.otherTrees = append(w.otherTrees, pathname.Clean(root+"/"+rel))
			}
		}
	}
	return w.otherTrees
}

// expectWorktree makes a work tree that the call adds to the project's repository
// a part of the project. Nothing may be at its path yet, or git would refuse.
func (w *Workspace) expectWorktree(dir, p string) {
	if p = w.Resolve(p); w.zone(w.Resolve(dir)) == effect.Project && w.repoAt(dir) != nil && w.lstat(p) == nil && w.canBeProject(p) {
		w.expected = append(w.expected, p)
	}
}

// inWorktrees returns what goes with the work trees that a command removes.
func (w *Workspace) inWorktrees(r *repo, op effect.GitOp) (lost []effect.Loss, err error) {
	for _, p := range op.Paths {
		if gap.In(p) {
			return nil, errors.New("the work tree cannot be worked out")
		}
		found, err := w.unsaved(w.worktreeNamed(r, p), true)
		if err != nil {
			return nil, err
		}
		// Without force, git refuses to remove anything but ignored files.
		lost = append(lost, slices.DeleteFunc(found, func(loss effect.Loss) bool {
			return loss.State == effect.History || !op.Force && loss.State != effect.Ignored
		})...)
	}
	return lost, nil
}

// worktreeNamed follows git in taking the last part of a work tree's path for the whole.
func (w *Workspace) worktreeNamed(r *repo, p string) string {
	if p = w.Resolve(p); w.lstat(p+"/.git") == nil {
		for _, root := range r.Worktrees() {
			if strings.HasSuffix(root, "/"+path.Base(p)) {
				return w.Resolve(root)
			}
		}
	}
	return p
}
