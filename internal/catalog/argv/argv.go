// Package argv splits a program's arguments into options and operands.
package argv

import (
	"cmp"
	"strings"
)

// A Style is how a program spells its options.
type Style string

// The styles.
const (
	GNU     Style = ""        // -abc is three options; --name=value
	Long    Style = "long"    // -name and --name are the same option, as in Go programs
	Windows Style = "windows" // /name:value or -name, in any letter case
)

// A Syntax describes a program's options. Lists are separated by spaces.
type Syntax struct {
	Style    Style
	Values   string // options that take a value
	Optional string // short options whose value can only be attached, as in -pSECRET
	InOrder  bool   // options end at the first operand
	Abbrev   bool   // a long option may be cut short
}

// An Option is an option as it was given.
type Option struct {
	Name, Value string
	HasValue    bool
	At          int // index among the arguments
}

// An Operand is an argument that is not an option or its value.
type Operand struct {
	Text string
	At   int
	// Doubtful marks one that follows an option not known to take a value.
	Doubtful bool
}

// Args are parsed arguments.
type Args struct {
	Raw      []string
	Options  []Option
	Operands []Operand
	Dashes   int // index of "--", or -1
	syntax   Syntax
	strict   bool // see Strictly
}

// Parse splits args, which do not include the program's name.
func (s Syntax) Parse(args []string) Args {
	a := Args{Raw: args, Dashes: -1, syntax: s}
	afterFlag := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		ended := a.Dashes >= 0 || s.InOrder && len(a.Operands) > 0
		switch {
		case !ended && arg == "--":
			a.Dashes, afterFlag = i, false
		case ended || !s.isOption(arg):
			a.Operands, afterFlag = append(a.Operands, Operand{arg, i, afterFlag}), false
		default:
			a.Options = s.split(a.Options, arg, i)
			last := &a.Options[len(a.Options)-1]
			if !last.HasValue && i+1 < len(args) && s.listed(s.Values, last.Name) {
				i++
				last.Value, last.HasValue = args[i], true
			}
			afterFlag = !last.HasValue
		}
	}
	return a
}

func (s Syntax) isOption(arg string) bool {
	return len(arg) > 1 && (arg[0] == '-' || s.Style == Windows && arg[0] == '/' && !strings.Contains(strings.Split(arg[1:], ":")[0], "/"))
}

// split appends the one option, or the bundle, in arg.
func (s Syntax) split(options []Option, arg string, at int) []Option {
	if s.Style != GNU || strings.HasPrefix(arg, "--") {
		if i := strings.IndexAny(arg, s.separators()); i > 0 {
			return append(options, Option{arg[:i], arg[i+1:], true, at})
		}
		return append(options, Option{Name: arg, At: at})
	}
	for i, letter := range arg[1:] {
		name, rest := "-"+string(letter), arg[min(len(arg), 1+i+len(string(letter))):]
		if rest != "" && (rest[0] == '=' || s.listed(s.Values, name) || s.listed(s.Optional, name)) {
			return append(options, Option{name, cmp.Or(strings.TrimPrefix(rest, "="), rest), true, at}) // -d= is the value "="
		}
		options = append(options, Option{Name: name, At: at})
	}
	return options
}

func (s Syntax) separators() string {
	if s.Style == Windows {
		return ":="
	}
	return "="
}

func (s Syntax) listed(names, given string) bool {
	for name := range strings.FieldsSeq(names) {
		if s.same(name, given) {
			return true
		}
	}
	return false
}

func (s Syntax) same(name, given string) bool {
	switch s.Style {
	case Long:
		return strings.TrimLeft(name, "-") == strings.TrimLeft(given, "-")
	case Windows:
		return strings.EqualFold(strings.TrimLeft(name, "-/"), strings.TrimLeft(given, "-/"))
	}
	return name == given || s.Abbrev && len(given) > len("--x") && strings.HasPrefix(name, given)
}

// Find returns the uses of any of the named options, in order.
func (a Args) Find(names string) []Option {
	var found []Option
	for _, option := range a.Options {
		if a.syntax.listed(names, option.Name) {
			found = append(found, option)
		}
	}
	return found
}

// Values returns every value given to the named options.
func (a Args) Values(names string) []string {
	var values []string
	for _, option := range a.Find(names) {
		if option.HasValue {
			values = append(values, option.Value)
		}
	}
	return values
}

// Value returns the last value given to the named options, or "".
func (a Args) Value(names string) string {
	if values := a.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Words returns the operands' text.
func (a Args) Words() []string {
	words := make([]string, len(a.Operands))
	for i, operand := range a.Operands {
		words[i] = operand.Text
	}
	return words
}

// Word returns the text of operand n, counted from 0, or "".
func (a Args) Word(n int) string {
	if n < 0 || n >= len(a.Operands) {
		return ""
	}
	return a.Operands[n].Text
}

// From returns the arguments as they were given, from operand n on.
func (a Args) From(n int) []string {
	if n >= len(a.Operands) {
		return nil
	}
	return a.Raw[a.Operands[n].At:]
}

// AfterDashes returns the arguments that follow "--".
func (a Args) AfterDashes() []string {
	if a.Dashes < 0 {
		return nil
	}
	return a.Raw[a.Dashes+1:]
}

// Before returns the arguments that come before the last n, parsed again.
func (a Args) Before(n int) Args { return a.syntax.Parse(a.Raw[:len(a.Raw)-n]) }

// Style returns how the program spells its options.
func (a Args) Style() Style { return a.syntax.Style }
