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
	repo := Open(ctx, root)
	_, common := repo.Dirs()
	if strings.HasPrefix(filepath.Base(common), ".") { // .git, or a bare repository that is hidden among its worktrees
		common = filepath.Dir(common)
	}
	return strings.TrimSuffix(filepath.Base(common), ".git"), repo.Branch()
}
