package policy

import (
	"slices"
	"strings"
)

// Pushary's limits on a glob.
const (
	maxStars   = 8
	maxGlobbed = 4096
)

// matches reports whether a command is the pattern, starts with the text before
// a final ":*", or fits it as a glob. This is how Pushary reads every pattern.
func matches(pattern, command string) bool {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		return strings.HasPrefix(command, prefix)
	}
	if !strings.Contains(pattern, "*") {
		return pattern == command
	}
	return strings.Count(pattern, "*") <= maxStars && len(command) <= maxGlobbed && glob(pattern, command)
}

// overreaches reports whether a command that matches goes past what the pattern's writer can have meant to approve.
func overreaches(pattern, command string) bool {
	return splitsWord(pattern, command) || climbs(pattern, command) || spills(pattern, command)
}

// splitsWord reports whether a prefix ends inside one of the command's words, as "rm -r build:*" does in "rm -r builds".
func splitsWord(pattern, command string) bool {
	prefix, isPrefix := strings.CutSuffix(pattern, ":*")
	rest := strings.TrimPrefix(command, prefix)
	return isPrefix && prefix != "" && rest != "" && rest[0] != ' ' && endsInWord(prefix)
}

func endsInWord(text string) bool { return !strings.ContainsAny(text[len(text)-1:], " /:=-_.@") }

// climbs reports whether the command steps out of a folder that the pattern names.
func climbs(pattern, command string) bool {
	steps := func(text string) int { return strings.Count(text+" ", "/../") + strings.Count(text+" ", "/.. ") }
	return strings.Contains(pattern, "/") && steps(command) > steps(pattern)
}

// spills reports whether a glob over a folder would take in further arguments, as "rm -r build/*" does "rm -r build/a src".
func spills(pattern, command string) bool {
	words := strings.Fields(pattern)
	overFolder := func(word string) bool { return strings.Contains(word, "/") && strings.Contains(word, "*") }
	return !strings.HasSuffix(pattern, ":*") && slices.ContainsFunc(words, overFolder) && len(strings.Fields(command)) > len(words)
}

// glob matches in time proportional to pattern times text. "*" stops at a slash and "**" does not.
func glob(pattern, text string) bool {
	fits := make([]bool, len(text)+1) // fits[i]: the pattern so far fits text[:i]
	fits[0] = true
	for p := range len(pattern) {
		if pattern[p] != '*' {
			for i := len(text); i > 0; i-- {
				fits[i] = fits[i-1] && text[i-1] == pattern[p]
			}
			fits[0] = false
			continue
		}
		deep := strings.HasPrefix(pattern[p:], "**")
		for i := range len(text) {
			fits[i+1] = fits[i+1] || fits[i] && (deep || text[i] != '/')
		}
	}
	return fits[len(text)]
}
