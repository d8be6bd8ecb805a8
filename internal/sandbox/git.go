package sandbox

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/shadow"
)

// gitDirs lists what git writes to outside a linked worktree or a submodule, and what is guarded
// there. The project's .git file is the command's to edit, so it counts only if the repository
// that it names points back.
func gitDirs(project string) (writable, guarded []string) {
	link := filepath.Join(project, ".git")
	own := pointer(link, "gitdir: ")
	switch {
	case own == "" || within(project, own):
		return nil, nil
	case filepath.Base(filepath.Dir(own)) == "worktrees" && pointer(filepath.Join(own, "gitdir"), "") == link:
		return worktreeDirs(project, own)
	}
	pointsBack := func(tree string) bool { return from(own, tree) == project }
	if slices.ContainsFunc(git.Open(context.Background(), project).Config("core.worktree"), pointsBack) {
		return []string{own}, below(own, "hooks", "config")
	}
	return nil, nil
}

// worktreeDirs opens the repository's folder as it is open from the main work tree. Git cannot
// delete a ref without making packed-refs.lock there, and Landlock cannot allow one new name.
// A shadow, which must leave the main tree alone, gets only what a commit needs. So does a
// worktree that lies in a bare repository, where the others lie too.
func worktreeDirs(project, own string) (writable, guarded []string) {
	common := filepath.Dir(filepath.Dir(own))
	guarded = append(below(common, "hooks", "config", "HEAD", "index"), below(own, "commondir", "config.worktree")...)
	if _, isShadow := shadow.MainTree(project); isShadow || within(common, project) {
		return append(below(common, "objects", "refs", "logs"), own), guarded
	}
	return []string{common}, guarded
}

// pointer returns the path that a file of git's names after prefix, or "".
func pointer(file, prefix string) string {
	data, err := state.ReadFile(file, 4096)
	path, ok := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if err != nil || !ok {
		return ""
	}
	return from(filepath.Dir(file), path)
}

func from(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return resolve(path)
}
