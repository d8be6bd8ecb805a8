package git

import (
	"os"
	"path/filepath"
	"strings"
)

// InMainTree returns the folder of the repository's main tree that stands for
// dir, if dir lies in a linked worktree. It does not start git.
func InMainTree(dir string) (string, bool) {
	root, ok := Root(dir)
	if !ok {
		return "", false
	}
	own, common := (&Repo{Root: root}).Dirs()
	if own == common || !isRegistered(root, own, common) {
		return "", false
	}
	if strings.HasPrefix(filepath.Base(common), ".") { // .git, or a bare repository that is hidden among its worktrees
		common = filepath.Dir(common)
	}
	if resolved, err := filepath.EvalSymlinks(common); err == nil {
		common = resolved
	}
	return filepath.ToSlash(filepath.Join(common, dir[len(root):])), true
}

// isRegistered reports whether the repository knows root as its worktree. Any
// folder can claim to be one, and must not gain the repository's trust by that.
func isRegistered(root, own, common string) bool {
	named, err := os.Stat(from(own, firstLine(filepath.Join(own, "gitdir"))))
	actual, missing := os.Stat(filepath.Join(root, ".git"))
	return err == nil && missing == nil && os.SameFile(named, actual) && filepath.Dir(filepath.Dir(own)) == common
}

// Worktrees returns the top of each work tree of the repository. It does not start git.
func (r *Repo) Worktrees() (roots []string) {
	_, common := r.Dirs()
	if filepath.Base(common) == ".git" {
		roots = append(roots, filepath.ToSlash(filepath.Dir(common)))
	}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // there is no such folder until one is added
	for _, entry := range linked {
		own := filepath.Join(common, "worktrees", entry.Name())
		if link := firstLine(filepath.Join(own, "gitdir")); link != "" {
			roots = append(roots, filepath.ToSlash(filepath.Dir(from(own, link))))
		}
	}
	return roots
}
