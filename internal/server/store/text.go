package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxName    = 60
	maxSession = 200
)

// randomHex returns n random bytes, spelt in hex.
func randomHex(n int) string {
	b := make([]byte, n)
	_, _ = rand.Read(b) // never fails
	return hex.EncodeToString(b)
}

// hash is how credentials are stored. They are long and random, so a slow hash would add nothing.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// plain reports whether text is at most limit printable characters. Only such
// text reaches a TEXT column: PostgreSQL fails on a NUL or on bad UTF-8.
func plain(text string, limit int) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= limit &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) })
}

func cleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || !plain(name, maxName) {
		return "", invalid("a name must be 1 to %d printable characters", maxName)
	}
	return name, nil
}

func checkSession(session string) error {
	if !plain(session, maxSession) {
		return invalid("a session id must be at most %d printable characters", maxSession)
	}
	return nil
}

// lookup returns id if it could be one, and otherwise an id that nothing has.
func lookup(id string) string {
	if !plain(id, maxName) {
		return "-"
	}
	return id
}
