// Package ignore matches paths against lines in the syntax of .gitignore.
//
// It differs from git only by covering more. Letter case and Unicode form never
// matter, since on many disks they do not, and a line with a common slip counts
// both as git reads it and as it was meant.
package ignore

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"agentgate/internal/sys/plaintext"
)

// A List is the patterns of one file.
type List struct {
	patterns []pattern
	// byKey finds the few patterns that are worth trying on a path. Each is filed
	// under keySize bytes that all of its matches contain, or else under "".
	byKey map[string][]int
}

const keySize = 3

// Parse reads the text of an ignore file.
func Parse(text string) List {
	list := List{byKey: map[string][]int{}}
	for _, line := range lines(text) {
		for _, reading := range readings(fold(line)) {
			if p, ok := compile(reading); ok {
				list.add(p)
			}
		}
	}
	return list
}

// lines returns each line without what is no part of its pattern. A comment becomes "".
func lines(text string) []string {
	all := strings.Split(plaintext.Decode([]byte(text)), "\n")
	for i, line := range all {
		line = strings.TrimPrefix(strings.TrimRight(line, "\r"), "\ufeff") // files that were joined keep their marks
		all[i] = strings.TrimRight(line, " \t")
		backslashes := len(all[i]) - len(strings.TrimRight(all[i], `\`))
		if backslashes%2 == 1 && len(line) > len(all[i]) { // an escaped space stays
			all[i] = line[:len(all[i])+1]
		}
		if strings.HasPrefix(line, "#") {
			all[i] = ""
		}
	}
	return all
}

func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func (l *List) add(p pattern) {
	key := ""
	for _, literal := range p.literals() {
		for i := range len(literal) - keySize + 1 {
			if other := literal[i : i+keySize]; key == "" || len(l.byKey[other]) < len(l.byKey[key]) {
				key = other
			}
		}
	}
	l.byKey[key] = append(l.byKey[key], len(l.patterns))
	l.patterns = append(l.patterns, p)
}

// Covers reports whether the clean relative path p, or a folder that holds it, is ignored.
func (l List) Covers(p string, isDir bool) bool {
	if p == "." {
		return false
	}
	p = fold(p)
	candidates := [][]int{l.byKey[""]}
	for i := range len(p) - keySize + 1 {
		if filed := l.byKey[p[i:i+keySize]]; filed != nil {
			candidates = append(candidates, filed)
		}
	}
	names := strings.Split(p, "/")
	for depth := 1; depth <= len(names); depth++ {
		if l.decides(candidates, names[:depth], isDir || depth < len(names)) {
			return true
		}
	}
	return false
}

// decides lets the last pattern that matches say whether a path is ignored.
func (l List) decides(candidates [][]int, names []string, isDir bool) bool {
	last := -1
	for _, filed := range candidates {
		for _, i := range filed {
			if i > last && l.patterns[i].matches(names, isDir) {
				last = i
			}
		}
	}
	return last >= 0 && !l.patterns[last].negated
}
