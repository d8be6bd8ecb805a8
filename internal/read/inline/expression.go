package inline

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// How tightly operators bind.
const (
	lowest = iota + 1
	choosing
	logical
	comparing
	adding
	multiplying
	unary
)

func (r *reader) precedence(t token) int {
	switch {
	case t.is(symbol, "?"), t.is(word, "if") && r.Language == Python:
		return choosing
	case t.is(symbol, "&& || ??"), t.is(word, "and or") && r.Language == Python:
		return logical
	case t.is(symbol, "== != === !== < <= >= =~ !~ ~"), t.is(symbol, ">") && r.Language != Awk, t.is(word, "in is not eq ne instanceof") && r.Language != Ruby:
		return comparing
	case t.is(symbol, "+ -"), t.is(symbol, "<<") && r.Language == Ruby, r.Language == Awk && r.startsOperand(t):
		return adding
	case t.is(symbol, "* / % **"):
		return multiplying
	}
	return 0
}

// expression follows the operators that bind at least as tightly as least.
func (r *reader) expression(c *cursor, least int) value {
	if !r.enter() {
		c.at = len(c.tokens)
		return value{}
	}
	defer r.leave()
	left := r.operand(c)
	for r.spend(1) {
		op := c.peek(0)
		switch level := r.precedence(op); {
		case op.is(word, "as") && r.Language == Python && least == lowest:
			c.at++
			r.bind([]token{c.next()}, left)
		case r.Language == Awk && op.is(symbol, "| |&") && c.peek(1).is(word, "getline"):
			left = r.getline(c, left)
		case level < least:
			return left
		case level == choosing:
			left = r.choice(c, left)
		case op.kind != symbol && level == adding: // awk joins by juxtaposition
			left = r.join("", left.String(), r.expression(c, multiplying).String())
		default:
			c.at++
			c.accept(word, "in")
			left = r.binary(op.text, left, r.expression(c, level+1))
		}
	}
	return left
}

// choice follows "test ? a : b" and "a if test else b".
func (r *reader) choice(c *cursor, left value) value {
	if c.next().kind == symbol {
		left = r.expression(c, choosing)
	} else {
		r.expression(c, logical)
	}
	if c.accept(symbol, ":") || c.accept(word, "else") {
		return either(left, r.expression(c, choosing))
	}
	return left
}

func (r *reader) binary(op string, left, right value) value {
	switch {
	case len(left.choices) > 0:
		return acrossChoices(left, func(v value) value { return r.binary(op, v, right) })
	case among(op, "+ <<") && left.whole && r.spend(len(left.items)+len(right.items)):
		if !right.whole {
			right = list(right)
		}
		return list(slices.Concat(left.items, right.items)...).sealed()
	case op == "+" && left.name != pathType, op == "<<":
		return r.join("", left.String(), right.String())
	case among(op, "/ +") && (left.name == pathType || right.name == pathType || r.Language == Python && isPlain(right.text) && strings.Trim(right.text, "0123456789") != ""):
		return value{name: pathType, text: r.joinPath(true, left.text, right.text).text}
	case op == "%":
		if !right.whole {
			right = list(right)
		}
		return r.format(left.text, right)
	case among(op, "|| ?? or"):
		if left.name != "" && gap.Tainted(left.text) == gap.Tainted(right.text) {
			return left
		}
		return either(left, right)
	case among(op, "&& and"):
		return right
	}
	return unknown("…")
}

// startsOperand reports whether t can only begin a value, as after a call with no brackets.
func (r *reader) startsOperand(t token) bool {
	switch t.kind {
	case word:
		return !among(t.text, "if unless while until for foreach and or not in is else elsif then when rescue as x eq ne lt gt cmp")
	case group:
		return t.text != "{" && t.text != "def" && t.spaced
	}
	return t.kind != none && t.kind != symbol
}

func (r *reader) operand(c *cursor) value {
	t := c.peek(0)
	switch {
	case t.is(symbol, "! - + ~ ++ --"), t.is(word, "not typeof defined exists"):
		c.at++
		r.expression(c, unary)
		return unknown("…")
	case t.is(symbol, "* ** ... & \\ ."), t.is(word, "await new async my our local yield void"):
		c.at++
		return r.expression(c, unary)
	case t.kind == symbol || t.kind == none:
		return unknown("…")
	case r.Language == JavaScript && c.peek(1).is(symbol, "=>"):
		c.at += 2
		return r.closure(names([]token{t}), r.lambdaBody(c))
	case t.is(word, "lambda") && r.Language == Python:
		c.at++
		params := names(c.upTo(func(t token) bool { return t.is(symbol, ":") }))
		c.at++
		return r.closure(params, r.lambdaBody(c))
	case t.is(word, "function sub fn") && r.Language != Python && (c.peek(1).kind == group || c.peek(2).is(group, "(") && t.text == "function"):
		if c.at++; c.peek(0).kind == word {
			c.at++
		}
		return r.postfix(c, r.closure(r.signature(c)), "")
	case t.kind == group && c.peek(1).is(symbol, "="):
		c.at += 2
		v := r.expression(c, lowest)
		r.bind([]token{t}, v)
		return v
	case t.kind == word:
		c.at++
		return r.postfix(c, r.variable(t.text), t.text)
	}
	return r.postfix(c, r.primary(c), "")
}

func (r *reader) lambdaBody(c *cursor) []token {
	if c.peek(0).is(group, "{") && r.Language != Python {
		return c.next().kids
	}
	return c.upTo(func(t token) bool { return t.is(symbol, ", ; \n") })
}

func (r *reader) primary(c *cursor) value {
	switch t := c.next(); {
	case t.kind == text:
		parts := []string{r.fill(t)}
		for r.Language == Python && c.peek(0).kind == text {
			parts = append(parts, r.fill(c.next()))
		}
		return r.join("", parts...)
	case t.kind == command:
		return r.start(Process{Line: r.fill(t)}, false)
	case t.kind != group:
		return str(t.text)
	case t.text == "{" && !r.isTable(t):
		r.run(t.kids)
		return value{name: "block"}
	default:
		v := r.collection(t.kids, false)
		if t.text == "(" && len(v.items) == 1 && !slices.ContainsFunc(t.kids, func(t token) bool { return t.is(symbol, ",") || t.is(word, "for") }) {
			return v.items[0]
		}
		return v
	}
}

// fill returns a string with the code in it filled in.
func (r *reader) fill(t token) string {
	if len(t.kids) == 0 {
		return t.text
	}
	parts := make([]string, 0, len(t.kids)+1)
	for _, part := range t.kids {
		if part.kind == group {
			part.text = r.expression(&cursor{tokens: part.kids}, lowest).String()
		}
		parts = append(parts, part.text)
	}
	return r.join("", append(parts, t.text)...).text
}

// isTable tells braces round keys and values from those round statements.
func (r *reader) isTable(t token) bool {
	c := cursor{tokens: t.kids}
	return !t.block && r.Language != Awk && (r.Language == Python || c.done() || c.peek(0).is(symbol, "...") || c.peek(1).is(symbol, ": , =>") ||
		len(t.kids) == 1 && c.peek(0).kind == word && r.Language == JavaScript)
}

// collection follows the items of a list, a table or, with call, a call's arguments.
func (r *reader) collection(tokens []token, call bool) value {
	all := list()
	r.spend(len(tokens))
	if at := slices.IndexFunc(tokens, func(t token) bool { return t.is(word, "for") }); at > 0 && r.Language == Python {
		if r.comprehension(tokens[:at], tokens[at:], &all); call {
			return list(all.sealed()).sealed()
		}
		return all.sealed()
	}
	for c := (&cursor{tokens: tokens}); !c.done() && r.spend(1); {
		if start := c.at; !c.accept(symbol, ", ; : \n") {
			r.item(c, &all)
			c.at = max(c.at, start+1)
		}
	}
	return all.sealed()
}

// item adds the next value, with its key if it has one, to a collection.
func (r *reader) item(c *cursor, all *value) {
	key, first, second := "", c.peek(0), c.peek(1)
	if (first.kind == word || first.kind == text) &&
		(second.is(symbol, ":") || second.is(symbol, "=") && r.Language == Python || second.is(symbol, "=>") && r.Language != JavaScript) {
		key = first.text
		c.at += 2
	}
	v := r.expression(c, lowest)
	if first.is(symbol, "* ** ...") && v.whole && r.spend(len(v.items)) {
		all.items = append(all.items, v.items...)
		return
	}
	v.key = key
	all.items = append(all.items, v)
}
