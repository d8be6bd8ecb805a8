// Package ignore matches paths against lines in the syntax of .gitignore.
package ignore

import (
	"strings"

	"agentgate/internal/sys/plaintext"

	"github.com/bmatcuk/doublestar/v4"
)

// A List is the patterns of one file, in order.
type List []pattern

type pattern struct {
	glob              string
	needs             string // text that every match holds, which is far quicker to look for
	negated, dirsOnly bool
}

// Parse reads the text of an ignore file.
func Parse(text string) (list List) {
	for line := range strings.Lines(plaintext.Decode([]byte(text))) {
		line = strings.TrimRight(line, "\r\n")
		if trimmed := strings.TrimRight(line, " \t"); !strings.HasSuffix(trimmed, `\`) {
			line = trimmed
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirsOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/**") { // what is inside, and not the folder itself
			line += "/*"
		}
		p.glob = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(strings.ToLower(strings.TrimPrefix(line, "/")))
		p.needs = longestLiteral(p.glob)
		list = append(list, p)
	}
	return list
}

// longestLiteral returns the longest plain text in a name of glob, before any class or escape.
func longestLiteral(glob string) (longest string) {
	if end := strings.IndexAny(glob, `[\`); end >= 0 {
		glob = glob[:end]
	}
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// Covers reports whether the clean relative path p, or a folder that holds it,
// is ignored. Letter case never matters, since on many disks it does not.
func (l List) Covers(p string, isDir bool) bool {
	p = strings.ToLower(p)
	for i := range len(p) {
		if p[i] == '/' && l.decides(p[:i], true) {
			return true
		}
	}
	return p != "." && l.decides(p, isDir)
}

func (l List) decides(p string, isDir bool) (ignored bool) {
	for _, pattern := range l {
		if !strings.Contains(p, pattern.needs) {
			continue
		}
		if matched, _ := doublestar.Match(pattern.glob, p); matched && (isDir || !pattern.dirsOnly) {
			ignored = !pattern.negated
		}
	}
	return ignored
}
