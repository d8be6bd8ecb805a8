package workspace

import (
	"errors"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxMatches is how many paths one wildcard is followed to.
const maxMatches = 200_000

var errTooMany = errors.New("a wildcard matches too many files to look at each")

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

// Glob returns what a shell would match. It takes ** for *.
func (w *Workspace) Glob(pattern string) []string {
	found, err := w.glob(pattern)
	_ = w.noted(err)
	return found
}

func (w *Workspace) glob(p string) ([]string, error) { return w.appendGlob(nil, "", p) }

// appendGlob adds what pattern matches below base, whose own text is no wildcard.
func (w *Workspace) appendGlob(found []string, base, pattern string) ([]string, error) {
	dir, pattern := splitPattern(pattern)
	if dir = base + dir; pattern == "" {
		if w.lstat(w.resolveParent(dir)) != nil {
			found = append(found, dir)
		}
		return found, nil
	}
	if isDir, _ := w.Stat(dir); !isDir {
		return found, nil
	}
	if w.ctx.Err() != nil {
		return found, errOutOfTime
	}
	name, rest, deeper := strings.Cut(pattern, "/")
	entries, err := list(dir)
	sortByName(entries)
	for _, entry := range entries {
		switch {
		case err != nil:
			return found, err
		case !w.globMatches(name, dir, entry.Name()):
		case len(found) >= maxMatches:
			err = errTooMany
		case deeper:
			found, err = w.appendGlob(found, dir+entry.Name()+"/", rest)
		default:
			found = append(found, dir+entry.Name())
		}
	}
	return found, err
}

// globMatches ignores letter case where the disk does, as PowerShell and cmd do.
func (w *Workspace) globMatches(pattern, dir, name string) bool {
	if name[0] == '.' && pattern[0] == '*' {
		return false
	}
	if matches(pattern, name) {
		return true
	}
	return matches(fold(pattern), fold(name)) && w.ignoresCase(strings.TrimSuffix(dir, "/"), name)
}

// resolveParent is Resolve, except that a link at the end stays, unless a slash follows it.
func (w *Workspace) resolveParent(p string) string {
	slash := strings.LastIndexByte(p, '/')
	if name := p[slash+1:]; slash >= 0 && name != "" && name != "." && name != ".." {
		dir := strings.TrimSuffix(w.Resolve(p[:slash+1]), "/")
		return dir + "/" + w.spelled(dir, name)
	}
	return w.Resolve(p)
}
