package scan

import (
	"slices"
	"strings"

	"agentgate/redact"
)

// A Mask is a value that stands for a secret, such as [REDACTED] or sk-****1234.
type Mask struct {
	Name string // of its field or variable, if it has one
	Text string
}

const (
	maxMasks   = 100
	valueEnds  = " \t\r\n\"'`,;&\\"
	separators = " \t\"'\\=:>"
)

// Masks returns the masks in a text.
func Masks(text string) (masks []Mask) {
	lower := strings.Map(lowerASCII, strings.ToValidUTF8(text, "?"))
	if len(lower) != len(text) {
		text = lower
	}
	const marks = "redacted,masked,***,xxxx,•••,●●●,...,…,<hidden,[hidden,(hidden,<secret,[secret,<sensitive,(sensitive,[sensitive,[filtered,<removed,[removed,your_,your-,changeme,placeholder"
	for mark := range strings.SplitSeq(marks, ",") {
		for from, n := 0, 0; n < maxMasks; n++ {
			i := strings.Index(lower[from:], mark)
			if i < 0 {
				break
			}
			start := strings.LastIndexAny(text[:from+i], valueEnds+"=:>") + 1
			from += i + len(mark)
			from += len(valueAt(text, from))
			if mask := (Mask{nameBefore(text, start), text[start:min(from, start+40)]}); mask.Name != "" || isGates(mask.Text) || strings.Trim(text, valueEnds) == mask.Text {
				masks = append(masks, mask)
			}
		}
	}
	return masks
}

// gatesMark starts Gate's own mask, which says what it stands for and so needs no name.
const gatesMark = "[REDACTED:"

func isGates(mask string) bool { return strings.HasPrefix(mask, gatesMark) }

// losesToken reports whether old has a secret of some kind that added lacks.
func losesToken(old, added, kind string) bool {
	return slices.ContainsFunc(redact.Credentials(old), func(m redact.Match) bool {
		return m.Name == kind && !strings.Contains(added, old[m.Start:m.End])
	})
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func valueAt(text string, i int) string {
	if end := strings.IndexAny(text[i:], valueEnds); end >= 0 {
		return text[i : i+end]
	}
	return text[i:]
}

// nameBefore returns the word that leads to the value at start, on the same line.
func nameBefore(text string, start int) string {
	before := strings.TrimRight(text[:start], separators)
	if len(before) == start {
		return ""
	}
	return before[strings.LastIndexFunc(before, func(r rune) bool { return !isNamePart(r) })+1:]
}

func isNamePart(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= lowerASCII(r) && lowerASCII(r) <= 'z'
}

// Masked returns the first of the masks in added whose name has a secret in old that added lacks.
// With allSecret, any value in old counts as one.
func Masked(old, added string, masks []Mask, allSecret bool) (mask string, ok bool) {
	for _, m := range masks {
		if vendor, ok := strings.CutPrefix(m.Text, gatesMark); ok && losesToken(old, added, strings.TrimSuffix(vendor, "]")) {
			return m.Text, true
		}
		if m.Name == "" && !isGates(m.Text) { // the whole of an edit or of a file
			if allSecret && old != "" && len(Masks(old)) == 0 || len(redact.Credentials(old)) > 0 {
				return m.Text, true
			}
			continue
		}
		for line := range strings.Lines(old) {
			if value := secretOf(m.Name, line, allSecret); value != "" && !strings.Contains(added, value) {
				return m.Text, true
			}
		}
	}
	return "", false
}

// secretOf returns the real value that a line gives to name, if that is a secret.
func secretOf(name, line string, allSecret bool) string {
	if name == "" || !strings.Contains(line, name) {
		return ""
	}
	isReal := func(value string) bool {
		return len(value) >= 4 && strings.IndexByte("${<", value[0]) < 0 && len(Masks("name="+value)) == 0
	}
	for _, m := range redact.Find(line) {
		if value := line[m.Start:m.End]; nameBefore(line, m.Start) == name && isReal(value) {
			return value
		}
	}
	_, rest, _ := strings.Cut(line, name)
	start := len(line) - len(strings.TrimLeft(rest, separators))
	value := valueAt(line, start)
	if nameBefore(line, start) == name && isReal(value) && (allSecret || len(redact.Find(value)) > 0) {
		return value
	}
	return ""
}
