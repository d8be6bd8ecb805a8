package shadow

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
)

// A Result is what a shadow holds, whether or not the agent committed it.
type Result struct {
	Commit  string   // all of the changes as one commit on the base, on no branch
	Stat    string   // as git diff --stat gives it; empty if nothing changed
	Ignored []string // files and folders that git ignores, which are no part of Commit
}

// Result gathers the shadow's changes.
func (s Shadow) Result(ctx context.Context) (r Result, err error) {
	repo := git.Open(ctx, s.Dir())
	if _, err := repo.Output("add", "--all"); err != nil {
		return r, err
	}
	tree, err := line(repo, "write-tree")
	if err != nil {
		return r, err
	}
	if r.Commit, err = s.commit(repo, tree); err != nil {
		return r, err
	}
	if r.Stat, err = repo.Output("diff-tree", "-r", "--stat", "--find-renames", s.Base, r.Commit); err != nil {
		return r, err
	}
	ignored, err := repo.Output("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	r.Ignored = names(ignored)
	return r, err
}

// Diff returns a result as a patch.
func (s Shadow) Diff(ctx context.Context, r Result) (string, error) {
	return git.Open(ctx, s.Dir()).Output("diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", s.Base, r.Commit)
}

// commit puts a tree on the base. It needs no identity of the user's.
func (s Shadow) commit(repo *git.Repo, tree string) (string, error) {
	cmd := repo.Command("commit-tree", "-p", s.Base, "-m", "Shadow "+s.ID, tree)
	cmd.Env = append(cmd.Env, "GIT_AUTHOR_NAME=Gate", "GIT_AUTHOR_EMAIL=gate@localhost", "GIT_COMMITTER_NAME=Gate", "GIT_COMMITTER_EMAIL=gate@localhost")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git commit-tree in %s: %w", repo.Root, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Accept stages a result in the main tree, merged with what was committed
// there meanwhile. On any conflict it changes nothing.
func (s Shadow) Accept(ctx context.Context, r Result) error {
	repo := git.Open(ctx, s.Main)
	merged, err := s.merge(repo, r)
	if err != nil {
		return err
	}
	changes, err := repo.Output("diff-tree", "-r", "-z", "HEAD", merged)
	if err != nil {
		return err
	}
	if err := s.check(repo, names(changes)); err != nil {
		return err
	}
	_, _ = repo.Output("update-index", "-q", "--refresh") // so that a file that was only touched does not count as changed
	if _, err := repo.Output("read-tree", "-m", "-u", "HEAD", merged); err != nil {
		return fmt.Errorf("the changes conflict with uncommitted work in %s; commit or stash it (%w)", s.Main, err)
	}
	return nil
}

// merge merges in memory. Both sides are put on the base, so that only the
// agent's changes come over even if the main tree is now on another branch.
func (s Shadow) merge(repo *git.Repo, r Result) (tree string, err error) {
	if head, _ := line(repo, "rev-parse", "HEAD"); head == s.Base {
		return r.Commit, nil
	}
	ours, err := s.commit(repo, "HEAD^{tree}")
	if err != nil {
		return "", err
	}
	cmd := repo.Command("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, r.Commit)
	out, err := cmd.Output()
	fields := names(string(out))
	switch {
	case len(fields) > 1:
		return "", fmt.Errorf("the changes conflict with new commits in %s; to resolve them by hand, run git cherry-pick --no-commit %s",
			strings.Join(fields[1:], ", "), r.Commit[:12])
	case err != nil:
		return "", fmt.Errorf("git merge-tree, which needs git 2.38 or later: %w", err)
	}
	return strings.TrimRight(string(out), "\x00\n"), nil
}

// check refuses the changes that git would apply with a loss. They come in
// pairs: ":oldmode newmode old new status", then the path.
func (s Shadow) check(repo *git.Repo, changes []string) error {
	var paths []string
	for change := range slices.Chunk(changes, 2) {
		fields, path := strings.Fields(change[0]), change[1]
		if fields[1] == "160000" || fields[0] == ":160000" && fields[4] == "T" {
			return fmt.Errorf("%s is a repository of its own, whose content git would not bring over; move it out of %s", path, s.Dir())
		}
		if fields[4] == "A" {
			if err := checkRoom(repo, path); err != nil {
				return err
			}
		}
		paths = append(paths, path)
	}
	cmd := repo.Command("check-attr", "-z", "--stdin", "filter")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("git check-attr: %w", err)
	}
	// Gate runs no filter, so it would stage in the clear what git-crypt or LFS should have replaced.
	for attribute := range slices.Chunk(names(string(out)), 3) {
		if filter := attribute[len(attribute)-1]; len(repo.Config("filter."+filter+".clean"))+len(repo.Config("filter."+filter+".process")) > 0 {
			return fmt.Errorf("%s needs the git filter %s, which Gate does not run; copy it by hand and take its change out of %s", attribute[0], filter, s.Dir())
		}
	}
	return nil
}

// checkRoom refuses a new path that would replace what git does not track: a
// file, a folder, or a file on the way. If that is ignored, git deletes it without a word.
func checkRoom(repo *git.Repo, path string) error {
	taken := ""
	for name := range strings.SplitSeq(path, "/") {
		taken = filepath.Join(taken, name)
		info, err := os.Lstat(filepath.Join(repo.Root, taken))
		if err != nil {
			return nil
		}
		if !info.IsDir() {
			break
		}
	}
	untracked, err := repo.Output("ls-files", "--others", "--directory", "--no-empty-directory", "--", taken)
	if untracked != "" {
		return fmt.Errorf("the changes conflict with %s, which the main tree has too; move it away, or take it out of the shadow", taken)
	}
	return err
}

func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
