package zsh

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/sys/pathname"
)

// qualifiers are what the brackets at the end of a pattern say, as in *(.N).
// Most only narrow the match, by what the disk would have to tell, and are passed over.
type qualifiers struct {
	tests     string   // the letters that narrow it
	hidden    bool     // D
	code      []string // e:code: and +command, run for each file
	before    []string // P:word:
	modifiers string
}

// cutQualifiers takes the qualifiers off a field. Brackets with a | in them are a group instead.
func cutQualifiers(f field) (field, qualifiers) {
	lit, ok := f[len(f)-1].(*syntax.Lit)
	if !ok || !strings.HasSuffix(lit.Value, ")") || strings.HasSuffix(lit.Value, `\)`) {
		return f, qualifiers{}
	}
	start := lastGroup(lit.Value)
	if start < 0 || start == 0 && len(f) == 1 {
		return f, qualifiers{}
	}
	q, ok := readQualifiers(strings.TrimPrefix(lit.Value[start+1:len(lit.Value)-1], "#q"))
	if !ok {
		return f, qualifiers{}
	}
	return append(slices.Clone(f[:len(f)-1]), &syntax.Lit{Value: lit.Value[:start]}), q
}

// lastGroup returns where the bracket opens that closes text, or -1.
func lastGroup(text string) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func readQualifiers(text string) (q qualifiers, ok bool) {
	for text != "" {
		letter, rest := text[0], text[1:]
		var argument string
		switch letter {
		case '|', '(', '#', '~':
			return q, false
		case ':':
			q.modifiers, rest = text, ""
		case 'D':
			q.hidden = true
		case 'N':
		case 'e':
			argument, rest = delimited(unquoted(rest))
			q.code = append(q.code, argument)
		case 'P':
			argument, rest = delimited(rest)
			q.before = append(q.before, unquoted(argument))
		case '+':
			q.code, rest = append(q.code, rest), ""
		default:
			var length int
			length, ok = testLength(text)
			if !ok {
				return q, false
			}
			q.tests, rest = q.tests+text[:length], text[length:]
		}
		text = rest
	}
	return q, true
}

// testLength measures the test that text starts with, such as "mh+2" or "om".
func testLength(text string) (length int, ok bool) {
	rest := text[1:]
	switch {
	case strings.ContainsAny(text[:1], "amcLldYf"):
		rest = strings.TrimLeft(strings.TrimLeft(rest, "MwhmsdkKpPgGtT"), "+-=0123456789")
	case strings.ContainsAny(text[:1], "oO"):
		rest = rest[min(1, len(rest)):]
	case text[0] == '[':
		_, rest = delimited(text)
	case strings.ContainsAny(text[:1], "ug") && strings.HasPrefix(rest, ":"):
		_, rest = delimited(rest)
	case !strings.ContainsAny(text[:1], "/F.@=p*%bcrwxAIERWXsStUGug^-MTn,0123456789"):
		return 0, false
	}
	return len(text) - len(rest), true
}

// holdsNothing reports whether only links, empty files or empty folders pass the tests.
func (q qualifiers) holdsNothing() bool {
	return slices.Contains([]string{"@", "-@", "L0", ".L0", "L0.", "/^F"}, q.tests)
}

// qualify returns the words that one pattern stands for.
func (x *Expander) qualify(pattern string, q qualifiers) []string {
	if q.holdsNothing() && q.modifiers == "" && q.code == nil && pathname.IsPattern(pattern) {
		return []string{pattern + "(" + q.tests + ")"} // it stays in its folder, and matches no file with content
	}
	files := []string{pattern}
	if q.hidden || x.Options.Has(GlobDots) {
		files = append(files, hidden(pattern)...)
	}
	for _, code := range q.code {
		for _, file := range files {
			x.ForEach(file, code)
		}
	}
	modified, _ := x.modify(array(files), q.modifiers, true)
	return slices.Concat(q.before, modified.words)
}

// hidden returns patterns for the hidden files that a pattern would match if its star took a leading dot.
func hidden(pattern string) (patterns []string) {
	dir, name := path.Split(pattern)
	if strings.HasPrefix(name, "*") {
		patterns = append(patterns, dir+"."+name)
	}
	if strings.HasPrefix(name, "*.") {
		patterns = append(patterns, dir+name[1:])
	}
	return patterns
}
