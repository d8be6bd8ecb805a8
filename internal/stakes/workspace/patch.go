package workspace

import (
	"io"
	"slices"
)

// GitPatch returns the start of the patch that a git diff, log or show prints. A whole history
// may be of any length, and no agent is shown more of it than of a large file.
func (w *Workspace) GitPatch(dir string, args []string) string {
	r := w.repoAt(dir)
	if r == nil {
		return ""
	}
	cmd := r.Command(slices.Insert(slices.Clone(args), 1, "--patch", "--format=", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short")...)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return "" // the call's own git will show nothing either
	}
	patch, _ := io.ReadAll(io.LimitReader(out, maxFile))
	_ = out.Close() // which ends a git that has more to say
	_ = cmd.Wait()
	return string(patch)
}
