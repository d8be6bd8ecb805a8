package entry

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
)

// Omits reports whether the program has subcommands, and the entry says nothing of the one that is given.
// A rule's exception is something said, and so is a rule for some uses of the same verb.
func (e *Entry) Omits(args argv.Args) bool {
	hasSubcommands := false
	for _, rule := range e.Rules {
		judgesAll := len(rule.Patterns) == 0 && rule.Level != ""
		namesIt := slices.ContainsFunc(rule.Patterns, func(pattern string) bool {
			first, rest, _ := strings.Cut(pattern, " ")
			return first != "*" && Like(first, args.Word(0)) && Like("delete|erase|remove|rm|reset|clear|clean", args.Word(0)) && rest != ""
		})
		if judgesAll || namesIt || Any(rule.Patterns, args) {
			return false
		}
		hasSubcommands = hasSubcommands || slices.ContainsFunc(rule.Patterns, func(pattern string) bool {
			return pattern != "" && pattern != "*" && !strings.ContainsAny(pattern[:1], "-$/")
		})
	}
	return hasSubcommands
}

// Abbreviated returns the risky subcommand that a word is the beginning of, or "".
func (e *Entry) Abbreviated(word string) string {
	found := ""
	isWhole := func(patterns []string, risky bool) bool {
		for _, pattern := range patterns {
			first, _, _ := strings.Cut(pattern, " ")
			for name := range strings.SplitSeq(first, "|") {
				if name == word {
					return true
				}
				if risky && abbreviates(word, name) {
					found = name
				}
			}
		}
		return false
	}
	if isWhole(e.Looks, false) || slices.ContainsFunc(e.Rules, func(rule Rule) bool { return isWhole(rule.Patterns, rule.Level == "risky") }) {
		return ""
	}
	return found
}

// abbreviates reports whether each part of a word begins that part of a name, as in mi:fr for migrate:fresh.
func abbreviates(word, name string) bool {
	return len(word) > 1 && strings.HasPrefix(name, word[:1]) && slices.EqualFunc(strings.Split(name, ":"), strings.Split(word, ":"), strings.HasPrefix)
}
