package zsh

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// A value is a string, which has one word, or an array.
type value struct {
	words   []string
	keys    []string // of an associative array, beside its words
	isArray bool
	unset   bool
	spread  bool // it stays several words in double quotes

	dropsEmpty bool // an empty word is no argument, even in double quotes
	pattern    bool // ${~name}
	combines   bool // ${^name}
}

func scalar(text string) value { return value{words: []string{text}} }

func array(words []string) value { return value{words: words, isArray: true} }

func (v value) String() string { return strings.Join(v.words, " ") }

// isExact reports whether v has as many words as it seems to: a gap or a wildcard may stand for any number.
func (v value) isExact() bool {
	return !slices.ContainsFunc(v.words, func(word string) bool { return gap.In(word) || pathname.IsPattern(word) })
}

// each returns v with change applied to every word.
func (v value) each(change func(string) string) value {
	v.words = slices.Clone(v.words)
	for i, word := range v.words {
		v.words[i] = change(word)
	}
	return v
}

// unknown is a value made from v in a way that is not followed.
func (v value) unknown() value { return scalar(gap.Derive("${…}", v.words...)) }

// parameter expands one parameter, in the order of the rules in zshexpn(1).
// With single, it is in an assignment or another place that takes one word.
func (x *Expander) parameter(p *syntax.ParamExp, quoted, single bool) value {
	if !x.Budget.Enter() {
		return value{}
	}
	defer x.Budget.Leave()
	flags := readFlags(p.Flags)
	v := x.subject(p, flags, quoted)
	if flags.has("P") {
		v = x.indirect(v)
	}
	if p.IsSet || p.Length {
		return measure(p, v)
	}
	if p.Slice != nil {
		v = x.slice(v, p)
	}
	if v.spread = v.spread || flags.has("@"); quoted && v.isArray && !v.spread {
		v = value{words: []string{strings.Join(v.words, flags.separator(x))}, unset: v.unset}
	}
	v = x.operate(p, flags, v, quoted || single)
	splits := isOn(p.Split, x.Options.Has(WordSplit) && !quoted) && !single
	v = x.applyFlags(flags, v, splits)
	v.pattern = isOn(p.GlobSubst, x.Options.Has(GlobSubst))
	v.combines = v.combines || isOn(p.RcExpand, x.Options.Has(RCExpand))
	return v
}

func isOn(prefix syntax.OptState, option bool) bool {
	return prefix == syntax.OptOn || prefix == syntax.OptUnset && option
}

// subject returns the variable or the nested expansion, after its subscripts.
func (x *Expander) subject(p *syntax.ParamExp, flags flags, quoted bool) value {
	v := value{words: []string{""}, unset: true}
	switch {
	case p.NestedParam != nil:
		v = x.nested(p.NestedParam, quoted)
	case p.Param == nil:
	case p.Param.Value == "mapfile" && p.Index != nil:
		return scalar(x.File(x.indexText(p.Index)))
	case p.Exp != nil:
		v = x.variable(p.Param.Value, p.Exp.Op)
	default:
		v = x.variable(p.Param.Value, 0)
	}
	switch {
	case p.Index != nil:
		v = x.subscript(v, p.Index)
	case v.isArray && x.Options.Has(KshArrays) && p.Param != nil && syntax.ValidName(p.Param.Value):
		v = scalar(append(slices.Clip(v.words), "")[0])
	}
	for _, index := range p.Subscripts {
		v = x.subscript(v, index)
	}
	return flags.pickKeys(v)
}

func (x *Expander) nested(part syntax.WordPart, quoted bool) value {
	switch part := part.(type) {
	case *syntax.ParamExp:
		v := x.parameter(part, quoted, false)
		if v.spread, v.unset = false, false; v.dropsEmpty {
			v.words = slices.DeleteFunc(v.words, func(word string) bool { return word == "" })
		}
		return v
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			if _, isText := part.Parts[0].(*syntax.Lit); !isText {
				return x.nested(part.Parts[0], true)
			}
		}
		return scalar(x.text(&syntax.Word{Parts: []syntax.WordPart{part}}))
	}
	return x.substitution(part, quoted)
}

func (x *Expander) variable(name string, op syntax.ParExpOperator) value {
	if name == "argv" {
		name = "*"
	}
	switch variable := x.Variable(name, op); variable.Kind {
	case expand.Indexed:
		return value{words: variable.List, isArray: true, spread: name == "@"}
	case expand.Associative:
		v := value{keys: slices.Sorted(maps.Keys(variable.Map)), isArray: true}
		if v.keys == nil {
			v.keys = []string{}
		}
		for _, key := range v.keys {
			v.words = append(v.words, variable.Map[key])
		}
		return v
	default:
		return value{words: []string{variable.Str}, unset: !variable.Set}
	}
}

func (x *Expander) indirect(name value) value {
	if !syntax.ValidName(name.String()) && !isNumber(name.String()) {
		return name.unknown()
	}
	return x.variable(name.String(), 0)
}

// measure gives ${+name} and ${#name}, which tell nothing of a secret.
func measure(p *syntax.ParamExp, v value) value {
	n := utf8.RuneCountInString(v.String())
	switch {
	case !v.isExact():
		return scalar(gap.New(gap.Unknown, "${#…}"))
	case p.IsSet && v.unset:
		n = 0
	case p.IsSet:
		n = 1
	case v.isArray:
		n = len(v.words)
	}
	return scalar(strconv.Itoa(n))
}

// operate applies what follows the name in the braces.
func (x *Expander) operate(p *syntax.ParamExp, flags flags, v value, whole bool) value {
	switch {
	case len(p.Modifiers) > 0:
		var modifiers strings.Builder
		for _, modifier := range p.Modifiers {
			modifiers.WriteString(":" + modifier.Value)
		}
		modified, rest := x.modify(v, x.again(modifiers.String()), true)
		if rest != "" {
			return v.unknown()
		}
		return modified
	case p.Repl != nil:
		replace := &syntax.Replace{All: p.Repl.All, Orig: x.Single(p.Repl.Orig), With: x.Single(p.Repl.With)}
		return x.asBash(v, &syntax.ParamExp{Repl: replace}, replace.Orig)
	case p.Exp == nil:
		return v
	}
	switch op := p.Exp.Op; op {
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		pattern := x.Single(p.Exp.Word)
		if flags.has("M") {
			return v.unknown()
		}
		return x.asBash(v, &syntax.ParamExp{Exp: &syntax.Expansion{Op: op, Word: pattern}}, pattern)
	case syntax.MatchEmpty:
		return x.filter(v, x.pattern(p.Exp.Word), flags.has("M"))
	case syntax.ArrayExclude, syntax.ArrayIntersect:
		return x.compare(v, x.variable(x.text(p.Exp.Word), 0), op == syntax.ArrayIntersect)
	}
	return x.alternative(p, v, whole)
}

// alternative follows the operators that choose between the value and a word.
func (x *Expander) alternative(p *syntax.ParamExp, v value, whole bool) value {
	op := p.Exp.Op.String()
	missing := v.unset || op[0] == ':' && v.String() == ""
	switch kind := op[len(op)-1]; {
	case kind == '+' && missing:
		return scalar("")
	case kind == '?', (kind == '-' || kind == '=') && !missing:
		return v
	case kind != '+' && kind != '-' && kind != '=':
		return v.unknown()
	case p.Exp.Word == nil:
		return scalar("")
	case kind == '=' && p.Param != nil:
		text := x.text(p.Exp.Word)
		_ = x.Set(p.Param.Value, expand.Variable{Set: true, Kind: expand.String, Str: text}) // it never fails
		return scalar(text)
	case whole:
		return scalar(x.text(p.Exp.Word))
	}
	words := x.Fields(p.Exp.Word)
	return value{words: words, isArray: len(words) != 1}
}

// asBash has the library apply an operator that bash has too, to each word.
func (x *Expander) asBash(v value, p *syntax.ParamExp, pattern *syntax.Word) value {
	text, _ := expand.Pattern(x.Config, pattern)
	if isZshOnly(text) || gap.In(text) {
		x.Guess()
		return v.each(func(word string) string { return gap.Derive("${…}", word, text) })
	}
	p.Param = &syntax.Lit{Value: "word"}
	return v.each(func(word string) string {
		if !x.Budget.Step() {
			return ""
		}
		config := &expand.Config{Env: expand.ListEnviron("word="+word, "HOME="+x.variable("HOME", 0).String())}
		changed, err := expand.Literal(config, &syntax.Word{Parts: []syntax.WordPart{p}})
		x.Budget.Text(len(changed))
		if lostItsKind := gap.Tainted(word) && !gap.Tainted(changed); err != nil || lostItsKind {
			return gap.Derive("${…}", word)
		}
		return changed
	})
}

func (x *Expander) pattern(word *syntax.Word) string {
	text, _ := expand.Pattern(x.Config, x.Single(word))
	return text
}

// filter follows ${array:#pattern}, which drops the words that match or, with keep, the others.
func (x *Expander) filter(v value, pattern string, keep bool) value {
	v.words = slices.DeleteFunc(slices.Clone(v.words), func(word string) bool {
		matched, sure := x.matches(pattern, word)
		return sure && matched != keep
	})
	return v.orEmpty()
}

// orEmpty makes the empty string of a string whose one word was dropped.
func (v value) orEmpty() value {
	if !v.isArray {
		return scalar(v.String())
	}
	return v
}

// compare follows ${a:|b} and, with keep, ${a:*b}.
func (x *Expander) compare(v, other value, keep bool) value {
	if !x.Budget.Text(len(v.words) * len(other.words)) {
		return v
	}
	if keep && (!v.isExact() || !other.isExact()) {
		x.Guess()
		return other
	}
	v.words = slices.DeleteFunc(slices.Clone(v.words), func(word string) bool { return slices.Contains(other.words, word) != keep })
	return v.orEmpty()
}

// ifs returns the character that joins an array's words.
func (x *Expander) ifs() string {
	separators := x.variable("IFS", 0).String()
	if gap.In(separators) {
		return separators
	}
	return separators[:min(1, len(separators))]
}
