package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
)

// A Ref is a branch or stash, with the git objects that no other ref kept.
type Ref struct {
	Repo   string `json:"repo"`
	Name   string `json:"name"`
	Commit string `json:"commit"`
	Pack   string `json:"pack"` // the object that holds a git pack
}

func (r Ref) isStash() bool { return strings.HasPrefix(r.Name, "stash@") || r.Name == "refs/stash" }

func (r Ref) String() string {
	if branch, ok := strings.CutPrefix(r.Name, "refs/heads/"); ok {
		return "branch " + branch
	}
	return r.Name
}

func (r Ref) sound() bool {
	return isHash(r.Commit) && isObject(r.Pack) && (r.isStash() || strings.HasPrefix(r.Name, "refs/"))
}

// PutRefs gives each ref its Pack, in at most room bytes. It writes nothing to the repository.
func (w *Writer) PutRefs(going []Ref, room int64) error {
	for i, ref := range going {
		repo := git.Open(w.ctx, ref.Repo)
		revisions, err := onlyBehind(repo, ref, going)
		if err != nil {
			return err
		}
		if going[i].Pack, err = w.putPack(repo, revisions, &room, "--revs"); err != nil {
			return fmt.Errorf("saving %s: %w", ref, err)
		}
	}
	return nil
}

// onlyBehind lists, for git, the commits behind ref less those behind the refs that stay.
func onlyBehind(repo *git.Repo, ref Ref, going []Ref) (string, error) {
	all, err := repo.Output("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	var revisions strings.Builder
	revisions.WriteString(ref.Commit + "\n")
	for line := range strings.Lines(all) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !slices.ContainsFunc(going, func(other Ref) bool { return other.Repo == ref.Repo && other.Name == name }) {
			revisions.WriteString("^" + commit + "\n")
		}
	}
	return revisions.String(), err
}

func (r Ref) repo() *git.Repo { return git.Open(context.Background(), r.Repo) }

// stashIndex returns the place of the ref's commit among the stashes, or -1.
func (r Ref) stashIndex() int {
	stashes, _ := r.repo().Output("rev-list", "--walk-reflogs", "refs/stash", "--") // fails if there is none
	return slices.Index(strings.Fields(stashes), r.Commit)
}

// missing reports whether the ref needs restoring, and returns it under the
// name to use. A branch that has moved elsewhere is left where it is.
func (r Ref) missing() (Ref, bool) {
	if r.isStash() {
		return r, r.stashIndex() < 0
	}
	for _, name := range []string{r.Name, r.Name + "-" + r.Commit[:8]} {
		r.Name = name
		if _, err := r.repo().Output("rev-parse", "--verify", "--quiet", name); err != nil {
			return r, true
		}
		if _, err := r.repo().Output("merge-base", "--is-ancestor", r.Commit, name); err == nil {
			break
		}
	}
	return r, false
}

// createRef returns the ref's objects to the repository, and then the ref.
func (s *restoring) createRef(r Ref) error {
	repo := r.repo()
	if err := s.Unpack(repo, r.Pack); err != nil {
		return err
	}
	if _, err := repo.Output("rev-list", "--quiet", "--objects", r.Commit, "--not", "--all"); err != nil {
		return fmt.Errorf("%s builds on commits that have gone since; undo the later call that took them first (%w)", r, err)
	}
	if !r.isStash() {
		return s.git(r.Repo, "update-ref", "-m", "gate undo", r.Name, r.Commit, "")
	}
	subject, err := repo.Output("log", "-1", "--format=%s", r.Commit, "--")
	if err == nil {
		err = s.git(r.Repo, "update-ref", "--create-reflog", "-m", strings.TrimSpace(subject), "refs/stash", r.Commit)
	}
	return err
}

// removeRef takes back createRef, if it got that far and the ref has not moved since.
func (s *restoring) removeRef(r Ref) (err error) {
	if r.isStash() {
		if i := r.stashIndex(); i >= 0 {
			err = s.git(r.Repo, "stash", "drop", fmt.Sprintf("stash@{%d}", i))
		}
	} else if at, _ := r.repo().Output("rev-parse", "--verify", "--quiet", r.Name); strings.TrimSpace(at) == r.Commit {
		err = s.git(r.Repo, "update-ref", "-d", r.Name, r.Commit)
	}
	return err
}
