package workspace

import (
	"slices"

	"agentgate/internal/effect"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
)

// This file finds the work that git status leaves out: in submodules, and in files that git has been told not to look at.

// specialsIn returns the special entries at or below one of the paths, that are on the disk. Their names are absolute.
func (r *repo) specialsIn(paths ...string) (found []git.Special, err error) {
	if r.specials == nil {
		listed, err := r.Specials()
		if err != nil {
			return nil, err
		}
		r.specials = &listed
	}
	for _, special := range *r.specials {
		special.Name = r.locate(special.Name)
		if slices.ContainsFunc(paths, func(p string) bool { return pathname.Within(p, special.Name) }) && r.space.lstat(special.Name) != nil {
			found = append(found, special)
		}
	}
	return found, nil
}

// skipped is the code of an edited file that is marked --skip-worktree. Git mostly leaves such a file alone.
const skipped = " S"

// overlooked returns the edited files at or below p that git has been told not to look at.
func (r *repo) overlooked(p string) (changes []change, err error) {
	specials, err := r.specialsIn(p)
	for _, special := range specials {
		if special.Submodule || !r.space.lstat(special.Name).Mode().IsRegular() || r.space.holdsObject(special.Name, special.Object) {
			continue
		}
		c := change{code: " M", path: special.Name}
		if special.Skipped {
			c.code = skipped
		}
		changes = append(changes, c)
	}
	return changes, err
}

// inSubmodules returns the changes in the submodules at or below the paths, at any depth. With
// others, it adds what they do not track, and the history of one that keeps its own.
func (r *repo) inSubmodules(others bool, paths ...string) (changes []change, err error) {
	specials, err := r.specialsIn(paths...)
	for _, special := range specials {
		history := r.space.lstat(special.Name + "/.git")
		if !special.Submodule || history == nil || !r.space.lstat(special.Name).IsDir() {
			continue
		}
		sub := r.space.open(special.Name)
		own, err := sub.around(sub.Root, others)
		if err != nil {
			return nil, err
		}
		deeper, err := sub.inSubmodules(others, sub.Root)
		if err != nil {
			return nil, err
		}
		if changes = slices.Concat(changes, own, deeper); others && history.IsDir() {
			changes = append(changes, change{"", sub.Root + "/.git", true})
		}
	}
	return changes, err
}

// submodulesOverwritten measures a command that resets or removes the submodules in its paths.
func (w *Workspace) submodulesOverwritten(r *repo, op effect.GitOp, s *effect.Stake) error {
	changes, err := r.inSubmodules(op.Removes, w.scopes(r, op.Paths)...)
	for _, c := range changes {
		// Without force, git refuses to remove anything but ignored files.
		if taken := op.Force || c.code == "!!"; taken && c.code != "" && (op.Removes || c.isTracked()) {
			w.discard(c, s)
		}
	}
	return err
}
