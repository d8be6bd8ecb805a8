package powershell

import (
	"strconv"
	"strings"

	"agentgate/internal/read/shell"

	"agentgate/internal/effect/gap"
)

func (p *parser) command() *node {
	n := &node{form: commandForm, span: shell.Span{Start: p.pos}}
	if p.at("&") || p.at(".") && among(p.peek(1), " \t$'\"({") {
		n.text = p.rest()[:1]
		p.pos++
		p.skip()
	}
	n.kids = []*node{p.argument()}
	n.span.End = p.pos
	for p.skip(); !p.done() && !p.at("|&"+statementEnds); p.skip() {
		if p.take("--%") {
			n.kids = append(n.kids, p.verbatim()...)
		} else {
			n.kids = append(n.kids, p.element())
		}
		n.span.End = p.pos
	}
	return n
}

// verbatim reads what follows --%, where only double quotes and %NAME% mean anything.
func (p *parser) verbatim() (words []*node) {
	for p.takeWhile(isBlank); !p.done() && !p.at("\r\n|"); p.takeWhile(isBlank) {
		quoted := false
		text := p.takeWhile(func(c byte) bool {
			quoted = quoted != (c == '"')
			return !among(c, "\r\n") && (quoted || !isBlank(c) && c != '|')
		})
		word, parts := &node{form: templateForm}, strings.Split(strings.ReplaceAll(text, `"`, ""), "%")
		for i, part := range parts {
			switch {
			case i%2 == 0:
				word.kids = append(word.kids, &node{text: part})
			case i == len(parts)-1:
				word.kids = append(word.kids, &node{text: "%" + part})
			default:
				word.kids = append(word.kids, &node{form: variableForm, text: "env:" + part})
			}
		}
		words = append(words, word)
	}
	return words
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func (p *parser) element() *node {
	if n := p.redirect(); n != nil {
		return n
	}
	if p.at("<") {
		p.fail("PowerShell has no < operator")
	}
	if start := p.pos; p.at("-") && (isLetter(p.peek(1)) || p.peek(1) == '?') {
		p.pos++
		n := &node{form: parameterForm, text: p.takeWhile(func(c byte) bool { return isName(c) || c == '-' || c == '?' })}
		if p.take(":") {
			p.skip()
			n.kids = []*node{p.arguments()}
			return n
		}
		if p.done() || p.at(wordEnds) && !p.at(",") {
			return n
		}
		p.pos = start // a native program's option, such as -Dname=value
	}
	return p.arguments()
}

func (p *parser) redirect() *node {
	start := p.pos
	if p.at("123456*") && p.peek(1) == '>' {
		p.pos++
	}
	operator := p.takeAny(">&1 >&2 >> >")
	if operator == "" {
		return nil
	}
	n := &node{form: redirectForm, text: p.src[start:p.pos]}
	if p.skip(); !strings.Contains(operator, "&") {
		n.kids = []*node{p.argument()}
	}
	return n
}

// arguments reads one argument, or several that commas make into an array.
func (p *parser) arguments() *node {
	p.take(",")
	items := []*node{p.argument()}
	for p.skip(); p.take(","); p.skip() {
		p.skipLines()
		items = append(items, p.argument())
	}
	if len(items) == 1 {
		return items[0]
	}
	return &node{form: arrayForm, kids: items}
}

func (p *parser) argument() *node {
	switch {
	case p.at("@") && isName(p.peek(1)):
		ahead := *p
		ahead.pos++
		if name := ahead.variableName(); ahead.done() || ahead.at(wordEnds) {
			*p = ahead
			return &node{form: splatForm, text: name}
		}
	case p.at("({'\"") || p.at("@") && among(p.peek(1), "({'\"") || p.at("$") && p.peek(1) == '(':
		return p.postfix(p.primary())
	case p.startsVariable():
		ahead := *p
		ahead.pos++
		if ahead.variableName(); ahead.done() || ahead.at(wordEnds+"[") || ahead.startsMember() {
			return p.postfix(p.primary())
		}
	}
	return p.bareword()
}

// bareword reads an unquoted argument, in which quotes and variables may follow the first character.
func (p *parser) bareword() *node {
	start := p.pos
	var t template
	for !p.done() && !p.at(wordEnds) && !strings.HasPrefix(p.rest(), "`\n") && !strings.HasPrefix(p.rest(), "`\r") {
		if p.at(`'"`) {
			t.add(p.primary())
		} else {
			p.expandable(&t)
		}
	}
	if p.pos == start {
		p.fail("a command or an argument is missing")
	}
	if text := p.src[start:p.pos]; strings.Trim(text, "0123456789") == "" {
		return &node{form: numberForm, text: text}
	}
	return t.node()
}

// A template gathers the parts of a string.
type template struct {
	parts []*node
	text  []byte
}

func (t *template) add(n *node) {
	t.parts, t.text = append(t.parts, &node{text: string(t.text)}, n), nil
}

func (t *template) node() *node {
	last := &node{text: string(t.text)}
	if t.parts == nil {
		return last
	}
	return &node{form: templateForm, kids: append(t.parts, last)}
}

// expandable reads one character, escape, variable or subexpression of a string.
func (p *parser) expandable(t *template) {
	switch {
	case p.at("$") && p.peek(1) == '(' || p.startsVariable():
		t.add(p.primary())
	case p.at("`") && p.pos+1 < len(p.src):
		t.text = append(t.text, p.escape()...)
	default:
		t.text = append(t.text, p.peek(0))
		p.pos++
	}
}

func (p *parser) escape() string {
	if p.take("`u{") {
		code, _ := strconv.ParseUint(p.takeWhile(isName), 16, 21)
		p.expect("}")
		return gap.Inert(string(rune(code)))
	}
	p.pos += 2
	// Windows PowerShell reads `e as a plain e, which may spell a command.
	if i := strings.IndexByte("0abfnrtv", p.src[p.pos-1]); i >= 0 {
		return "\x00\a\b\f\n\r\t\v"[i : i+1]
	}
	return p.src[p.pos-1 : p.pos]
}

func (p *parser) quoted() *node {
	quote := p.rest()[:1]
	p.pos++
	var t template
	for {
		switch {
		case p.done():
			p.fail("a string is not closed")
			return t.node()
		case p.take(quote + quote):
			t.text = append(t.text, quote...)
		case p.take(quote):
			return t.node()
		case quote == `"`:
			p.expandable(&t)
		default:
			t.text = append(t.text, p.takeWhile(func(c byte) bool { return c != '\'' })...)
		}
	}
}

func (p *parser) hereString() *node {
	quote := p.rest()[1:2]
	p.pos += 2
	if p.takeWhile(isBlank); !p.at("\r\n") {
		p.fail("a here-string must begin on a new line")
	}
	var t template
	for first := true; !p.take("\r\n"+quote+"@") && !p.take("\n"+quote+"@"); first = false {
		switch {
		case p.done():
			p.fail("a here-string is not closed")
			return t.node()
		case first && (p.take("\r\n") || p.take("\n")):
		case quote == `"`:
			p.expandable(&t)
		default:
			t.text = append(t.text, p.peek(0))
			p.pos++
		}
	}
	return t.node()
}

func (p *parser) startsVariable() bool {
	return p.at("$") && (isName(p.peek(1)) || among(p.peek(1), "{?$^"))
}

// variableName reads what follows a $, with its scope or drive.
func (p *parser) variableName() string {
	if p.take("{") {
		name := p.takeWhile(func(c byte) bool { return c != '}' })
		p.expect("}")
		return strings.ReplaceAll(name, "`", "")
	}
	if special := p.takeAny("? $ ^"); special != "" {
		return special
	}
	name := p.takeWhile(isName)
	if p.at(":") && isName(p.peek(1)) {
		p.pos++
		name += ":" + p.takeWhile(isName)
	}
	return name
}
