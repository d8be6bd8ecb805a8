package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/redact"
)

// Matches reports whether a person's pattern, which is a program's name and then
// a pattern as in an entry, fits a command or one that starts it. With sure,
// nothing is guessed in the pattern's favour.
func (a *Analysis) Matches(pattern string, origin *effect.Origin, sure bool) bool {
	program, rest, _ := strings.Cut(strings.TrimSpace(pattern), " ")
	for ; origin != nil; origin = origin.Via {
		if len(origin.Args) == 0 || !entry.Like(programName(program), origin.Args[0]) || sure && origin.Local != strings.Contains(program, "/") {
			continue
		}
		if entry.Fits(entry.Words(rest), a.syntax(origin.Args[0]), origin.Args[1:], sure) {
			return true
		}
	}
	return false
}

// Pattern returns the narrowest pattern that fits a command: every operand and
// option, and no others. A star stands for a secret, and for what cannot be worked out.
func (a *Analysis) Pattern(origin effect.Origin) string {
	if len(origin.Args) == 0 {
		return ""
	}
	words := []string{origin.Args[0]}
	if origin.Local {
		words[0] = "./" + words[0]
	}
	redacted := redact.String(strings.Join(origin.Args, " "))
	for _, arg := range origin.Args[1:] {
		words = append(words, patternWord(arg, redacted))
	}
	for _, option := range a.syntax(origin.Args[0]).Parse(origin.Args[1:]).Options {
		switch word := &words[1+option.At]; {
		case !option.HasValue:
		case *word == "*": // the option's name is no secret
			*word = option.Name + "=*"
		case *word == option.Name && strings.HasPrefix(option.Value, "-"): // or its value would read as another option
			*word, words[2+option.At] = *word+"="+words[2+option.At], ""
		}
	}
	return strings.Join(append(slices.DeleteFunc(words, func(word string) bool { return word == "" }), entry.Exactly), " ")
}

// patternWord spells one argument of a command, given the whole command without its secrets.
func patternWord(arg, redacted string) string {
	if arg == "" || !strings.Contains(redacted, arg) {
		return "*"
	}
	known := strings.Split(gap.Replace(arg, "\x00"), "\x00")
	for i := range known {
		known[i] = entry.Quote(known[i])
	}
	return strings.Join(known, "*")
}

func (a *Analysis) syntax(program string) argv.Syntax {
	if program == "git" {
		return argv.Syntax{Values: "-C -c --git-dir --work-tree"}
	}
	if program == "find" {
		return argv.Syntax{Style: argv.Long}
	}
	if e, _, _ := a.library.entryFor(program); e != nil {
		return e.Syntax()
	}
	return argv.Syntax{}
}
