package zsh

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
)

// longestHint is how much of a secret $TOKEN[1,n] may show to identify it.
const longestHint = 10

func (x *Expander) indexText(index syntax.ArithmExpr) string {
	word, ok := index.(*syntax.Word)
	if !ok {
		return gap.New(gap.Unknown, "[…]")
	}
	return x.Document(word)
}

// subscript follows [n], [n,m], [@], [key] and [(r)pattern].
func (x *Expander) subscript(v value, index syntax.ArithmExpr) value {
	if search, ok := index.(*syntax.FlagsArithm); ok {
		return x.search(v, search.Flags.Value, x.indexText(search.X))
	}
	text := x.indexText(index)
	if text == "@" || text == "*" {
		v.spread = text == "@"
		return v
	}
	if v.keys != nil {
		return x.byKey(v, text)
	}
	from, to, isRange := strings.Cut(text, ",")
	if !isRange {
		to = from
	}
	first, firstKnown := x.position(from)
	last, lastKnown := x.position(to)
	if !firstKnown || !lastKnown {
		return x.someOf(v)
	}
	picked := x.between(v, first, last)
	if !isRange && len(picked.words) < 2 {
		return value{words: []string{picked.String()}, unset: len(picked.words) == 0}
	}
	return picked
}

// position works a subscript out, as counted from 1.
func (x *Expander) position(text string) (n int, known bool) {
	n, known = x.calculate(text)
	if n >= 0 && x.Options.Has(KshArrays) {
		n++
	}
	return n, known
}

// longestSum keeps a subscript cheap to work out.
const longestSum = 100

// calculate works out a sum of numbers, and of variables that hold one.
func (x *Expander) calculate(text string) (n int, known bool) {
	if n, err := strconv.Atoi(text); err == nil {
		return n, true
	}
	if len(text) > longestSum || strings.ContainsAny(text, "=$`[") || strings.Contains(text, "++") || strings.Contains(text, "--") {
		return 0, false
	}
	sum, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	if err != nil || sum == nil {
		return 0, false
	}
	known = !gap.In(text)
	n, err = expand.Arithm(&expand.Config{Env: expand.FuncEnviron(func(name string) string {
		value := x.variable(name, 0).String()
		if !isNumber(value) && name != "IFS" {
			value, known = "0", false
		}
		return value
	})}, sum)
	return n, known && err == nil
}

// someOf stands for a part of v that cannot be worked out.
func (x *Expander) someOf(v value) value {
	if x.Guess(); !v.isArray {
		return v.unknown()
	}
	v.spread, v.combines = true, true
	return v
}

// between returns the words or characters from first to last. Both count from 1, or if negative from the end.
func (x *Expander) between(v value, first, last int) value {
	if _, secret := gap.Find(v.String(), gap.Secret); secret && !v.isArray && isHint(first, last) {
		return scalar(gap.New(gap.Unknown, "${…}"))
	}
	switch {
	case v.isArray && v.isExact():
		v.words = cut(v.words, first, last)
		return v
	case v.isArray:
		if first > 0 && last > 0 && array(cut(v.words, 1, last)).isExact() { // what is not exact comes later
			v.words = cut(v.words, first, last)
			return v
		}
		return x.someOf(v)
	case gap.In(v.String()):
		return v.unknown()
	}
	return scalar(string(cut([]rune(v.String()), first, last)))
}

func isHint(first, last int) bool {
	fromStart := first == 1 && 0 <= last && last <= longestHint
	return fromStart || -longestHint <= first && first < 0
}

func cut[T any](items []T, first, last int) []T {
	if first < 0 {
		first += len(items) + 1
	}
	if last < 0 {
		last += len(items) + 1
	}
	first, last = max(first, 1), min(last, len(items))
	if first > last {
		return nil
	}
	return items[first-1 : last]
}

// slice follows ${name:offset:length}, which counts from 0 as in bash.
func (x *Expander) slice(v value, p *syntax.ParamExp) value {
	first, known := x.number(p.Slice.Offset)
	isArgs := p.Param != nil && (p.Param.Value == "@" || p.Param.Value == "*")
	if first >= 0 && !isArgs {
		first++
	}
	last := -1
	if p.Slice.Length != nil {
		length, lengthKnown := x.number(p.Slice.Length)
		if known, last = known && lengthKnown, length-1; length >= 0 {
			last += first
		}
		if first < 0 && length > 0 {
			last = min(last, -1)
		}
	}
	if !known {
		return x.someOf(v)
	}
	return x.between(v, first, last)
}

func (x *Expander) number(expr syntax.ArithmExpr) (n int, known bool) {
	if negative, ok := expr.(*syntax.UnaryArithm); ok && negative.Op == syntax.Minus {
		n, known = x.number(negative.X)
		return -n, known
	}
	if _, plain := expr.(*syntax.Word); !plain && expr != nil {
		x.substitution(&syntax.ArithmExp{X: expr}, true) // for the commands in it
	}
	n, err := strconv.Atoi(x.indexText(expr))
	return n, err == nil
}

func (x *Expander) byKey(v value, key string) value {
	if i := slices.Index(v.keys, key); i >= 0 {
		return scalar(v.words[i])
	}
	if gap.In(key) || !array(v.keys).isExact() {
		return x.someOf(array(v.words))
	}
	return value{words: []string{""}, unset: true}
}

// search follows [(r)pattern] and [(R)pattern], which give the first and the last word that matches.
func (x *Expander) search(v value, flags, pattern string) value {
	if x.Guess(); !v.isArray || flags != "r" && flags != "R" {
		return v.unknown()
	}
	found := x.filter(array(v.words), pattern, true)
	switch {
	case len(found.words) == 0:
		return scalar("")
	case !found.isExact() || v.keys != nil:
		return x.someOf(found)
	case flags == "r":
		return scalar(found.words[0])
	}
	return scalar(found.words[len(found.words)-1])
}
