package shadow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/sys/git"
	"agentgate/internal/undo/store"
)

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

// A change is one path that the merged tree has otherwise than HEAD.
type change struct {
	store.Staged        // with no Mode if the path goes
	was          uint32 // its mode in HEAD, or 0
}

// changes compares HEAD with the merged tree.
func changes(repo *git.Repo, merged string) (found []change, err error) {
	listed, err := repo.Output("diff-tree", "-r", "-z", "HEAD", merged)
	for pair := range slices.Chunk(names(listed), 2) { // ":oldmode newmode old new status", then the path
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		was, _ := strconv.ParseUint(fields[0], 8, 32)
		mode, _ := strconv.ParseUint(fields[1], 8, 32)
		c := change{store.Staged{Path: store.Name(pair[1]), Mode: uint32(mode)}, uint32(was)}
		if c.Mode != 0 {
			c.Blob = fields[3]
		}
		found = append(found, c)
	}
	return found, err
}

// check refuses the changes that could not be applied without a loss.
func (s Shadow) check(repo *git.Repo, merged string, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	var paths []string
	for _, c := range changes {
		path := string(c.Path)
		if replacesRepo := c.was == git.ModeSubmodule && c.Mode != 0; replacesRepo || c.Mode == git.ModeSubmodule {
			return fmt.Errorf("%s is a repository of its own, whose content git would not bring over; move it out of %s", path, s.Dir())
		}
		if c.was == 0 {
			if err := checkRoom(repo, path); err != nil {
				return err
			}
		}
		paths = append(paths, path)
	}
	_, _ = repo.Output("update-index", "-q", "--refresh") // so that a file that was only touched does not count as changed
	if _, err := repo.Output("read-tree", "--dry-run", "-m", "-u", "HEAD", merged); err != nil {
		return fmt.Errorf("the changes conflict with uncommitted work in %s; commit or stash it (%w)", s.Main, err)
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
