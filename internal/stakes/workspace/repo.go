package workspace

import (
	"slices"
	"strings"

	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
)

// A repo is a work tree, with what git has said about it during this call.
type repo struct {
	*git.Repo
	space    *Workspace
	whole    map[bool][]change // the status of the whole tree, without and with what git does not track
	queries  int
	specials *[]git.Special // once they have been listed
}

// A change is one line of git status.
type change struct {
	code  string // such as " M", "??" or "!!"
	path  string // absolute
	isDir bool
}

func (c change) isTracked() bool  { return c.code != "??" && c.code != "!!" }
func (c change) isConflict() bool { return strings.Contains(c.code, "U") || c.code == "AA" }

func (w *Workspace) repoAt(p string) *repo {
	root, ok := w.GitRoot(p)
	if !ok {
		return nil
	}
	return w.open(root)
}

func (w *Workspace) open(root string) *repo {
	if w.repos[root] == nil {
		r := &repo{Repo: git.Open(w.ctx, root), space: w, whole: map[bool][]change{}}
		r.IgnoresCase = w.ignoresCase(root, ".git")
		w.repos[root] = r
	}
	return w.repos[root]
}

func (r *repo) setting(key string) string {
	if values := r.Config(key); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// scopedQueries is how often git is asked about one path, before it is asked once about all.
const scopedQueries = 3

// status returns at least the changes that are at, below or around scope, sorted by path.
func (r *repo) status(scope string, others bool) ([]change, error) {
	if changes, ok := r.whole[true]; ok {
		return changes, nil
	}
	if changes, ok := r.whole[others]; ok {
		return changes, nil
	}
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"}
	if others {
		args = append(args, "--untracked-files=normal", "--ignored=matching")
	}
	rel, _ := pathname.Rel(r.Root, scope)
	r.queries++
	isWhole := rel == "." || r.queries > scopedQueries
	if !isWhole {
		args = append(args, "--", "./"+rel)
	}
	out, err := r.Output(args...)
	if err != nil {
		return nil, err
	}
	var changes []change
	for line := range strings.SplitSeq(out, "\x00") {
		if len(line) > len("XY ") {
			name, isDir := strings.CutSuffix(line[len("XY "):], "/")
			changes = append(changes, change{line[:2], r.locate(name), isDir})
		}
	}
	if isWhole {
		scope = r.Root
	}
	overlooked, err := r.overlooked(scope)
	if err != nil {
		return nil, err
	}
	changes = append(r.withoutStored(changes), overlooked...)
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	if isWhole {
		r.whole[others] = changes
	}
	return changes, nil
}

// locate returns the path of a file that git names. Where the disk takes several
// spellings, git keeps the one under which the file was added.
func (r *repo) locate(name string) string {
	if r.IgnoresCase || !isASCII(name) {
		return r.space.resolveParent(r.Root + "/" + name)
	}
	return r.Root + "/" + name
}

// around returns the changes at or below p, or else the one for a folder that holds p.
func (r *repo) around(p string, others bool) (near []change, err error) {
	changes, err := r.status(p, others)
	from := func(start string) []change {
		i, _ := slices.BinarySearchFunc(changes, start, func(c change, start string) int { return strings.Compare(c.path, start) })
		return changes[i:]
	}
	for dir := p; len(dir) > len(r.Root); dir = pathname.Dir(dir) {
		if rest := from(dir); len(rest) > 0 && rest[0].path == dir {
			return rest[:1], err
		}
	}
	for _, c := range from(p + "/") {
		if !pathname.Within(p, c.path) {
			break
		}
		near = append(near, c)
	}
	return near, err
}

// lines runs git and splits what it prints.
func (r *repo) lines(args ...string) ([]string, error) {
	out, err := r.Output(args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' || r == 0 }), err
}
