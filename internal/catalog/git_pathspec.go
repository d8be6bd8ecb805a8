package catalog

import (
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// pathspecs are the patterns for paths that one git command was given. With none, it takes every file.
type pathspecs []pathspec

type pathspec struct {
	pattern  string // absolute, and a star in it crosses folders
	excludes bool
	loose    bool // the pattern fits more than git will take
}

func (g *gitCommand) pathspecs(words []string) (specs pathspecs) {
	for _, word := range words {
		word, excludes := excluded(word)
		pattern, loose := g.pathPattern(word)
		specs = append(specs, pathspec{pattern, excludes, loose})
	}
	return specs
}

func (g *gitCommand) pathPattern(word string) (pattern string, loose bool) {
	var full string
	switch fromTop, isFromTop := strings.CutPrefix(word, ":/"); {
	case gap.In(word), !isFromTop && strings.HasPrefix(word, ":"):
		return "*", true
	case isFromTop:
		full = pathname.Clean(g.repo.root + "/" + fromTop)
	case pathname.IsAbs(word):
		full = g.in.disk().realPath(word)
	default:
		full = pathname.Clean(g.in.disk().realPath(".") + "/" + word)
	}
	at := strings.IndexAny(full, `?[|\`)
	if isName := at < 0 || !strings.Contains(full, "|") && g.in.disk().exists(full); isName { // such as app/[id]
		return full + "|" + full + "/*", false
	}
	return full[:at] + "*", true
}

// maySelect is false only if git is sure to leave a file out.
func (specs pathspecs) maySelect(file string) bool {
	named, selected := false, false
	for _, spec := range specs {
		switch fits := entry.Like(spec.pattern, file); {
		case !spec.excludes:
			named, selected = true, selected || fits
		case fits && !spec.loose:
			return false
		}
	}
	return selected || !named
}

// excluded returns the pattern of a path that git is told to leave out, or else the path as it is.
func excluded(spec string) (pattern string, excludes bool) {
	for _, mark := range []string{":!", ":^", ":(exclude)"} {
		if rest, ok := strings.CutPrefix(spec, mark); ok {
			return rest, true
		}
	}
	return spec, strings.HasPrefix(spec, ":(exclude,") // with more magic, which stays in the pattern
}
