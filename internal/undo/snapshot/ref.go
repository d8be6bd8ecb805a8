package snapshot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"agentgate/gate"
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

// putRefs packs the commits behind each ref, in at most room bytes. It writes nothing to the repository.
func (s *Store) putRefs(ctx context.Context, going []gate.Ref, room int64) (refs []Ref, err error) {
	for _, ref := range going {
		repo := git.Open(ctx, ref.Repo)
		revisions, err := onlyBehind(repo, ref, going)
		if err != nil {
			return nil, err
		}
		pack, err := s.put(func(w io.Writer) (string, error) {
			hash := sha256.New()
			err := pipe(repo, strings.NewReader(revisions), &capped{io.MultiWriter(hash, w), &room}, "pack-objects", "--revs", "--stdout", "--quiet")
			if room < 0 {
				err = fmt.Errorf("the commits of %s are over what one snapshot may hold (half of snapshot.max_mb)", ref.Name)
			}
			return hex.EncodeToString(hash.Sum(nil)), err
		})
		if err != nil {
			return nil, err
		}
		refs = append(refs, Ref{Repo: ref.Repo, Name: ref.Name, Commit: ref.Commit, Pack: pack})
	}
	return refs, nil
}

// onlyBehind lists, for git, the commits behind ref less those behind the refs that stay.
func onlyBehind(repo *git.Repo, ref gate.Ref, going []gate.Ref) (string, error) {
	all, err := repo.Output("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	var revisions strings.Builder
	revisions.WriteString(ref.Commit + "\n")
	for line := range strings.Lines(all) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !slices.ContainsFunc(going, func(other gate.Ref) bool { return other.Repo == ref.Repo && other.Name == name }) {
			revisions.WriteString("^" + commit + "\n")
		}
	}
	return revisions.String(), err
}

// capped is a writer that fails once its room is used up.
type capped struct {
	to   io.Writer
	room *int64
}

func (c *capped) Write(p []byte) (int, error) {
	if *c.room -= int64(len(p)); *c.room < 0 {
		return 0, io.ErrShortWrite
	}
	return c.to.Write(p)
}

func pipe(repo *git.Repo, in io.Reader, out io.Writer, args ...string) error {
	var complaint bytes.Buffer
	cmd := repo.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %w %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return nil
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
func (s *Store) createRef(r Ref) error {
	repo := r.repo()
	pack, err := os.Open(s.objectPath(r.Pack))
	if err != nil {
		return err
	}
	defer pack.Close()
	if err := pipe(repo, pack, nil, "unpack-objects", "-q"); err != nil {
		return err
	}
	if _, err := repo.Output("rev-list", "--quiet", "--objects", r.Commit, "--not", "--all"); err != nil {
		return fmt.Errorf("%s builds on commits that have gone since; undo the later call that took them first (%w)", r, err)
	}
	if !r.isStash() {
		_, err := repo.Output("update-ref", "-m", "gate undo", r.Name, r.Commit, "")
		return err
	}
	subject, err := repo.Output("log", "-1", "--format=%s", r.Commit, "--")
	if err == nil {
		_, err = repo.Output("update-ref", "--create-reflog", "-m", strings.TrimSpace(subject), "refs/stash", r.Commit)
	}
	return err
}

// remove takes back createRef, if it got that far and the ref has not moved since.
func (r Ref) remove() (err error) {
	if r.isStash() {
		if i := r.stashIndex(); i >= 0 {
			_, err = r.repo().Output("stash", "drop", fmt.Sprintf("stash@{%d}", i))
		}
	} else if at, _ := r.repo().Output("rev-parse", "--verify", "--quiet", r.Name); strings.TrimSpace(at) == r.Commit {
		_, err = r.repo().Output("update-ref", "-d", r.Name, r.Commit)
	}
	return err
}
