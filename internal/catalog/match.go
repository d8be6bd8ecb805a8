package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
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
		args := a.syntax(origin.Args[0]).Parse(origin.Args[1:])
		for i := range args.Operands {
			args.Operands[i].Doubtful = args.Operands[i].Doubtful && !sure
		}
		if entry.Any([]string{rest}, args) {
			return true
		}
	}
	return false
}

// Pattern returns the narrowest pattern that fits a command.
func (a *Analysis) Pattern(origin effect.Origin) string {
	if len(origin.Args) == 0 {
		return ""
	}
	words := []string{origin.Args[0]}
	if origin.Local {
		words[0] = "./" + words[0]
	}
	operands := a.syntax(origin.Args[0]).Parse(origin.Args[1:]).Words()
	if end := slices.IndexFunc(operands, func(word string) bool { return !isPlainWord(word) }); end >= 0 {
		return strings.Join(append(words, operands[:end]...), " ")
	}
	return strings.Join(append(words, operands...), " ") + " $"
}

func isPlainWord(word string) bool {
	return word != "" && word[0] != '-' && word != "..." && !strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("*|$", r) })
}

func (a *Analysis) syntax(program string) argv.Syntax {
	if program == "git" {
		return argv.Syntax{Values: "-C -c --git-dir --work-tree"}
	}
	if e, _, _ := a.library.entryFor(program); e != nil {
		return e.Syntax()
	}
	return argv.Syntax{}
}
