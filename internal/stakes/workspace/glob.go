package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/internal/effect"
	"agentgate/internal/sys/pathname"
)

// maxEntries is how many folder entries are read for one call.
const maxEntries = 200_000

var errTooMany = errors.New("there are too many files to look through")

// splitPattern cuts p before the first name that has a wildcard.
func splitPattern(p string) (dir, pattern string) {
	first := strings.IndexAny(p, "*?[")
	if first < 0 {
		return p, ""
	}
	slash := strings.LastIndexByte(p[:first], '/')
	return p[:slash+1], p[slash+1:]
}

// matches is doublestar's match, less the braces that the shell has already expanded.
func matches(pattern, name string) bool {
	if strings.ContainsAny(pattern, "{}") {
		pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern)
	}
	if strings.Contains(pattern, "[:") { // it has no named classes, so each stands for any character
		pattern = regexp.MustCompile(`\[[^][]*\[:[a-z]+:\][^]]*\]`).ReplaceAllString(pattern, "?")
	}
	matched, _ := doublestar.Match(pattern, name)
	return matched
}

func (w *Workspace) readDir(dir string) ([]fs.DirEntry, error) {
	if isDir, _ := w.Stat(dir); !isDir {
		return nil, nil
	}
	if w.looked > maxEntries || w.ctx.Err() != nil {
		return nil, errTooMany
	}
	entries, _ := os.ReadDir(dir) // what Gate may not list, the agent may not either
	w.looked += len(entries) + 1
	return entries, nil
}

// Glob returns what a shell would match. It takes ** for *.
func (w *Workspace) Glob(pattern string) []string {
	found, _ := w.glob(pattern)
	return found
}

func (w *Workspace) glob(p string) (found []string, err error) {
	dir, pattern := splitPattern(p)
	if pattern == "" {
		if w.lstat(w.resolveParent(p)) == nil {
			return nil, nil
		}
		return []string{p}, nil
	}
	name, rest, deeper := strings.Cut(pattern, "/")
	entries, err := w.readDir(dir)
	for _, entry := range entries {
		hidden := entry.Name()[0] == '.' && name[0] == '*'
		switch match := dir + entry.Name(); {
		case hidden || !matches(name, entry.Name()):
		case !deeper:
			found = append(found, match)
		case pathname.IsPattern(entry.Name()): // its name would be taken for a pattern again
		default:
			below, problem := w.glob(match + "/" + rest)
			found, err = append(found, below...), problem
		}
		if err != nil {
			break
		}
	}
	return found, err
}

// resolveParent is Resolve, except that a link at the end stays, unless a slash follows it.
func (w *Workspace) resolveParent(p string) string {
	slash := strings.LastIndexByte(p, '/')
	if name := p[slash+1:]; slash >= 0 && name != "" && name != "." && name != ".." {
		return strings.TrimSuffix(w.Resolve(p[:slash+1]), "/") + "/" + name
	}
	return w.Resolve(p)
}

// walk calls visit with each path below dir, and goes into the folders for which it returns true.
func (w *Workspace) walk(dir string, visit func(p string, isDir bool) bool) error {
	entries, err := w.readDir(dir)
	for _, entry := range entries {
		if p := strings.TrimSuffix(dir, "/") + "/" + entry.Name(); err == nil && visit(p, entry.IsDir()) && entry.IsDir() {
			err = w.walk(p, visit)
		}
	}
	return err
}

// Files returns the files below a folder, or that a pattern with ** matches, as far as maxEntries goes.
func (w *Workspace) Files(dir string, filter *effect.Filter) (files []string) {
	if filter == nil {
		filter = &effect.Filter{}
	}
	if top, pattern := splitPattern(dir); strings.Contains(pattern, "**") {
		dir, filter = pathname.Clean(top), &effect.Filter{Only: []string{pattern}}
	}
	named := func(patterns []string, p string) bool {
		rel, _ := pathname.Rel(dir, p)
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := doublestar.Match("**/"+strings.Trim(strings.TrimPrefix(pattern, "./"), "/")+"{,/**}", rel)
			return matched
		})
	}
	add := func(p string, isDir bool) bool {
		if named(filter.Except, p) || path.Base(p) == ".git" || path.Base(p) == "node_modules" {
			return false
		}
		if !isDir && (len(filter.Only) == 0 || named(filter.Only, p)) {
			files = append(files, p)
		}
		return true
	}
	if r := w.repoAt(dir); r != nil && filter.Unignored {
		if names, err := r.lines("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", dir); err == nil {
			for _, name := range names {
				add(r.Root+"/"+name, false)
			}
			return files
		}
	}
	_ = w.walk(dir, add)
	return files
}
