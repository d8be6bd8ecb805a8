// Package plaintext turns a file's bytes into text and a count into words, and finds a word in a list.
package plaintext

import (
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of a file or stream. A byte-order mark picks UTF-8 or
// UTF-16 and is dropped. Other bytes stay as they are, as they do for a shell.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read, and never fails
	return string(text)
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
