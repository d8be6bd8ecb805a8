package shadow

import (
	"context"
	"fmt"
	"path"
	"strings"

	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/git"
)

// A Result is what a shadow holds, whether or not the agent committed it.
type Result struct {
	Commit string // all of the changes as one commit on the base, on no branch
	Stat   string // as git diff --stat gives it; empty if nothing changed
	// Files and folders that git ignores are no part of Commit.
	Ignored []string // those that are work, such as data or a .env
	Output  []string // those that tools make again
}

// Result gathers the shadow's changes.
func (s Shadow) Result(ctx context.Context) (r Result, err error) {
	repo := git.Open(ctx, s.Dir())
	add := []string{"add", "--all"}
	if len(repo.Config("core.sparseCheckout")) > 0 {
		add = append(add, "--sparse") // or git refuses a file outside the checked-out folders
	}
	if _, err := repo.Output(add...); err != nil {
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
	last := ""
	for _, name := range names(ignored) {
		switch {
		case isBelow(last, name):
		case isOutput(name):
			r.Output, last = append(r.Output, name), name
		default:
			r.Ignored, last = append(r.Ignored, name), name
		}
	}
	return r, err
}

func isBelow(dir, name string) bool {
	return strings.HasSuffix(dir, "/") && strings.HasPrefix(name, dir)
}

// isOutput reports whether an ignored path, which ends in a slash if it is a folder, is one that tools make again.
func isOutput(name string) bool {
	base := path.Base(name)
	if strings.HasSuffix(name, "/") {
		return wellknown.AlwaysRebuilt(base) || wellknown.RebuiltIfIgnored(base)
	}
	isPrecious := wellknown.IsData(base) || wellknown.Secrecy(name) == wellknown.Secret
	return !isPrecious && (wellknown.AlwaysRebuilt(base) || wellknown.UsuallyRebuilt(base))
}

func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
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
