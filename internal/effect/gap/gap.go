// Package gap marks the parts of a text that cannot be known without running
// something: a variable from outside, a download, the content of a key file.
//
// A gap is a run of unassigned characters that holds its kind and a label. It
// is ordinary text, so it survives joining, piping, variables and a second
// parse by eval, and whoever receives the text can tell where it came from.
//
// Every character of a gap begins with one byte that no real UTF-8 text has.
// Text from outside goes through Inert, which takes that byte out, so no input
// can be a gap or be pieced together into one.
package gap

import (
	"strings"
	"unicode/utf8"
)

// A Kind says where the missing text comes from.
type Kind rune

// The kinds of gap.
const (
	Unknown  Kind = first + iota // a variable or a program's output
	Download                     // bytes from the network
	Decoded                      // unknown bytes after base64 or the like
	Secret                       // a key, token or password
	Excess                       // text that is there to see, but lies past one of Gate's bounds
)

const (
	first     = 0x80000       // start of plane 8; Unicode assigns nothing in planes 4 to 13
	labelBase = first + 0x100 // a label's bytes are shifted here
	last      = labelBase + 0xFF
	lead      = "\xf2" // how every character of planes 8 to 11 begins in UTF-8
	inertLead = "\xf1" // the same for planes 4 to 7
	maxLabel  = 200
)

// New returns a gap. The label is what a person is shown in its place.
func New(kind Kind, label string) string {
	label = Show(label)
	if len(label) > maxLabel {
		label = strings.ToValidUTF8(label[:maxLabel], "") + "…"
	}
	text := make([]byte, 0, utf8.UTFMax*(len(label)+1))
	text = utf8.AppendRune(text, rune(kind))
	for i := range len(label) {
		text = utf8.AppendRune(text, labelBase+rune(label[i]))
	}
	return string(text)
}

// Inert returns text from outside in a form that holds no part of a gap. It
// keeps the length, and changes no character that Unicode has assigned.
func Inert(text string) string { return strings.ReplaceAll(text, lead, inertLead) }

// Unescape returns what decode makes of texts. The gaps that they hold stay,
// and the escapes that they hold make none.
func Unescape(decode func(texts []string) string, texts ...string) string {
	decoded := decode(texts)
	if !strings.Contains(decoded, lead) {
		return decoded
	}
	inert := make([]string, len(texts))
	for i, text := range texts {
		inert[i] = Inert(text)
	}
	// With the gaps out of the way, whatever still looks like one came from an escape.
	probe, kept := decode(inert), []byte(decoded)
	if len(probe) != len(kept) {
		return Derive("…", texts...)
	}
	for i := range kept {
		if probe[i] == lead[0] {
			kept[i] = inertLead[0]
		}
	}
	return string(kept)
}

// Is reports whether r is part of a gap.
func Is(r rune) bool { return first <= r && r <= last }

// Index returns the offset of the first gap in text, or -1.
func Index(text string) int {
	if !strings.Contains(text, lead) {
		return -1
	}
	return strings.IndexFunc(text, Is)
}

// In reports whether text holds a gap.
func In(text string) bool { return Index(text) >= 0 }

// Find returns the label of the first gap of a kind.
func Find(text string, kind Kind) (label string, ok bool) {
	_, rest, ok := strings.Cut(text, string(rune(kind)))
	if !ok {
		return "", false
	}
	if end := strings.IndexFunc(rest, func(r rune) bool { return r < labelBase || r > last }); end >= 0 {
		rest = rest[:end]
	}
	return Show(rest), true
}

// Tainted reports whether text holds a gap whose source matters: any but Unknown.
func Tainted(text string) bool {
	return In(text) && strings.ContainsFunc(text, func(r rune) bool { return rune(Unknown) < r && r <= rune(Excess) })
}

// Derive returns a gap for text computed from inputs in a way that is not
// followed. It keeps every kind but Unknown that one of them holds.
func Derive(label string, inputs ...string) string {
	var carried strings.Builder
	for _, kind := range []Kind{Secret, Download, Decoded, Excess} {
		for _, input := range inputs {
			if source, ok := Find(input, kind); ok {
				carried.WriteString(New(kind, source))
				break
			}
		}
	}
	if carried.String() == "" {
		return New(Unknown, label)
	}
	return carried.String()
}

// Rest returns a gap for inputs that are left out because there are too many.
func Rest(label string, inputs ...string) string {
	return Derive(label, append([]string{New(Excess, label)}, inputs...)...)
}

// Replace returns text with each run of gaps replaced by with.
func Replace(text, with string) string {
	var out strings.Builder
	for start := Index(text); start >= 0; start = Index(text) {
		out.WriteString(text[:start] + with)
		text = strings.TrimLeftFunc(text[start:], Is)
	}
	return out.String() + text
}

// Show returns text with each gap replaced by its label.
func Show(text string) string {
	if !In(text) {
		return text
	}
	var shown []byte
	for _, r := range text {
		switch {
		case !Is(r):
			shown = utf8.AppendRune(shown, r)
		case r >= labelBase:
			shown = append(shown, byte(r-labelBase))
		}
	}
	return strings.ToValidUTF8(string(shown), "")
}
