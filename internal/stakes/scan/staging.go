package scan

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
)

func stagedChanges(repo *git.Repo, index string) (map[string]change, error) {
	changes, err := rawDiff(repo, index, "diff", "--cached", "--no-ext-diff", "--no-textconv", "--find-renames")
	maps.DeleteFunc(changes, func(_ string, c change) bool { return c.staged == "" })
	return changes, err
}

// addUnstaged adds the files that git add or commit -a would stage first.
func addUnstaged(repo *git.Repo, op effect.GitOp, changes map[string]change) error {
	specs := pathspecs(repo.Root, op.Paths)
	if !op.Tracked && len(specs) == 0 && (len(op.Paths) > 0 || !op.Untracked) {
		return nil
	}
	modified, err := rawDiff(repo, "", "diff-files")
	if err != nil {
		return err
	}
	maps.DeleteFunc(modified, func(name string, _ change) bool { return !op.Tracked && !covers(specs, name) })
	if op.Untracked && (len(specs) > 0 || len(op.Paths) == 0) {
		if err := addUntracked(repo, specs, op.Ignored, modified); err != nil {
			return err
		}
	}
	for name, c := range modified {
		if staged, ok := changes[name]; ok {
			c.before = staged.before
		}
		changes[name] = change{before: c.before}
	}
	return nil
}

func addUntracked(repo *git.Repo, specs []string, ignored bool, changes map[string]change) error {
	args := []string{"ls-files", "-z", "--others"}
	if !ignored {
		args = append(args, "--exclude-standard")
	}
	listed, err := repo.Output(args...)
	for name := range strings.SplitSeq(listed, "\x00") {
		if name != "" && covers(specs, name) {
			changes[name] = change{}
		}
	}
	return err
}

// pathspecs returns the paths that lie in the repository, as seen from its root.
func pathspecs(root string, paths []string) (specs []string) {
	for _, p := range paths {
		p = pathname.Clean(p)
		rel, ok := pathname.Rel(filepath.ToSlash(root), p)
		if !ok { // perhaps it gets there through a link
			if dir, err := filepath.EvalSymlinks(filepath.Dir(p)); err == nil {
				rel, ok = pathname.Rel(filepath.ToSlash(root), filepath.ToSlash(filepath.Join(dir, filepath.Base(p))))
			}
		}
		if ok {
			specs = append(specs, rel)
		}
	}
	return specs
}

// covers reports whether git add, given specs, may take the file. For a
// wildcard or git's ":" magic it errs towards yes, going by the ends alone.
func covers(specs []string, name string) bool {
	return len(specs) == 0 || slices.ContainsFunc(specs, func(spec string) bool {
		if spec == "." || spec[0] == ':' || strings.HasPrefix(name+"/", spec+"/") {
			return true
		}
		first, last := strings.IndexAny(spec, "*?["), strings.LastIndexAny(spec, "*?]")
		return first >= 0 && strings.HasPrefix(name, spec[:first]) && strings.Contains(name+"/", spec[last+1:]+"/")
	})
}

// rawDiff runs a git diff command and returns its files. Only a plain file has a blob.
func rawDiff(repo *git.Repo, index string, args ...string) (map[string]change, error) {
	cmd := repo.Command(append(args, "--raw", "-z", "--no-abbrev")...)
	if index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	var complaint strings.Builder
	cmd.Stderr = &complaint
	listed, err := cmd.Output()
	if err != nil {
		line, _, _ := strings.Cut(complaint.String(), "\n")
		return nil, fmt.Errorf("git %s: %s (%w)", args[0], line, err)
	}
	changes := map[string]change{}
	blob := func(mode, id string) string {
		if !strings.Contains(mode, "100") || strings.Trim(id, "0") == "" {
			return ""
		}
		return id
	}
	// Each entry is ":mode mode blob blob status", then a name, or two for a rename.
	for items := strings.Split(string(listed), "\x00"); len(items) > 2; items = items[2:] {
		fields := strings.Fields(items[0])
		if len(fields) != 5 {
			return nil, fmt.Errorf("git %s: unexpected output", args[0])
		}
		if status := fields[4][0]; status == 'R' || status == 'C' {
			items = items[1:]
		}
		changes[items[1]] = change{blob(fields[0], fields[2]), blob(fields[1], fields[3])}
	}
	return changes, nil
}
