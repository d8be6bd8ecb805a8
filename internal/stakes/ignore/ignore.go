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
	// mayBeKey is set at the slot of each key, and is far quicker to ask than the map.
	mayBeKey []bool
}

const (
	keySize = 3
	slots   = 1 << 14
)

func slot(key string) int { return (int(key[0])*31*31 + int(key[1])*31 + int(key[2])) % slots }

// Parse reads the text of an ignore file.
func Parse(text string) List {
	list := List{byKey: map[string][]int{}, mayBeKey: make([]bool, slots)}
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
		if len(literal) > len(p.needs) {
			p.needs = literal
		}
		for i := range len(literal) - keySize + 1 {
			if other := literal[i : i+keySize]; key == "" || len(l.byKey[other]) < len(l.byKey[key]) {
				key = other
			}
		}
	}
	if key != "" {
		l.mayBeKey[slot(key)] = true
	}
	l.byKey[key] = append(l.byKey[key], len(l.patterns))
	l.patterns = append(l.patterns, p)
}

// Covers reports whether the clean relative path p, or a folder that holds it, is ignored.
func (l List) Covers(p string, isDir bool) bool {
	p = fold(p)
	candidates := l.candidates(p)
	if p == "." || len(candidates) == 0 {
		return false
	}
	names := strings.Split(p, "/")
	for depth := 1; depth <= len(names); depth++ {
		if l.decides(candidates, names[:depth], isDir || depth < len(names)) {
			return true
		}
	}
	return false
}

// candidates returns the patterns whose plain text is somewhere in p.
func (l List) candidates(p string) (found []int) {
	try := func(key string) {
		for _, i := range l.byKey[key] {
			if strings.Contains(p, l.patterns[i].needs) {
				found = append(found, i)
			}
		}
	}
	if len(l.patterns) == 0 {
		return nil
	}
	try("")
	for i := range len(p) - keySize + 1 {
		if key := p[i : i+keySize]; l.mayBeKey[slot(key)] {
			try(key)
		}
	}
	return found
}

// decides lets the last pattern that matches say whether a path is ignored.
func (l List) decides(candidates []int, names []string, isDir bool) bool {
	last := -1
	for _, i := range candidates {
		if i > last && l.patterns[i].matches(names, isDir) {
			last = i
		}
	}
	return last >= 0 && !l.patterns[last].negated
}
