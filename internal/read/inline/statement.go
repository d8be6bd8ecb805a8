package inline

import (
	"slices"
	"strings"
)

// A cursor walks the tokens of one group.
type cursor struct {
	tokens []token
	at     int
}

func (c *cursor) done() bool { return c.at >= len(c.tokens) }

func (c *cursor) peek(ahead int) token {
	if i := c.at + ahead; i >= 0 && i < len(c.tokens) {
		return c.tokens[i]
	}
	return token{}
}

func (c *cursor) next() token {
	c.at++
	return c.peek(-1)
}

func (c *cursor) accept(kind kind, texts string) bool {
	ok := c.peek(0).is(kind, texts)
	if ok {
		c.at++
	}
	return ok
}

// upTo takes the tokens before the first that passes the test.
func (c *cursor) upTo(test func(token) bool) []token {
	start := min(c.at, len(c.tokens))
	for !c.done() && !test(c.peek(0)) {
		c.at++
	}
	return c.tokens[start:min(c.at, len(c.tokens))]
}

func endsStatement(t token) bool { return t.is(symbol, "\n ;") }

// run follows statements, and returns the last one's value.
func (r *reader) run(tokens []token) (last value) {
	if !r.spend(len(tokens)) || !r.enter() {
		return value{}
	}
	defer r.leave()
	for c := (&cursor{tokens: tokens}); !c.done() && r.spend(1); {
		switch start := c.at; {
		case c.peek(0).kind == hole:
			r.sys.Visible(c.next().text)
		case c.peek(0).kind == symbol && !c.peek(0).is(symbol, "! - &"):
			c.at++
		case !r.keyword(c):
			last = r.modified(c)
			c.at = max(c.at, start+1)
		}
	}
	return last
}

// keyword follows a statement that starts with one, and reports whether this does.
func (r *reader) keyword(c *cursor) bool {
	t := c.peek(0)
	if t.is(group, "def") {
		inner := &cursor{tokens: c.next().kids}
		name := inner.next().text
		r.define(name, names(inner.upTo(endsStatement)), inner.tokens[min(inner.at, len(inner.tokens)):])
		return true
	}
	if t.kind != word || c.peek(1).is(symbol, ". =") && t.text != "from" {
		return false
	}
	c.at++
	switch {
	case among(t.text, "import from") && r.Language == Python:
		r.pythonImport(t.text, c.upTo(endsStatement))
	case t.text == "import" && r.Language == JavaScript && !c.peek(0).is(group, "("):
		r.scriptImport(c.upTo(endsStatement))
	case t.text == "use" && r.Language.is(Perl, PHP), t.text == "require" && r.Language.is(Perl, Ruby):
		c.upTo(endsStatement)
	case among(t.text, "def function sub") && c.peek(0).kind == word:
		name := c.next().text
		params, body := r.signature(c)
		r.define(name, params, body)
	case among(t.text, "for foreach"):
		r.loop(c)
	case t.text == "return":
		r.result = r.sequence(c, r.expression(c, lowest))
	case among(t.text, "if elif elsif while unless until switch catch") && c.peek(0).is(group, "(") && r.Language != Python:
		r.condition(c.next().kids)
	case among(t.text, "if elif else while with try except finally const let var my our local export default async then BEGIN END"):
	default:
		c.at--
		return false
	}
	return true
}

// condition follows a test. In Perl, while (<FH>) sets $_.
func (r *reader) condition(tokens []token) {
	if v := r.run(tokens); r.Language == Perl && len(tokens) == 1 && tokens[0].kind == group {
		r.vars["$_"] = v
	}
}

// modified follows an expression, which in Perl a loop may come after.
func (r *reader) modified(c *cursor) value {
	if r.Language != Perl || c.at > 0 && !c.peek(-1).is(symbol, ";") && !c.peek(-1).is(group, "{") {
		return r.assignment(c)
	}
	start := c.at
	body := c.upTo(func(t token) bool {
		return endsStatement(t) || t.is(word, "for foreach while") || t.is(group, "{") && t.spaced
	})
	if len(body) > 0 && r.spend(len(body)) && c.peek(0).kind == word {
		c.at++
		r.each(r.sequence(c, r.expression(c, lowest)).elements(), func(v value) {
			r.vars["$_"] = v
			r.run(body)
		})
		return value{}
	}
	c.at = start
	return r.assignment(c)
}

// assignment follows "a, b = x, y", and any other expression.
func (r *reader) assignment(c *cursor) value {
	n := 0
	for c.peek(n).kind == word && c.peek(n+1).is(symbol, ",") && n < maxItems {
		n += 2
	}
	if n == 0 || !c.peek(n+1).is(symbol, "=") || !r.Language.is(Python, Ruby) {
		return r.expression(c, lowest)
	}
	targets := c.tokens[c.at : c.at+n+1]
	c.at += n + 2
	v := r.sequence(c, r.expression(c, lowest))
	r.bind(targets, v)
	return v
}

// sequence makes a list of first and what follows it after commas, if anything does.
func (r *reader) sequence(c *cursor, first value) value {
	if !c.peek(0).is(symbol, ",") {
		return first
	}
	all := list(first)
	for c.accept(symbol, ",") {
		all.items = append(all.items, r.expression(c, lowest))
	}
	return all.sealed()
}

// bind gives v to a name, or its parts to several.
func (r *reader) bind(targets []token, v value) {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t token) bool { return t.is(word, "const let var my our await") })
	switch {
	case !r.spend(len(targets)):
	case len(targets) == 1 && targets[0].kind == word:
		r.set(targets[0].text, v)
	case len(targets) == 1 && targets[0].is(group, "{"):
		r.destructure(targets[0].kids, v)
	case len(targets) == 1:
		r.bindEach(targets[0].kids, v)
	default:
		r.bindEach(targets, v)
	}
}

func (r *reader) bindEach(targets []token, v value) {
	n := 0
	for _, t := range targets {
		if t.is(symbol, ", =>") {
			n++
		} else if item, ok := v.arg(n, ""); ok {
			r.bind([]token{t}, item)
		} else {
			r.bind([]token{t}, derived(v))
		}
	}
}

// destructure binds { a, b: c } and an import's { a, b as c }.
func (r *reader) destructure(targets []token, v value) {
	for c := (&cursor{tokens: targets}); !c.done(); c.at++ {
		if t := c.peek(0); t.kind == word {
			if c.peek(1).text == ":" || c.peek(1).text == "as" {
				c.at += 2
			}
			r.set(c.peek(0).text, r.member(v, t.text))
		}
	}
}

func (r *reader) set(name string, v value) {
	v.key = ""
	r.vars[name] = v
}

func (r *reader) pythonImport(keyword string, tokens []token) {
	c, module := &cursor{tokens: tokens}, ""
	if keyword == "from" {
		module = spell(c.upTo(func(t token) bool { return t.is(word, "import") })) + "."
		if c.at++; c.peek(0).kind == group {
			c = &cursor{tokens: c.peek(0).kids}
		}
	}
	for ; !c.done(); c.at++ {
		name := spell(c.upTo(func(t token) bool { return t.text == "," || t.text == "as" }))
		switch {
		case c.accept(word, "as"):
			r.set(c.next().text, r.known(module+name))
		case name == "*" && len(r.stars) < maxItems:
			r.stars = append(r.stars, module)
		case module != "":
			r.set(name, r.known(module+name))
		}
	}
}

func (r *reader) scriptImport(tokens []token) {
	from := slices.IndexFunc(tokens, func(t token) bool { return t.kind == text })
	if from < 0 {
		return
	}
	module := r.module(tokens[from].text)
	for _, t := range tokens[:from] {
		if t.kind != symbol && !t.is(word, "as from type") {
			r.bind([]token{t}, module)
		}
	}
}

func spell(tokens []token) string {
	var name strings.Builder
	for _, t := range tokens {
		name.WriteString(t.text)
	}
	return name.String()
}
