package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/catalog/credential"
)

// A Redactor hides the secrets of one call in every text about that call. A value
// that it has learned is hidden also where nothing marks it as a secret, such as
// in a path that it was expanded into. The zero value is ready for use.
//
// Find and String change nothing, so they may run at the same time.
type Redactor struct {
	// Entries, if set, returns more places where a program takes a secret, as the catalogue spells them.
	Entries func(program string) []string

	learned memory
	spared  map[string]bool
}

// Learn remembers the secrets in text.
func (r *Redactor) Learn(text string) {
	for _, m := range r.finder(text).found {
		if value := text[m.Start:m.End]; !isPlainWord(value) || isExpandedLater(text, m.Start) {
			r.learned.add(m.Name, value)
			r.learned.add(m.Name, m.value)
		}
	}
}

// Spare keeps a word readable, unless it looks generated. It is for the names of
// programs that run and files that exist, which a call could pass off as passwords.
func (r *Redactor) Spare(word string) {
	if r.spared == nil {
		r.spared = map[string]bool{}
	}
	r.spared[word] = true
}

// Find is like the function [Find], with what r has learned.
func (r *Redactor) Find(text string) []Match {
	f := r.finder(text)
	var repeated memory
	for _, m := range f.found {
		if value := text[m.Start:m.End]; !isPlainWord(value) {
			repeated.add(m.Name, value)
		}
	}
	repeated.findIn(f)
	r.learned.findIn(f)
	f.found = slices.DeleteFunc(f.found, func(m ranked) bool { return r.spares(text[m.Start:m.End]) })
	return f.merged()
}

// String is like the function [String], with what r has learned.
func (r *Redactor) String(text string) string {
	matches := r.Find(text)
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

func (r *Redactor) finder(text string) *finder {
	f := &finder{text: text, runsText: runsText(text)}
	if r.Entries != nil {
		f.entries = func(program string) (entries []credential.Entry) {
			for _, entry := range r.Entries(program) {
				entries = append(entries, credential.Entry(entry))
			}
			return entries
		}
	}
	// Where matches overlap, the earliest of these passes names the result.
	f.privateKeys()
	f.tokens()
	f.urls()
	f.namedValues()
	f.commands()
	f.randomRuns()
	return f
}

func (r *Redactor) spares(value string) bool {
	if len(r.spared) == 0 {
		return false
	}
	for part := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(" ;&|<>()`/", c) }) {
		if r.spared[part] && !looksLikePassword(part) && !looksGenerated(part) {
			return true
		}
	}
	return false
}

// isPlainWord spots a password such as postgres, which elsewhere in a call is a program, a user or a database.
func isPlainWord(value string) bool {
	return all(value, isDigit) || all(value, isDotted) && !has(value, isDigit) && (len(value) < shortestPassword || !isJumbled(value))
}

// isExpandedLater reports whether the value at start is given to a variable that the text goes on to use.
func isExpandedLater(text string, start int) bool {
	before, assigned := strings.CutSuffix(strings.TrimRight(text[max(0, start-100):start], `"' `), "=")
	before = strings.TrimRight(before, " ")
	name := before[strings.LastIndexFunc(before, func(r rune) bool { return r > '~' || !isWord(byte(r)) })+1:]
	rest := text[start:min(len(text), start+maxValue)]
	return assigned && name != "" && slices.ContainsFunc([]string{"$", "${", "$env:", "%"}, func(mark string) bool { return strings.Contains(rest, mark+name) })
}

// A memory finds any number of values in one pass over a text.
type memory struct {
	names   map[string]string // of the matches, by value
	lengths map[string][]int  // of the values, by how they start
}

// shortestRemembered keeps a value that could be part of anything from being looked for.
const shortestRemembered = 6

// add remembers a value, also as a shell, a URL and a quoted string spell it.
func (m *memory) add(name, value string) {
	if len(value) < shortestRemembered || len(value) > maxValue {
		return
	}
	if m.names == nil {
		m.names, m.lengths = map[string]string{}, map[string][]int{}
	}
	quoted := strconv.Quote(value)
	unescaped, _ := url.PathUnescape(value)
	for _, form := range []string{value, strings.ReplaceAll(value, "'", `'\''`), quoted[1 : len(quoted)-1], url.QueryEscape(value), unescaped} {
		if len(form) < shortestRemembered || m.names[form] != "" {
			continue
		}
		m.names[form] = name
		if head := form[:shortestRemembered]; !slices.Contains(m.lengths[head], len(form)) {
			m.lengths[head] = append(m.lengths[head], len(form))
		}
	}
}

func (m *memory) findIn(f *finder) {
	text := f.text
	for i := 0; len(m.names) > 0 && i+shortestRemembered <= len(text); i++ {
		next := i
		for _, length := range m.lengths[text[i:i+shortestRemembered]] {
			value := text[i:min(len(text), i+length)]
			inWord := isAlnum(at(text, i-1)) && !afterEscape(text, i) || isAlnum(at(text, i+len(value)))
			if name := m.names[value]; name != "" && (!inWord || looksLikePassword(value) || looksGenerated(value)) {
				f.add(name, i, i+len(value), false)
				next = max(next, i+len(value)-1)
			}
		}
		i = next
	}
}
