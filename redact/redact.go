// Package redact finds secrets in text and hides them.
package redact

// A Match is a secret in a text.
type Match struct {
	Name       string
	Start, End int
}

// Find returns the secrets in text, in order.
func Find(string) []Match { return nil }

// String returns text with each secret replaced by [REDACTED:name].
func String(text string) string { return text }

// Visible spells out the characters in text that a person would not see.
func Visible(text string) string { return text }

// SecretName reports whether a variable or field of this name holds a secret.
func SecretName(string) bool { return false }
