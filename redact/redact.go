// Package redact finds secrets in text and hides them.
//
// A secret is known by its format, by the name beside it, by its place in a
// command, or because the same value is a secret elsewhere in the text.
//
// Someone may approve a command from its redacted text alone, so a hidden value
// ends before a substitution, and before an operator that a command or a path
// follows. Paths, commit hashes, UUIDs, ${VAR} and {placeholder} stay readable.
//
// Redact first, then cut or call [Visible]: half a token is no longer found.
// Every function takes time in proportion to its input, and needs no set-up.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/credential"
)

// A Match is a secret in a text.
type Match struct {
	// Name is a vendor such as "github", or one of "private-key", "jwt",
	// "authorization", "url-password", "webhook" and "signature". It is "password"
	// for a value known only by its name or place, and "random" for one known only
	// by its look. Later versions may add names.
	Name       string
	Start, End int // in bytes
	// Certain tells a credential from a guess: it has a vendor's format, or it
	// both looks generated and stands where a credential goes. Hide every
	// match, but stop someone's work only for a certain one.
	Certain bool
}

// Find returns the secrets in text, in order. They do not overlap.
func Find(text string) []Match { return new(Redactor).Find(text) }

// Credentials returns the matches in a file's text that are certain. It is quicker than [Find], and does not read commands.
func Credentials(text string) []Match {
	f := finder{text: text}
	f.privateKeys()
	previous, start := 0, 0 // the line before may have the value's name
	for line := range strings.Lines(text) {
		if hasGeneratedRun(line) {
			near := finder{text: text[previous : start+len(line)]}
			near.tokens()
			near.urls()
			near.namedValues()
			for _, m := range near.found {
				f.add(m.Name, previous+m.Start, previous+m.End, m.Certain)
			}
		}
		previous, start = start, start+len(line)
	}
	return slices.DeleteFunc(f.merged(), func(m Match) bool { return !m.Certain })
}

// hasGeneratedRun is a quick test that passes each line with a certain match, and few others.
func hasGeneratedRun(line string) bool {
	for start := 0; start < len(line); start++ {
		end := skip(line, start, isAlnum)
		if run := line[start:end]; len(run) >= 10 && (has(run, isDigit) || isJumbled(run)) {
			return true
		}
		start = end
	}
	return false
}

// String returns text with each secret replaced by [REDACTED:name].
func String(text string) string { return new(Redactor).String(text) }

// A finder gathers the matches of several passes over one text.
type finder struct {
	text  string
	found []ranked

	depth     int             // of the quotes that text stands in
	runsText  bool            // see the function of that name
	variables map[string]word // the assignments so far, by name
	entries   func(program string) []credential.Entry
}

// A ranked match remembers how early it was found.
type ranked struct {
	Match
	rank  int
	value string // without its escapes, if it is an argument
}

func (f *finder) add(name string, start, end int, certain bool) {
	certain = certain && (name == "private-key" || !isSample(f.text[start:end]))
	f.found = append(f.found, ranked{Match: Match{name, start, end, certain}, rank: len(f.found)})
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
