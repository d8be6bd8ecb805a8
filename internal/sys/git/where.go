package git

import (
	"context"
	"path/filepath"
	"strings"
	"time"
)

// Where names the repository that holds dir, and the branch that is checked out
// there. Every worktree of a repository gives the same name.
func Where(dir string) (repository, branch string) {
	root, ok := Root(dir)
	if !ok {
		return "", ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return strings.TrimSuffix(filepath.Base(Repository(dir)), ".git"), Open(ctx, root).Branch()
}

// Repository returns one folder for all the worktrees of the repository that holds
// dir: that of its main worktree. Outside a repository it returns dir. It does not start git.
func Repository(dir string) string {
	root, ok := Root(dir)
	if !ok || dir == "" {
		return dir
	}
	if main, linked := InMainTree(root); linked {
		return main
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		return filepath.ToSlash(resolved)
	}
	return root
}
