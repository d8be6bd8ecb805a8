package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"agentgate/internal/sys/plaintext"
)

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isDotted(c byte) bool { return isWord(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

// at returns the byte at i, or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns where the run of a class that starts at i ends.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

func all(text string, class func(byte) bool) bool { return skip(text, 0, class) == len(text) }

func has(text string, class func(byte) bool) bool {
	return !all(text, func(c byte) bool { return !class(c) })
}

func oneOf(word, list string) bool { return plaintext.Among(word, list) }

// valueEnd returns the end of the plain value that starts at i, which
// holds nothing that separates, quotes or substitutes in
// any shell, and nothing that a person could not see.
func valueEnd(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !isAlnum(text[i]) && !strings.ContainsRune("!#%*+-./:=?@^_~", r) && (!unicode.IsLetter(r) || isInvisible(r)) {
			break
		}
		i += size
	}
	return i
}

// skipQuote steps over a quote at i, which may be escaped.
func skipQuote(text string, i int) int {
	if end := skip(text, i, func(c byte) bool { return c == '\\' }); isQuote(at(text, end)) {
		return end + 1
	}
	return i
}

// afterEscape reports whether i follows \n, %20 or the like, whose last
// character is not part of the word that comes next.
func afterEscape(text string, i int) bool {
	return at(text, i-2) == '\\' && strings.IndexByte("nrt", at(text, i-1)) >= 0 ||
		at(text, i-3) == '%' && isHex(at(text, i-2)) && isHex(at(text, i-1))
}
