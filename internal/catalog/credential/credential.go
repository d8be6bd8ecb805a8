// Package credential is the part of the catalogue that says where programs take
// a secret: in which options, operands and input.
//
// The built-in entries are the lines of programs.txt. They stand apart from the
// programs' own files because redaction needs them for any word of any text,
// also where no command is judged. The manual's page on secrets describes the format.
package credential

import (
	_ "embed" // for the table
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

//go:embed programs.txt
var table string

// An Entry reads "PATTERN => SELECTORS": in the commands that fit the pattern, the selectors pick out secrets.
type Entry string

// AnyProgram names the entries that hold for every program.
const AnyProgram = "*"

// A row gives one program one entry.
type row struct {
	program string
	entry   Entry
}

// builtin has the table's rows, once one is asked for. Most calls ask
// about a few words, which would not repay building a map.
var builtin struct {
	sync.Once
	rows []row
}

// For returns a program's built-in entries.
func For(program string) (entries []Entry) {
	builtin.Do(func() {
		builtin.rows = make([]row, 0, 384)
		for line := range strings.Lines(table) {
			if names, entry, ok := strings.Cut(strings.TrimSpace(line), " "); ok && names != "#" {
				for name := range strings.SplitSeq(names, "|") {
					builtin.rows = append(builtin.rows, row{name, Entry(entry)})
				}
			}
		}
	})
	for _, r := range builtin.rows {
		if r.program == program {
			entries = append(entries, r.entry)
		}
	}
	return entries
}

// Check reports what is wrong with an entry's spelling.
func (e Entry) Check() error {
	_, selectors, ok := strings.Cut(string(e), "=>")
	if !ok || strings.TrimSpace(selectors) == "" {
		return errors.New(`it needs "=>" and then the places of the secrets, as in "login => -p"`)
	}
	for word := range strings.FieldsSeq(selectors) {
		if parseSelector(word).kind == invalid {
			return fmt.Errorf("%q is not an option, an operand such as $1, or stdin", word)
		}
	}
	return nil
}

// A Place is where a command has a secret.
type Place struct {
	Arg  int  // among the arguments after the program's name, or Stdin
	From int  // where the value starts in that argument
	Part Part // which part of the value is secret
}

// Stdin is the Arg of a secret that the program reads from its input.
const Stdin = -1

// A Part names the secret part of a value by the character that comes before it.
type Part byte

// The parts.
const (
	Whole     Part = 0
	AfterUser Part = ':' // user:password
	AfterName Part = '=' // name=value
	Comma     Part = ',' // user,password
	Samba     Part = '%' // user%password
	Oracle    Part = '/' // user/password@database
)

// Of returns where the part lies in a value.
func (p Part) Of(value string) (start, end int, ok bool) {
	if p == Whole {
		return 0, len(value), true
	}
	start, end = strings.IndexByte(value, byte(p))+1, len(value)
	if at := strings.LastIndexByte(value, '@'); p == Oracle && at >= 0 {
		end = at
	}
	isPath := p == Oracle && (start == 1 || strings.ContainsAny(strings.TrimPrefix(strings.ToLower(value[:start]), "userid="), "@.~="))
	return start, end, start > 0 && start < end && !isPath
}

// Places returns where the arguments, which follow the program's name, hold secrets.
func (e Entry) Places(args []string) (places []Place) {
	pattern, words, _ := strings.Cut(string(e), "=>")
	next, ok := fits(pattern, args)
	if !ok {
		return nil
	}
	var selectors []selector
	for word := range strings.FieldsSeq(words) {
		selectors = append(selectors, parseSelector(word))
	}
	operands := operandsFrom(next, args, selectors)
	if len(operands) > 0 && slices.ContainsFunc(selectors, func(s selector) bool { return s.kind == wrapper }) {
		args = args[:operands[0]]
	}
	for _, s := range selectors {
		places = append(places, s.places(args, operands)...)
	}
	return places
}

// fits reports whether args have the pattern's options, and its other words in
// order. Next is the argument after the last of those words.
func fits(pattern string, args []string) (next int, ok bool) {
	for word := range strings.FieldsSeq(pattern) {
		is := func(arg string) bool { return isOneOf(word, arg) }
		if word[0] == '-' {
			if !slices.ContainsFunc(args, is) {
				return 0, false
			}
			continue
		}
		i := slices.IndexFunc(args[next:], is)
		if i < 0 {
			return 0, false
		}
		next += i + 1
	}
	return next, true
}

func isOneOf(alternatives, arg string) bool {
	for word := range strings.SplitSeq(alternatives, "|") {
		if isShort(word) && isBundle(arg) {
			if strings.Contains(arg, word[1:]) {
				return true
			}
		} else if strings.EqualFold(word, arg) {
			return true
		}
	}
	return false
}

// operandsFrom returns the arguments from next on that are neither options nor their values.
func operandsFrom(next int, args []string, selectors []selector) (operands []int) {
	for i := next; i < len(args); i++ {
		takesNext := func(s selector) bool { return (s.kind == option || s.kind == other) && s.names(args[i]) }
		switch {
		case slices.ContainsFunc(selectors, takesNext):
			i++
		case !strings.HasPrefix(args[i], "-"):
			operands = append(operands, i)
		}
	}
	return operands
}
