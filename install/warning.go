package install

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"agentgate/internal/sys/git"
)

// Warnings returns what may leave the host unguarded, though nothing is sure to be wrong.
// It covers the user's settings and, unless project is "", that project's.
func (h Host) Warnings(ctx context.Context, project string) (warnings []Problem) {
	for _, list := range h.facts.Doubtful {
		for path, value := range h.values(list, project) {
			if hooks, _ := value.([]any); len(hooks) > 0 {
				warnings = append(warnings, Problem{
					fmt.Sprintf("%s switches hooks off with %s, and does not say whether Gate's is among them", path, strings.Join(list.Key, ".")),
					"Take that setting out, or see in " + h.Title + " that Gate's hook is on.",
				})
			}
		}
	}
	if path, err := h.File(project); project != "" && err == nil && h.registers(project) && ignored(ctx, path) {
		warnings = append(warnings, Problem{
			"git ignores " + path + ", so other clones and worktrees will not run Gate",
			"Commit it with git add -f, or run gate install " + h.Name + " to guard all your projects.",
		})
	}
	return warnings
}

func (h Host) registers(project string) bool {
	guards, _ := h.guards(project) // a file that cannot be read starts nothing
	return len(guards) > 0
}

// ignored reports whether git neither tracks a file nor would add it.
func ignored(ctx context.Context, path string) bool {
	root, ok := git.Root(filepath.ToSlash(filepath.Dir(path)))
	if !ok {
		return false
	}
	listed, _ := git.Open(ctx, root).Output("ls-files", "--others", "--ignored", "--exclude-standard", "--", path)
	return listed != ""
}
