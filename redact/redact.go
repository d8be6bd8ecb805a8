// Package redact finds secrets in text and hides them.
//
// Someone may approve a command from its redacted text alone, so what is hidden
// is one word at most: never a space, a quote, an operator or a substitution.
// The lines of a private key are the exception, and count as one secret. Paths,
// commit hashes, UUIDs, ${VAR} and {placeholder} stay readable.
//
// Redact first, then cut or call [Visible]: half a token is no longer found.
// Every function takes time in proportion to its input, and needs no set-up.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// A Match is a secret in a text.
type Match struct {
	// Name is a vendor such as "github", or one of "private-key", "jwt",
	// "authorization", "url-password" and "signature". It is "password" for a
	// value known only by the name beside it, and "random" for one known only
	// by its look. Later versions may add names.
	Name       string
	Start, End int // in bytes
	// Certain tells a credential from a guess: it has a vendor's format, or it
	// both looks generated and stands where a credential goes. Hide every
	// match, but stop someone's work only for a certain one.
	Certain bool
}

// Find returns the secrets in text, in order. They do not overlap.
func Find(text string) []Match {
	f := finder{text: text}
	// Where matches overlap, the earliest of these passes names the result.
	f.privateKeys()
	f.tokens()
	f.urlPasswords()
	f.namedValues()
	f.programOptions()
	f.randomRuns()
	return f.merged()
}

// String returns text with each secret replaced by [REDACTED:name].
func String(text string) string {
	matches := Find(text)
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	shown := 0
	for _, m := range matches {
		out.WriteString(text[shown:m.Start])
		out.WriteString("[REDACTED:" + m.Name + "]")
		shown = m.End
	}
	out.WriteString(text[shown:])
	return out.String()
}

// A finder gathers the matches of several passes over one text.
type finder struct {
	text  string
	found []ranked
}

// A ranked match remembers how early it was found.
type ranked struct {
	Match
	rank int
}

func (f *finder) add(name string, start, end int, certain bool) {
	certain = certain && (name == "private-key" || !isSample(f.text[start:end]))
	f.found = append(f.found, ranked{Match{name, start, end, certain}, len(f.found)})
}

func (f *finder) merged() (matches []Match) {
	slices.SortFunc(f.found, func(a, b ranked) int { return cmp.Compare(a.Start, b.Start) })
	var best int
	for _, next := range f.found {
		if len(matches) == 0 || matches[len(matches)-1].End <= next.Start {
			matches, best = append(matches, next.Match), next.rank
			continue
		}
		last := &matches[len(matches)-1]
		last.End, last.Certain = max(last.End, next.End), last.Certain || next.Certain
		if next.rank < best {
			last.Name, best = next.Name, next.rank
		}
	}
	return matches
}
