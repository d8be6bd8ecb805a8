package entry

import (
	"slices"
	"strings"
	"unicode"

	"agentgate/internal/catalog/argv"
)

// This file reads a pattern that a person wrote. It may look like the command
// itself: a value after its option, short options in a bundle, and quotes.

// Exactly ends a pattern that leaves room for no further operand and no further option.
const Exactly = "$$"

// special holds the characters that mean something in a pattern, unless they are in quotes.
const special = "*|$&;>"

// hide swaps a special character or a space for a control character that means nothing in a pattern.
func hide(r rune) rune {
	if i := strings.IndexRune(special, r); i >= 0 {
		return rune(2 + i)
	}
	if unicode.IsSpace(r) {
		return 1
	}
	return r
}

// Words splits a person's pattern. What stands in quotes is taken as it is.
func Words(pattern string) []string {
	var plain strings.Builder
	for {
		i := strings.IndexAny(pattern, `'"`)
		if i < 0 {
			return strings.Fields(plain.String() + pattern)
		}
		plain.WriteString(pattern[:i])
		quoted, rest, closed := strings.Cut(pattern[i+1:], pattern[i:i+1])
		if !closed { // an apostrophe
			quoted, rest = pattern[i:i+1], pattern[i+1:]
		}
		plain.WriteString(strings.Map(hide, quoted))
		pattern = rest
	}
}

// Quote spells text so that a pattern takes it as it is.
func Quote(text string) string {
	if strings.Map(hide, text) == text && !strings.ContainsAny(text, `'"`) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// Fits reports whether the words of a person's pattern fit a program's
// arguments. With sure, nothing is guessed in the pattern's favour.
func Fits(words []string, syntax argv.Syntax, arguments []string, sure bool) bool {
	hidden := make([]string, len(arguments))
	for i, argument := range arguments {
		hidden[i] = strings.Map(hide, argument)
	}
	if fitsAs(words, syntax, hidden, sure) {
		return true
	}
	// The entry may not list an option that the person gave a value.
	for i, word := range words {
		names, _, valued := strings.Cut(word, "=")
		mayBeValued := valued || !sure && i+1 < len(words) && isValue(words[i+1])
		if wider := syntax; isOption(word) && mayBeValued {
			if wider.Values += " " + strings.ReplaceAll(names, "|", " "); fitsAs(words, wider, hidden, sure) {
				return true
			}
		}
	}
	return false
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

func fitsAs(words []string, syntax argv.Syntax, arguments []string, sure bool) bool {
	args := syntax.Parse(arguments)
	for i := range args.Operands {
		args.Operands[i].Doubtful = args.Operands[i].Doubtful && !sure
	}
	options, operands := splitWritten(words, syntax)
	var named []string
	for _, option := range options {
		names, value, valued := strings.Cut(option, "=")
		if valued && !sure {
			option = withOtherSpellings(names, syntax) + "=" + value
		}
		named = append(named, strings.ReplaceAll(names, "|", " "))
		// Of an option that is given twice the last may count, so each value has to be named.
		hasOtherValue := sure && valued && !allNamed(args.Values(named[len(named)-1]), options, names+"=")
		if hasOtherValue || !hasOption(option, args) {
			return false
		}
	}
	if last := len(operands) - 1; last >= 0 && operands[last] == Exactly {
		if operands[last] = "$"; len(args.Find(strings.Join(named, " "))) < len(args.Options) {
			return false
		}
	}
	_, ok := matchOperands(operands, args, 0)
	return ok
}

// allNamed reports whether each value fits one of the options that start with prefix.
func allNamed(values, options []string, prefix string) bool {
	return !slices.ContainsFunc(values, func(value string) bool {
		return !slices.ContainsFunc(options, func(option string) bool {
			wanted, ok := strings.CutPrefix(option, prefix)
			return ok && Like(strings.ToLower(wanted), strings.ToLower(value))
		})
	})
}

// splitWritten returns a pattern's options, each as NAMES or NAMES=VALUE, and its other words.
func splitWritten(words []string, syntax argv.Syntax) (options, operands []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "--" {
			return options, append(operands, words[i+1:]...)
		}
		names, _, _ := strings.Cut(word, "=")
		first, others, _ := strings.Cut(names, "|")
		parsed := syntax.Parse([]string{first + word[len(names):], "next"})
		if len(parsed.Options) == 0 {
			operands = append(operands, word)
			continue
		}
		for _, option := range parsed.Options {
			spelt := strings.TrimSuffix(option.Name+"|"+others, "|")
			takesNext := len(parsed.Operands) == 0 && option.HasValue
			switch {
			case takesNext && i+1 < len(words) && isValue(words[i+1]):
				i++
				spelt += "=" + words[i]
			case option.HasValue && !takesNext:
				spelt += "=" + option.Value
			}
			options = append(options, spelt)
		}
	}
	return options, operands
}

func isValue(word string) bool {
	return !isOption(word) && word != "$" && word != Exactly && word != "..."
}

// withOtherSpellings adds --host to -h, and -h to --host, where the program has both.
func withOtherSpellings(names string, syntax argv.Syntax) string {
	first, _, _ := strings.Cut(names, "|")
	for other := range strings.FieldsSeq(syntax.Values) {
		if isShortFor(first, other) || isShortFor(other, first) {
			names += "|" + other
		}
	}
	return names
}

func isShortFor(short, long string) bool {
	return len(short) == len("-h") && strings.HasPrefix(long, "-"+strings.ToLower(short))
}
