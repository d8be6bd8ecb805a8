package entry

import (
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect/gap"
)

// A pattern is words separated by spaces. Each may have alternatives (a|b) and
// stars. A word that starts with a dash needs that option, anywhere; the others
// match the operands from the first on, "..." skips any number of them, "?" is
// one that another command prints, and "$" is the end.

// A Match is a rule that applies, with the arguments that it picks from.
type Match struct {
	*Rule
	args argv.Args
	next int // the first operand after those that the pattern matched
}

// Match tries the rule's patterns. For a rule that runs another command, only
// the arguments before that command are the program's own.
func (r *Rule) Match(args argv.Args) (Match, bool) {
	patterns := r.Patterns
	if len(patterns) == 0 {
		patterns = []string{""}
	}
	for _, pattern := range patterns {
		next, ok := matches(pattern, args)
		if !ok {
			continue
		}
		m := Match{r, args, next}
		if _, still := matches(pattern, m.Own()); (still || r.Runs == "$0") && !m.excepted() {
			return m, true
		}
	}
	return Match{}, false
}

// excepted tries the rule's exceptions. They see the first word of the command that it
// would run, which tells sudo -s rm from sudo -s, and dotenv list from dotenv make.
func (m Match) excepted() bool {
	if len(m.Unless) == 0 {
		return false
	}
	args := m.args
	if inner := m.Inner(); len(inner) > 1 {
		args = args.Before(len(inner) - 1)
	}
	return Any(m.Unless, args.Strictly())
}

// Any reports whether one of the patterns matches.
func Any(patterns []string, args argv.Args) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		_, ok := matches(pattern, args)
		return ok
	})
}

func matches(pattern string, args argv.Args) (next int, ok bool) {
	var words []string
	for word := range strings.FieldsSeq(pattern) {
		if len(word) < 2 || word[0] != '-' {
			words = append(words, word)
		} else if !hasOption(word, args) {
			return 0, false
		}
	}
	return matchOperands(words, args, 0)
}

// hasOption matches "-a|--all", "--set*" and "-o|--output=json|yaml".
func hasOption(word string, args argv.Args) bool {
	names, values, valued := strings.Cut(word, "=")
	if strings.Contains(names, "*") {
		return slices.ContainsFunc(args.Options, func(option argv.Option) bool {
			name := strings.ToLower(option.Name)
			if args.Style() == argv.Long {
				name = "--" + strings.TrimLeft(name, "-")
			}
			return Like(names, name)
		})
	}
	names = strings.ReplaceAll(names, "|", " ")
	if !valued {
		return args.Has(names)
	}
	return slices.ContainsFunc(args.Values(names), func(value string) bool {
		return Like(strings.ToLower(values), strings.ToLower(value))
	})
}

func matchOperands(words []string, args argv.Args, at int) (next int, ok bool) {
	if len(words) == 0 {
		return at, true
	}
	if words[0] == "$" { // no more operands
		return at, at == len(args.Operands)
	}
	skipping := words[0] == "..."
	if skipping {
		if words = words[1:]; len(words) == 0 {
			return at, true
		}
	}
	for ; at < len(args.Operands); at++ {
		word, operand := words[0], args.Operands[at]
		if args.Style() == argv.Windows {
			word, operand.Text = strings.ToLower(word), strings.ToLower(operand.Text)
		}
		if Like(word, operand.Text) || word == "?" && isPrinted(operand.Text) {
			if next, ok := matchOperands(words[1:], args, at+1); ok || skipping && slices.Contains(words, "...") {
				return next, ok
			}
		}
		// It may be the value of an option that the entry does not list.
		if !skipping && !operand.Doubtful {
			break
		}
	}
	return 0, false
}

func isPrinted(text string) bool {
	source, _ := gap.Find(text, gap.Unknown)
	return strings.HasPrefix(source, "$(")
}

// Like reports whether text matches one of the alternatives in word.
func Like(word, text string) bool {
	if !strings.Contains(word, text) && !strings.Contains(word, "*") { // as for most calls, and quicker to find out
		return false
	}
	for alternative := range strings.SplitSeq(word, "|") {
		if starMatch(alternative, text) {
			return true
		}
	}
	return false
}

func starMatch(pattern, text string) bool {
	part, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, part)
	for ok && starred {
		if part, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return ok && text == ""
}

// Inner returns the arguments that make up the command which the rule runs.
func (m Match) Inner() []string {
	for selector := range strings.FieldsSeq(m.Runs + " " + m.Joins) {
		if selector == "--" {
			if m.args.Dashes >= 0 {
				return m.args.AfterDashes()
			}
			continue
		}
		if selector[0] == '-' {
			if found := m.args.Find(selector); len(found) > 0 {
				return m.args.Raw[found[0].At+1:]
			}
			continue
		}
		n, _ := strconv.Atoi(strings.Trim(selector, "$."))
		return m.args.From(max(m.next+n-1, 0)) // "$0" is the last word of the pattern
	}
	return nil
}

// Own returns the arguments without the command that the rule runs.
func (m Match) Own() argv.Args {
	if inner := m.Inner(); len(inner) > 0 {
		return m.args.Before(len(inner))
	}
	return m.args
}

// Pick returns what the selectors name: an option's values, "$2" or "$2.."
// among the operands after the pattern, "$last", or "$..last" for all before
// it. Any other word stands for itself.
func (m Match) Pick(selectors string) []string {
	if selectors == "" {
		return nil
	}
	own := m.Own()
	rest := own.Words()[min(m.next, len(own.Operands)):]
	var picked []string
	for selector := range strings.FieldsSeq(selectors) {
		n, err := strconv.Atoi(strings.Trim(selector, "$."))
		switch {
		case selector[0] == '-':
			picked = append(picked, own.Values(selector)...)
		case selector[0] != '$':
			picked = append(picked, selector)
		case len(rest) == 0 || n > len(rest):
		case selector == "$last":
			picked = append(picked, rest[len(rest)-1])
		case selector == "$..last":
			picked = append(picked, rest[:len(rest)-1]...)
		case err != nil || n < 1:
		case strings.HasSuffix(selector, ".."):
			picked = append(picked, rest[n-1:]...)
		default:
			picked = append(picked, rest[n-1])
		}
	}
	return picked
}

// HidesSubcommand reports whether a gap stands where a risky subcommand could.
func (e *Entry) HidesSubcommand(args argv.Args) bool {
	word := args.Word(0)
	if word == "" || args.Operands[0].Doubtful || gap.Replace(word, "") != "" {
		return false
	}
	return slices.ContainsFunc(e.Rules, func(rule Rule) bool {
		return rule.Level == "risky" && slices.ContainsFunc(rule.Patterns, func(pattern string) bool {
			return pattern != "" && !strings.ContainsAny(pattern[:1], "-*.$")
		})
	})
}
