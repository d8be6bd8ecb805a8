package inline

import (
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect/gap"
)

// postfix follows the members, calls, indexes and assignment that come after v.
// spelled is how the program names v, if it does.
func (r *reader) postfix(c *cursor, v value, spelled string) value {
	for v.name != "block" && r.spend(1) {
		switch t := c.peek(0); {
		case t.is(symbol, ".") && c.peek(1).kind == group:
			c.at++
		case t.is(symbol, ".") && c.peek(1).kind == word:
			v, spelled = r.dot(c, v, spelled)
		case t.is(symbol, "= := += .= /=") && spelled != "":
			return r.assign(c, v, spelled)
		case t.is(symbol, ":") && r.isAnnotated(c) && spelled != "":
			c.upTo(func(t token) bool { return t.is(symbol, "=") })
		case t.is(group, "[") && (!t.spaced || r.Language != Ruby), t.is(group, "{") && r.Language == Perl && strings.HasPrefix(spelled, "$") && !t.spaced:
			if key := spell(c.next().kids); v.name == environType && c.accept(symbol, "=") {
				r.set(environType+key, r.expression(c, choosing))
			}
			v, spelled = r.index(v, t), ""
		case r.callFollows(c, v, spelled):
			v, spelled = r.call(v, r.arguments(c, v.name)), ""
		case t.kind == text && r.Language == JavaScript && !t.spaced:
			v, spelled = r.tagged(v, r.fill(c.next())), ""
		default:
			return v
		}
	}
	return v
}

// isAnnotated spots the type in "name: Type = value".
func (r *reader) isAnnotated(c *cursor) bool {
	starts := c.at == 1 || endsStatement(c.peek(-2)) || c.peek(-2).is(word, "const let var")
	return starts && c.peek(1).kind == word && !c.peek(-1).is(word, "else try finally") &&
		(c.peek(2).is(symbol, "=") || c.peek(2).is(group, "[") && c.peek(3).is(symbol, "="))
}

func (r *reader) assign(c *cursor, old value, name string) value {
	op := c.next().text
	v := r.expression(c, choosing)
	if r.Language == Perl && name[0] == '@' {
		v = r.spread(list(v))
	}
	if op != "=" && op != ":=" {
		v = r.binary(strings.Replace(op[:1], ".", "+", 1), old, v)
	}
	r.set(name, v)
	return v
}

// callFollows reports whether v is called here, with or without brackets.
func (r *reader) callFollows(c *cursor, v value, spelled string) bool {
	t := c.peek(0)
	if t.is(group, "(") {
		return r.Language != Awk || !t.spaced || among(spelled, "print printf system")
	}
	if r.Language.is(Python, JavaScript) || spelled == "" || !isWordByte(spelled[0]) || v.fn == nil && v.name != spelled || among(spelled, "STDOUT STDERR STDIN") {
		return false
	}
	if r.Language.is(Awk, PHP) {
		return among(spelled, "print printf echo include include_once require require_once getline")
	}
	return r.startsOperand(t) || v.fn != nil || among(spelled, "print say unlink shift gets") || r.Language == Perl && among(spelled, "map grep") && t.kind == group
}

// arguments takes a call's arguments, and in Ruby its block.
func (r *reader) arguments(c *cursor, callee string) value {
	args := list()
	if r.Language == Perl && among(callee, "map grep") && c.peek(0).is(group, "{") {
		args.items = append(args.items, r.closure([]token{{kind: word, text: "$_"}}, c.next().kids))
	}
	if t := c.peek(0); t.is(group, "(") && (!t.spaced || !c.peek(1).is(symbol, ", +")) {
		args.items = append(args.items, r.collection(c.next().kids, true).items...)
	} else if r.startsOperand(t) {
		r.item(c, &args)
		for c.accept(symbol, ",") || r.Language == Perl && len(args.items) == 1 && r.startsOperand(c.peek(0)) { // print FH "text"
			r.item(c, &args)
		}
	}
	if r.Language == Ruby && c.peek(0).is(group, "{") {
		args.items = append(args.items, r.block(c.next().kids))
	}
	if r.Language == Awk && c.peek(0).is(symbol, "> >> | |& <") {
		how := c.next().text
		target := r.expression(c, adding)
		target.key = how
		args.items = append(args.items, target)
	}
	return args.sealed()
}

// dot follows ".name", with its arguments if it is called.
func (r *reader) dot(c *cursor, v value, spelled string) (value, string) {
	negated := c.peek(-2).is(word, "not") || c.peek(-2).is(symbol, "!")
	c.at++
	name, owner := c.next().text, spelled
	if spelled != "" && len(spelled) < 100 {
		spelled += "." + name
	} else {
		spelled = ""
	}
	if held, ok := r.vars[spelled]; ok {
		return held, spelled
	}
	switch t := c.peek(0); {
	case t.is(symbol, "= += .="), t.is(symbol, ".") && r.Language == Ruby && name[0] <= 'Z':
	case t.is(group, "("), r.Language == Ruby && (name[0] > 'Z' || t.is(group, "[")), r.Language == Perl && !t.is(symbol, "."):
		args := r.arguments(c, name)
		if !negated {
			r.narrow(owner, name, args)
		}
		r.mutate(v, owner, name, args)
		return r.method(v, name, args), ""
	}
	return r.member(v, name), spelled
}

// mutate follows the methods that change their receiver, which the program calls variable.
func (r *reader) mutate(v value, variable, method string, args value) {
	switch {
	case v.whole && among(method, "append push extend") && r.spend(len(v.items)):
		if method == "extend" {
			args = r.spread(args)
		}
		r.set(variable, list(slices.Concat(v.items, args.items)...).sealed())
	case method == "read" && strings.HasPrefix(v.name, "configparser."):
		r.set(variable, derived(r.read(args.at(0, "").text)))
	case method == "close" && variable == "" && v.file != nil && v.file.writes: // open(p, "w").close()
		r.write(v.text, "")
	}
}

func (r *reader) index(v value, brackets token) value {
	if at := slices.IndexFunc(brackets.kids, func(t token) bool { return t.is(symbol, ": .. ... ,") }); at >= 0 {
		r.collection(brackets.kids, false)
		if v.whole {
			from, _ := strconv.Atoi(spell(brackets.kids[:at]))
			return list(v.items[min(max(from, 0), len(v.items)):]...).sealed()
		}
		return excerpt(v, strings.Trim(spell(brackets.kids[at+1:]), "-"), strings.HasPrefix(spell(brackets.kids), "-"))
	}
	if r.Language == Perl && brackets.text == "{" && len(brackets.kids) == 1 && isWordByte((brackets.kids[0].text + " ")[0]) {
		return r.lookUp(v, brackets.kids[0].text)
	}
	args := r.collection(brackets.kids, false)
	if v.name == "Dir" {
		return r.call(named("Dir.glob"), args)
	}
	return r.lookUp(v, args.at(0, "").text)
}

// excerpt is part of a string. A few characters of a secret, as people print to tell keys apart, are not the secret.
func excerpt(v value, end string, fromEnd bool) value {
	const few = 12
	if n, err := strconv.Atoi(end); err == nil && n <= few || end == "" && fromEnd {
		return unknown("…")
	}
	return derived(v)
}

// lookUp returns an item of a list, a table or the environment.
func (r *reader) lookUp(v value, key string) value {
	n, err := strconv.Atoi(key)
	switch {
	case v.name == environType && isPlain(key):
		if set, ok := r.vars[environType+key]; ok {
			return set
		}
		return str(r.sys.Env(key))
	case v.name == environType:
		return derived(v)
	case v.name == dotenvType && isPlain(key) && !gap.Tainted(r.sys.Env(key)):
		return unknown(key)
	case v.whole && err == nil && n >= 0 && n < len(v.items):
		return v.items[n]
	case v.whole && isPlain(key) && err != nil:
		if field, ok := v.option(key); ok {
			return field
		}
		return unknown(key)
	case v.name != "" && v.name[0] != '<' && isPlain(key) && err != nil:
		return r.member(v, key)
	case v.name != "" && v.name[0] != '<':
		return named(v.name + ".[]")
	}
	return derived(v)
}

// tagged follows a JavaScript template with a tag, such as zx's $`…`.
func (r *reader) tagged(tag value, text string) value {
	switch name := tag.name[strings.LastIndexByte(tag.name, '.')+1:]; {
	case name == "$" || name == "execa":
		return r.start(Process{Line: text}, true)
	case among(name, "sql $executeRaw $queryRaw"):
		r.sql(text)
	}
	return str(text)
}
