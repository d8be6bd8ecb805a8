package zsh

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// filenames does the last steps of expansion. Wildcards are left in place, in
// a spelling that bash would know and that matches at least as much.
func (x *Expander) filenames(f field) (args []string) {
	if len(f) == 0 {
		return nil
	}
	f, q := cutQualifiers(f)
	if name, ok := commandPath(f); ok {
		return []string{gap.New(gap.Unknown, "$(which)") + "/" + name}
	}
	f = slices.Clone(f)
	for i, part := range f {
		if lit, ok := part.(*syntax.Lit); ok {
			f[i] = &syntax.Lit{Value: respell(lit.Value, x.Options)}
		}
	}
	for arg, err := range expand.FieldsSeq(x.Config, &syntax.Word{Parts: f}) {
		if err != nil {
			return append(args, gap.Rest("a very long word"))
		}
		if args = append(args, x.qualify(arg, q)...); !x.Budget.Words(len(args)) || !x.Budget.Text(len(arg)) {
			return nil
		}
	}
	return args
}

// Pattern expands text that a function such as zmv takes for a pattern, without qualifiers.
func (x *Expander) Pattern(text string) []string {
	return x.filenames(field{&syntax.Lit{Value: respell(text, ExtendedGlob)}})
}

// commandPath spots =name, which is the path of the program.
func commandPath(f field) (name string, ok bool) {
	lit, ok := f[0].(*syntax.Lit)
	if !ok || len(f) > 1 {
		return "", false
	}
	name, ok = strings.CutPrefix(lit.Value, "=")
	return name, ok && name != "" && unicode.IsLetter(rune(name[0]))
}

// respell turns zsh's groups, ranges and negations into braces and stars.
func respell(pattern string, options Options) string {
	if !strings.ContainsAny(pattern, "(<^~#*") {
		return pattern
	}
	pattern = strings.NewReplacer("***/", "**/", "(*/)#", "**/", "(**/)", "**/").Replace(pattern)
	var out []byte
	var groups []int // where each open one starts in out
	anyCase := false
	for i := 0; i < len(pattern); i++ {
		switch c, rest := pattern[i], pattern[i+1:]; {
		case c == '\\' && rest != "":
			out, i = append(out, c, rest[0]), i+1
		case c == '(' && strings.HasPrefix(rest, "#"):
			flags, _, _ := strings.Cut(rest, ")")
			anyCase, i = strings.ContainsAny(flags, "il"), i+len(flags)+1
		case c == '(':
			groups, out = append(groups, len(out)), append(out, '{')
		case c == '|' && len(groups) > 0:
			out = append(out, ',')
		case c == ')' && len(groups) > 0:
			out, groups = closeGroup(out, groups[len(groups)-1]), groups[:len(groups)-1]
		case c == '<' && numberRange(rest) > 0:
			out, i = append(out, "[0-9]*"...), i+numberRange(rest)
		case c == '^' && options.Has(ExtendedGlob) && negates(out):
			out, i = withStar(out), i+lengthOfName(rest)
		case c == '~' && rest != "" && len(groups) == 0 && pathname.IsPattern(string(out)): // what follows is left out
			return string(out)
		case c == '#' && options.Has(ExtendedGlob) && pathname.IsPattern(string(out)):
			out = withStar(withoutLast(out))
		case anyCase && c < unicode.MaxASCII && unicode.IsLetter(rune(c)):
			out = append(out, '[', c|0x20, c&^0x20, ']')
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

func closeGroup(out []byte, start int) []byte {
	if start >= len(out) {
		return out
	}
	if !slices.Contains(out[start:], ',') {
		return slices.Delete(out, start, start+1)
	}
	return append(out, '}')
}

// numberRange returns the length of the "1-9>" that text starts with, or 0.
func numberRange(text string) int {
	n := len(text) - len(strings.TrimLeft(text, "0123456789-"))
	if strings.Count(text[:n], "-") != 1 || !strings.HasPrefix(text[n:], ">") {
		return 0
	}
	return n + 1
}

// negates reports whether a caret after before negates a name, unlike those in HEAD^ and [^a].
func negates(before []byte) bool {
	return len(before) == 0 || strings.IndexByte("/.{*", before[len(before)-1]) >= 0
}

// lengthOfName returns how far a negation reaches: to a slash, or to the end of its group.
func lengthOfName(text string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(':
			depth++
		case depth == 0 && (c == '/' || c == ')' || c == '|'):
			return i
		case c == ')':
			depth--
		}
	}
	return len(text)
}

func withStar(out []byte) []byte {
	if len(out) > 0 && out[len(out)-1] == '*' {
		return out
	}
	return append(out, '*')
}

// withoutLast drops the character or the class that a # repeats.
func withoutLast(out []byte) []byte {
	if start := strings.LastIndexByte(string(out), '['); start >= 0 && out[len(out)-1] == ']' {
		return out[:start]
	}
	if out[len(out)-1] == '}' {
		return out
	}
	return out[:len(out)-1]
}

// isZshOnly reports whether a pattern may mean more than it would to bash.
func isZshOnly(pattern string) bool {
	return strings.ContainsAny(pattern, "(<") || strings.ContainsAny(pattern[min(1, len(pattern)):], "#~") || strings.HasPrefix(pattern, "^")
}

// matches reports whether a word matches a pattern in which a slash is a character like any other.
func (x *Expander) matches(pattern, word string) (matched, sure bool) {
	flat := strings.NewReplacer("/", "\x00")
	matched, err := doublestar.Match(flat.Replace(pattern), flat.Replace(word))
	sure = err == nil && x.Budget.Step() && scalar(word).isExact() && !gap.In(pattern) && !isZshOnly(pattern) && !strings.Contains(pattern, "[:")
	if !sure {
		x.Guess()
	}
	return matched, sure
}
