package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/internal/effect"
	"agentgate/internal/sys/pathname"
)

var errOutOfTime = errors.New("there was no time to look through all the files")

// list returns a folder's entries, in no order. Where nothing is, or the agent may not look either, there are none.
func list(dir string) ([]fs.DirEntry, error) {
	var entries []fs.DirEntry
	folder, err := os.Open(dir)
	if err == nil {
		defer folder.Close()
		entries, err = folder.ReadDir(-1)
	}
	if isAbsent(err) || errors.Is(err, fs.ErrPermission) {
		return entries, nil
	}
	return entries, err
}

// walk calls visit with each path below dir, in order, and goes into the folders for which it returns true.
func (w *Workspace) walk(dir string, visit func(p string, isDir bool) bool) error {
	if isDir, _ := w.Stat(dir); !isDir {
		return nil
	}
	return w.noted(w.descend(strings.TrimSuffix(dir, "/"), visit))
}

func (w *Workspace) descend(dir string, visit func(p string, isDir bool) bool) error {
	if w.ctx.Err() != nil {
		return errOutOfTime
	}
	entries, err := list(dir + "/")
	sortByName(entries)
	for _, entry := range entries {
		if p := dir + "/" + entry.Name(); err == nil && visit(p, entry.IsDir()) && entry.IsDir() {
			err = w.descend(p, visit)
		}
	}
	return err
}

func sortByName(entries []fs.DirEntry) {
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
}

// A Search looks for one file among those that an effect goes through.
type Search struct {
	Below  string         // a folder, or a pattern with **
	Filter *effect.Filter // the files that the effect goes into, if not all
	Within []string       // the folders where a wanted file can be
	Wanted func(p string) bool
}

// Find returns the first wanted file, or "". With an error, there may be one that was not seen.
func (w *Workspace) Find(s Search) (found string, err error) {
	if s.Filter == nil {
		s.Filter = &effect.Filter{}
	}
	if top, pattern := splitPattern(s.Below); strings.Contains(pattern, "**") {
		s.Below, s.Filter = pathname.Clean(top), &effect.Filter{Only: []string{pattern}}
	}
	if !s.leadsWithin(s.Below) {
		return "", nil
	}
	if s.Filter.Git != nil {
		return w.findListed(s)
	}
	folders := []string{s.Below}
	if r := w.repoAt(s.Below); r != nil && s.Filter.Unignored {
		if files, nested, err := r.unignored(s.Below); err == nil { // otherwise the walk takes in more than git would
			if i := slices.IndexFunc(files, s.takes); i >= 0 {
				return files[i], nil
			}
			folders = slices.DeleteFunc(nested, s.skips)
		}
	}
	for _, folder := range folders {
		err := w.walk(folder, func(p string, isDir bool) bool {
			if found == "" && !isDir && s.takes(p) {
				found = p
			}
			return found == "" && isDir && !s.skips(p)
		})
		if found != "" {
			return found, nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

// FirstFile is Find for the catalogue. A search that was cut short shows in CutShort.
func (w *Workspace) FirstFile(below string, filter *effect.Filter, wanted func(p string) bool) string {
	top, _ := splitPattern(below)
	s := Search{Below: below, Filter: filter, Within: []string{pathname.Clean(top)}}
	// Here it is wanted that is slow, since it reads the file.
	s.Wanted = func(p string) bool { return s.lets(p) && wanted(p) }
	found, _ := w.Find(s)
	return found
}

// findListed looks among the files that a git command names.
func (w *Workspace) findListed(s Search) (string, error) {
	r := w.repoAt(s.Below)
	if r == nil {
		return "", nil
	}
	namesOnly := []string{"-z"}
	if s.Filter.Git[0] != "ls-files" {
		namesOnly = append(namesOnly, "--name-only", "--format=", "--no-renames", "--no-ext-diff", "--no-textconv")
	}
	listed, err := r.Output(slices.Insert(slices.Clone(s.Filter.Git), 1, namesOnly...)...)
	for name := range strings.SplitSeq(listed, "\x00") {
		if file := r.Root + "/" + strings.TrimLeft(name, "\n"); name != "" && s.Wanted(file) {
			return file, nil
		}
	}
	if w.ctx.Err() == nil {
		return "", nil // if git failed, it does not know the revisions, and the call will show nothing either
	}
	return "", err
}

func (s *Search) leadsWithin(dir string) bool {
	return slices.ContainsFunc(s.Within, func(place string) bool { return pathname.Within(place, dir) || pathname.Within(dir, place) })
}

func (s *Search) skips(dir string) bool {
	return path.Base(dir) == ".git" || path.Base(dir) == "node_modules" || !s.leadsWithin(dir) || s.named(s.Filter.Except, dir)
}

// takes asks the filter last, since few files are wanted and wildcards are slow.
func (s *Search) takes(file string) bool { return s.Wanted(file) && s.lets(file) }

func (s *Search) lets(file string) bool {
	if path.Base(file) == ".git" || s.named(s.Filter.Except, file) {
		return false
	}
	return len(s.Filter.Only) == 0 || s.named(s.Filter.Only, file)
}

func (s *Search) named(patterns []string, p string) bool {
	rel, _ := pathname.Rel(s.Below, p)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := doublestar.Match("**/"+strings.Trim(strings.TrimPrefix(pattern, "./"), "/")+"{,/**}", rel)
		return matched
	})
}

// unignored lists the files below dir that git does not ignore, and the repositories there that git does not go into.
func (r *repo) unignored(dir string) (files, nested []string, err error) {
	listed, err := r.Output("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--", dir)
	for line := range strings.SplitSeq(listed, "\x00") {
		name, untracked := strings.CutPrefix(line, "? ")
		if !untracked {
			_, name, _ = strings.Cut(line, "\t") // after the tag, the mode, the object and the stage
		}
		isSubmodule := !untracked && name != "" && strings.HasPrefix(line[len("H "):], "160000 ")
		if folder, isDir := strings.CutSuffix(name, "/"); isDir || isSubmodule {
			nested = append(nested, r.Root+"/"+folder)
		} else if name != "" {
			files = append(files, r.Root+"/"+name)
		}
	}
	return files, nested, err
}
