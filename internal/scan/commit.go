package scan

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/git"
	"agentgate/internal/pathname"
	"agentgate/internal/state"
)

// Commit returns the file:line of each certain secret that a commit would add.
func Commit(repo *git.Repo, op effect.GitOp) ([]string, error) {
	var result Result
	if err := result.commit(repo, op); err != nil {
		return nil, err
	}
	var places []string
	for _, f := range result.Certain() {
		places = append(places, f.File+":"+strconv.Itoa(f.Line))
	}
	return slices.Compact(places), nil
}

// Staged scans the lines that the index adds to the last commit.
func (r *Result) Staged(repo *git.Repo) error { return r.commit(repo, effect.GitOp{}) }

// A change is a file that a commit would record. It is compared as whole blobs,
// not through git diff, which a repository's attributes can blind.
type change struct {
	before string // the last commit's blob, if it has one
	staged string // the index's blob, or "" if the work tree's file will be staged
}

func (r *Result) commit(repo *git.Repo, op effect.GitOp) error {
	changes, err := stagedChanges(repo)
	if err == nil {
		err = addUnstaged(repo, op, changes)
	}
	if err != nil {
		return err
	}
	blobs := blobReader{repo: repo}
	defer blobs.close()
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if err := r.change(&blobs, name, changes[name]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Result) change(blobs *blobReader, name string, c change) (err error) {
	var data []byte
	if c.staged != "" {
		data, err = blobs.read(c.staged)
	} else if data, err = workFile(filepath.Join(blobs.repo.Root, name)); errors.Is(err, state.ErrTooLarge) {
		r.TooLarge = append(r.TooLarge, name)
		return nil
	}
	if err != nil {
		return err
	}
	found, text := r.examine(name, data)
	if len(found) > 0 && c.before != "" {
		if data, err = blobs.read(c.before); err != nil {
			return err
		}
		found = onlyAdded(found, text, decode(data))
	}
	r.Findings = append(r.Findings, found...)
	return nil
}

// workFile returns nothing for a file that is gone, a link or a submodule.
func workFile(path string) ([]byte, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	return state.ReadFile(path, MaxFile)
}

// onlyAdded drops the findings on lines that the old text has too.
func onlyAdded(found []Finding, text, old string) []Finding {
	known := map[string]bool{}
	for line := range strings.Lines(old) {
		known[strings.TrimSpace(line)] = true
	}
	lines := strings.Split(text, "\n")
	return slices.DeleteFunc(found, func(f Finding) bool { return known[strings.TrimSpace(lines[f.Line-1])] })
}

func stagedChanges(repo *git.Repo) (map[string]change, error) {
	changes, err := rawDiff(repo, "diff", "--cached", "--no-ext-diff", "--no-textconv", "--find-renames")
	maps.DeleteFunc(changes, func(_ string, c change) bool { return c.staged == "" })
	return changes, err
}

// addUnstaged adds the files that git add or commit -a would stage first.
func addUnstaged(repo *git.Repo, op effect.GitOp, changes map[string]change) error {
	specs := pathspecs(repo.Root, op.Paths)
	if !op.Tracked && len(specs) == 0 && (len(op.Paths) > 0 || !op.Untracked) {
		return nil
	}
	modified, err := rawDiff(repo, "diff-files")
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
func rawDiff(repo *git.Repo, args ...string) (map[string]change, error) {
	listed, err := repo.Output(append(args, "--raw", "-z", "--no-abbrev")...)
	changes := map[string]change{}
	blob := func(mode, id string) string {
		if !strings.Contains(mode, "100") || strings.Trim(id, "0") == "" {
			return ""
		}
		return id
	}
	// Each entry is ":mode mode blob blob status", then a name, or two for a rename.
	for items := strings.Split(listed, "\x00"); len(items) > 2; items = items[2:] {
		fields := strings.Fields(items[0])
		if len(fields) != 5 {
			return nil, fmt.Errorf("git %s: unexpected output", args[0])
		}
		if status := fields[4][0]; status == 'R' || status == 'C' {
			items = items[1:]
		}
		changes[items[1]] = change{blob(fields[0], fields[2]), blob(fields[1], fields[3])}
	}
	return changes, err
}
