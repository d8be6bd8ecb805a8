package redact

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible spells out the characters in text that a person would not see, or
// that would change how the rest is shown: controls, bidi marks, zero-width
// characters, unusual spaces and bytes that are not UTF-8. They become <U+202E>
// or <0xFF>. Newlines and tabs are kept.
func Visible(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || isInvisible(r) {
			out.WriteString(text[copied:i])
			if copied = i + size; invalid {
				fmt.Fprintf(&out, "<0x%02X>", text[i])
			} else {
				fmt.Fprintf(&out, "<U+%04X>", r)
			}
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func isInvisible(r rune) bool {
	if r < 0x7F {
		return r < ' ' && r != '\n' && r != '\t'
	}
	const brailleBlank = 0x2800
	return !unicode.IsPrint(r) || r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
