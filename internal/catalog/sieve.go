package catalog

import (
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
)

// A Sieve holds a call's commands, to tell quickly which of a person's patterns can match none of them.
type Sieve struct {
	seen      map[span]bool
	arguments map[string]*strings.Builder // all that each program is given, in lower case
}

// A span is a command's words, which all its effects share.
type span struct {
	first *string
	count int
}

// NewSieve returns a sieve with no commands.
func NewSieve() Sieve { return Sieve{map[span]bool{}, map[string]*strings.Builder{}} }

// Add adds a command and those that start it.
func (s Sieve) Add(origin *effect.Origin) {
	for ; origin != nil; origin = origin.Via {
		args := origin.Args
		if len(args) == 0 || s.seen[span{&args[0], len(args)}] {
			continue
		}
		s.seen[span{&args[0], len(args)}] = true
		if s.arguments[args[0]] == nil {
			s.arguments[args[0]] = new(strings.Builder)
		}
		for _, arg := range args[1:] {
			s.arguments[args[0]].WriteString(" " + strings.ToLower(arg))
		}
	}
}

// MayMatch is false only if Matches would be false for every command.
func (s Sieve) MayMatch(pattern string) bool {
	program, rest, _ := strings.Cut(strings.TrimSpace(pattern), " ")
	if program = programName(program); !strings.Contains(program, "*") && !strings.Contains(program, "|") {
		arguments := s.arguments[program]
		return arguments != nil && hasFirstWords(arguments.String(), rest)
	}
	for name, arguments := range s.arguments {
		if entry.Like(program, name) && hasFirstWords(arguments.String(), rest) {
			return true
		}
	}
	return false
}

// hasFirstWords reports whether the arguments hold the plain words with which a pattern starts.
func hasFirstWords(arguments, pattern string) bool {
	for word := range strings.FieldsSeq(pattern) {
		if word[0] == '-' || strings.ContainsFunc(word, isNotPlain) {
			break
		}
		if !strings.Contains(arguments, word) {
			return false
		}
	}
	return true
}

func isNotPlain(r rune) bool {
	isLetter, isDigit := 'a' <= r && r <= 'z', '0' <= r && r <= '9'
	return !isLetter && !isDigit && r != '-' && r != '_'
}
