package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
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
	if name == "" || !plain(strings.Map(asEmoji(), name), maxName) || !utf8.ValidString(name) {
		return "", invalid("a name must be 1 to %d printable characters", maxName)
	}
	return name, nil
}

// asEmoji returns a mapping that makes printable what belongs to an emoji: the
// joiners and tags that follow one, and emoji newer than Go's tables. Anywhere
// else a joiner or a tag would only hide something.
func asEmoji() func(rune) rune {
	inEmoji := false
	return func(r rune) rune {
		const joiner, variation = 0x200d, 0xfe0f
		tag := 0xe0020 <= r && r <= 0xe007f
		pictograph := 0x1f000 <= r && r <= 0x1faff
		continues := r == joiner || r == variation || tag
		if !continues {
			inEmoji = pictograph || unicode.In(r, unicode.So, unicode.Sm)
		}
		if inEmoji {
			return '*'
		}
		return r
	}
}

// freeName numbers a name that is taken, so that two browsers of one kind can be told apart.
func freeName(name string, taken []string) string {
	free, runes := name, []rune(name)
	for n := 2; slices.ContainsFunc(taken, func(name string) bool { return strings.EqualFold(name, free) }); n++ {
		number := fmt.Sprintf(" (%d)", n)
		free = string(runes[:min(len(runes), maxName-len(number))]) + number
	}
	return free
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
