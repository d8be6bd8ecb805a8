// Package zsh expands words as zsh does, for package posix.
//
// The shell library parses zsh but expands only bash. So this package puts the
// values of parameters and substitutions in place, respells zsh's patterns, and
// leaves to the library what both shells do alike: quotes, braces and tildes.
// Where zsh would pick some of several things by what cannot be known, all of
// them are given.
package zsh

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A Shell is the shell in which words are expanded.
type Shell interface {
	// Variable looks a name up for an expansion with the given operator, or with none.
	Variable(name string, op syntax.ParExpOperator) expand.Variable
	Set(name string, value expand.Variable) error
	// Output follows a command substitution, and returns what it prints.
	Output(subst *syntax.CmdSubst) string
	// Process follows a process substitution, and returns its path.
	Process(subst *syntax.ProcSubst) string
	// ForEach follows code that a glob qualifier runs, with $REPLY set to file.
	ForEach(file, code string)
	// File returns the content of a file, for $mapfile.
	File(path string) string
	// RealPath returns an absolute path without its links.
	RealPath(path string) string
	// Guess notes that a value is not exact, so that no test is decided by it.
	Guess()
}

// An Expander expands the words of one command.
type Expander struct {
	Shell
	Options Options
	Config  *expand.Config
	Budget  *shell.Budget
}

// Fields expands a word into arguments.
func (x *Expander) Fields(word *syntax.Word) (args []string) {
	var b builder
	x.addParts(&b, word.Parts, false, false)
	for _, field := range slices.Concat(b.done, b.open) {
		if len(field) > 0 {
			args = append(args, x.filenames(joinLiterals(field))...)
		}
		if !x.Budget.Words(len(args)) {
			return nil
		}
	}
	return args
}

// Single returns a word that is not split, with only quotes and tildes left to expand.
func (x *Expander) Single(word *syntax.Word) *syntax.Word {
	if word == nil {
		return nil
	}
	b := builder{single: true}
	x.addParts(&b, word.Parts, false, false)
	return &syntax.Word{Parts: joinLiterals(slices.Concat(b.open...))}
}

// Document is like Single for a here-document, which is as if in double quotes.
func (x *Expander) Document(word *syntax.Word) string {
	b := builder{single: true}
	x.addParts(&b, word.Parts, true, true)
	text, _ := expand.Document(x.Config, &syntax.Word{Parts: slices.Concat(b.open...)})
	return text
}

func (x *Expander) text(word *syntax.Word) string {
	text, _ := expand.Literal(x.Config, x.Single(word))
	return text
}

// again expands the parameters and substitutions in text that was not parsed.
func (x *Expander) again(text string) string {
	if !strings.ContainsAny(text, "$`") || !x.Budget.Step() || !x.Budget.Enter() {
		return text
	}
	defer x.Budget.Leave()
	word, err := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Document(strings.NewReader(text))
	if err != nil || word == nil {
		return gap.Derive("${…}", text)
	}
	return x.Document(word)
}

// A field is one argument in the making. Its literal parts are unquoted.
type field = []syntax.WordPart

// A builder makes the fields of one word.
type builder struct {
	done, open []field // several are open after ${^array}
	single     bool
}

func (b *builder) add(part syntax.WordPart) {
	if b.open == nil {
		b.open = []field{nil}
	}
	for i := range b.open {
		b.open[i] = append(b.open[i], part)
	}
}

// splice joins the first part to what is open, and leaves the last one open.
func (b *builder) splice(parts []syntax.WordPart) {
	for i, part := range parts {
		if i > 0 {
			b.done, b.open = append(b.done, b.open...), nil
		}
		b.add(part)
	}
}

// combine joins every part to everything that is open.
func (b *builder) combine(parts []syntax.WordPart) {
	before := b.open
	if before == nil {
		before = []field{nil}
	}
	b.open = []field{}
	for _, start := range before {
		for _, part := range parts {
			b.open = append(b.open, append(slices.Clip(start), part))
		}
	}
}

func (x *Expander) addParts(b *builder, parts []syntax.WordPart, quoted, document bool) {
	for i := 0; i < len(parts); i++ {
		switch part := parts[i].(type) {
		case *syntax.Lit:
			b.add(x.literal(part, quoted, document))
		case *syntax.SglQuoted:
			if part.Dollar {
				part = &syntax.SglQuoted{Value: Unescape(part.Value)}
			}
			b.add(part)
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				b.add(part)
			}
			x.addParts(b, part.Parts, true, false)
		case *syntax.ParamExp:
			v := x.parameter(part, quoted, b.single)
			if next, ok := at(parts, i+1).(*syntax.Lit); ok && part.Short && strings.HasPrefix(next.Value, ":") { // $file:h
				var rest string
				v, rest = x.modify(v, next.Value, false)
				parts = slices.Clone(parts)
				parts[i+1] = &syntax.Lit{Value: rest}
			}
			x.addValue(b, v, quoted)
		case *syntax.ProcSubst:
			b.add(quote(x.Process(part)))
		default:
			x.addValue(b, x.substitution(part, quoted || b.single), quoted)
		}
	}
}

func at(parts []syntax.WordPart, i int) syntax.WordPart {
	if i < len(parts) {
		return parts[i]
	}
	return nil
}

func (x *Expander) literal(lit *syntax.Lit, quoted, document bool) syntax.WordPart {
	switch {
	case document:
		return lit
	case quoted:
		return &syntax.DblQuoted{Parts: []syntax.WordPart{lit}}
	case strings.HasPrefix(lit.Value, "(") && !strings.Contains(lit.Value, "REPLY"): // the parser takes a group whole
		return &syntax.Lit{Value: x.again(lit.Value)}
	}
	return lit
}

// substitution gives what a command or a calculation prints. Unlike a parameter, that is split.
func (x *Expander) substitution(part syntax.WordPart, whole bool) value {
	var subst *syntax.CmdSubst
	switch part := part.(type) {
	case *syntax.CmdSubst:
		subst = part
	case *syntax.ArithmExp:
		subst = AsCommand(part)
	default: // one of bash's patterns, in a script that only bash's grammar could read
		return scalar("*")
	}
	output := strings.TrimRight(x.Output(subst), "\n")
	if whole {
		return scalar(output)
	}
	return array(x.splitWords(output))
}

func (x *Expander) splitWords(text string) []string {
	return expand.ReadFields(x.Config, text, -1, true)
}

func (x *Expander) addValue(b *builder, v value, quoted bool) {
	if b.single {
		v.words = []string{strings.Join(v.words, " ")}
	}
	var parts []syntax.WordPart
	for _, word := range v.words {
		switch {
		case !x.Budget.Text(1 + len(word)*max(1, len(b.open))):
			return
		case word == "" && v.dropsEmpty, !quoted && (word == "" || v.pattern || isNumber(word)): // a number may end a range, as in {1..$n}
			parts = append(parts, &syntax.Lit{Value: word})
		default:
			parts = append(parts, quote(word))
		}
	}
	switch {
	case !v.combines || !v.isArray || b.single:
		b.splice(parts)
	case x.Budget.Words(len(parts) * len(b.open)):
		b.combine(parts)
	}
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func quote(text string) syntax.WordPart { return &syntax.SglQuoted{Value: text} }

func joinLiterals(parts field) (joined field) {
	for _, part := range parts {
		lit, isLit := part.(*syntax.Lit)
		if isLit && len(joined) > 0 {
			if before, ok := joined[len(joined)-1].(*syntax.Lit); ok {
				joined[len(joined)-1] = &syntax.Lit{Value: before.Value + lit.Value}
				continue
			}
		}
		if !isLit || lit.Value != "" {
			joined = append(joined, part)
		}
	}
	return joined
}
