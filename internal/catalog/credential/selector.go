package credential

import (
	"strconv"
	"strings"
)

// A selector is one word after an entry's "=>".
type selector struct {
	kind kind
	name string // of an option, or the start of an argument
	n    int    // of an operand, from 1
	part Part
}

type kind int

const (
	invalid  kind = iota
	option        // -p, --body or /P, with its value attached or next
	attached      // -p+, whose value can only be attached
	other         // !-h, an option whose value is neither a secret nor an operand
	operand       // $2
	onwards       // $2..
	last          // $last
	prefix        // ^pass: is the rest of any argument that starts so
	input         // stdin
	wrapper       // ... says that the first operand starts another command
)

func parseSelector(word string) (s selector) {
	switch {
	case word == "...":
		return selector{kind: wrapper}
	case len(word) < 2:
		return s
	case word[0] == '^':
		return selector{kind: prefix, name: word[1:]}
	case word[0] == '!':
		return selector{kind: other, name: word[1:]}
	}
	if end := word[len(word)-1]; strings.IndexByte(":=,%/", end) >= 0 {
		s.part, word = Part(end), word[:len(word)-1]
	}
	s.name = strings.TrimSuffix(word, "+")
	s.n, _ = strconv.Atoi(strings.Trim(word, "$."))
	switch {
	case word == "stdin":
		s.kind = input
	case word == "$last":
		s.kind = last
	case word[0] == '$' && s.n > 0 && strings.HasSuffix(word, ".."):
		s.kind = onwards
	case word[0] == '$' && s.n > 0:
		s.kind = operand
	case word[0] == '-' && s.name != word:
		s.kind = attached
	case word[0] == '-', word[0] == '/':
		s.kind = option
	}
	return s
}

func (s selector) places(args []string, operands []int) (places []Place) {
	var picked []int
	switch s.kind {
	case input:
		picked = []int{Stdin}
	case last:
		picked = operands[max(0, len(operands)-1):]
	case onwards:
		picked = operands[min(s.n-1, len(operands)):]
	case operand:
		picked = operands[min(s.n-1, len(operands)):min(s.n, len(operands))]
	case option, attached, prefix:
		for i, arg := range args {
			if from, ok := s.valueIn(arg); ok {
				places = append(places, Place{i, from, s.part})
			} else if s.kind == option && s.names(arg) && i+1 < len(args) && !looksLikeOption(args[i+1]) {
				picked = append(picked, i+1)
			}
		}
	case invalid, other, wrapper:
	}
	for _, i := range picked {
		places = append(places, Place{Arg: i, Part: s.part})
	}
	return places
}

// names reports whether arg is the option by itself. The last letter of a bundle
// counts only if the value has a form to confirm it, since -skip may be one option.
func (s selector) names(arg string) bool {
	if isShort(s.name) {
		return arg == s.name || s.part != Whole && isBundle(arg) && strings.HasSuffix(arg, s.name[1:])
	}
	return strings.EqualFold(arg, s.name)
}

// valueIn returns where the value starts if arg holds both the option and its value.
func (s selector) valueIn(arg string) (from int, ok bool) {
	from = len(s.name)
	switch {
	case len(arg) <= from:
		return 0, false
	case s.kind == prefix, s.kind == attached:
		return from, arg[:from] == s.name
	case !s.names(arg[:from]):
		return 0, false
	case arg[from] == '=', arg[from] == ':' && !isShort(s.name):
		return from + 1, true
	}
	return from, isShort(s.name) && !looksLikeOption(arg)
}

func isShort(name string) bool { return len(name) == 2 && name[0] == '-' }

func isBundle(arg string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return len(arg) > 1 && len(arg) < 8 && arg[0] == '-' && strings.Trim(arg[1:], letters) == ""
}

// looksLikeOption tells -port and --user=me from a password that starts with a dash or follows -p.
func looksLikeOption(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return strings.HasPrefix(arg, "--") || strings.HasPrefix(arg, "-") && (len(name) <= 2 || strings.Trim(name[2:], "abcdefghijklmnopqrstuvwxyz-") == "")
}
