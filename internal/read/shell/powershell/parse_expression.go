package powershell

import "strings"

func (p *parser) startsExpression() bool {
	if p.at("$(@\"'[{!,+") {
		return true
	}
	ahead := *p
	if ahead.take("-") {
		word := ahead.takeWhile(isLetter)
		return word == "" || listed(unaryWords, word)
	}
	return ahead.number() != "" && (ahead.done() || ahead.at(wordEnds+"+-*/%=>") || ahead.take(".."))
}

const unaryWords = "not bnot join split"

// number takes a number with its suffix, such as 1.5kb. It returns "" before a word such as 7z.
func (p *parser) number() string {
	start := p.pos
	if p.take("0x") {
		p.takeWhile(isName)
		return p.src[start:p.pos]
	}
	p.takeWhile(isDigit)
	if p.at(".") && isDigit(p.peek(1)) {
		p.pos++
		p.takeWhile(isDigit)
	}
	digits := p.pos > start
	if suffix := p.takeWhile(isLetter); !digits || suffix != "" && !listed("kb mb gb tb pb l d u ul e", suffix) {
		p.pos = start
	} else {
		p.takeWhile(isDigit)
	}
	return p.src[start:p.pos]
}

// expression reads operators and operands. Between a method's parentheses, a comma is not an operator.
func (p *parser) expression(commas bool) *node {
	defer p.enter()()
	n := p.binary(1, commas)
	if p.skip(); !p.at("?") || p.peek(1) == '?' {
		return n
	}
	p.pos++
	p.skipLines()
	yes := p.expression(false)
	p.expect(":")
	p.skipLines()
	return &node{form: ternaryForm, kids: []*node{n, yes, p.expression(false)}}
}

func (p *parser) binary(least int, commas bool) *node {
	left := p.unary()
	if p.skip(); commas && p.at(",") {
		left = &node{form: arrayForm, kids: []*node{left}}
		for ; p.take(","); p.skip() {
			p.skipLines()
			left.kids = append(left.kids, p.unary())
		}
	}
	for {
		p.skip()
		ahead := *p
		operator := ahead.operator()
		if precedence(operator) < least {
			return left
		}
		*p = ahead
		p.skipLines()
		left = &node{form: binaryForm, text: operator, kids: []*node{left, p.binary(precedence(operator)+1, commas)}}
	}
}

// operator takes a binary operator. A word comes back in lower case, without its dash.
func (p *parser) operator() string {
	if p.at("-") && isLetter(p.peek(1)) {
		p.pos++
		return strings.ToLower(p.takeWhile(isLetter))
	}
	if operator := p.takeAny(".. ?? + - * / %"); !p.at("=>") {
		return operator
	}
	return ""
}

func precedence(operator string) int {
	switch operator {
	case "":
		return 0
	case "and", "or", "xor":
		return 1
	case "band", "bor", "bxor":
		return 2
	case "??":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	case "f":
		return 7
	case "..":
		return 8
	}
	return 3 // the comparisons, -replace, -split and -join
}

func (p *parser) unary() *node {
	defer p.enter()()
	if p.at("[") {
		name := p.typeName()
		ahead := *p
		if ahead.skip(); ahead.at("$(@\"'[{") || isDigit(ahead.peek(0)) || p.at("!-") {
			p.skip()
			return &node{form: castForm, text: name, kids: []*node{p.unary()}}
		}
		return p.postfix(&node{form: typeForm, text: name})
	}
	if p.at("!,+-") {
		operator := p.takeAny("++ -- ! , +")
		if operator == "" {
			operator = p.operator()
		}
		p.skipLines()
		return &node{form: unaryForm, text: operator, kids: []*node{p.unary()}}
	}
	n := p.postfix(p.primary())
	p.skip()
	if operator := p.takeAny("++ --"); operator != "" {
		return &node{form: unaryForm, text: operator, kids: []*node{n}}
	}
	return n
}

// typeName reads [Name], which may also be an attribute with arguments.
func (p *parser) typeName() string {
	start := p.pos
	for depth := 0; !p.done(); {
		switch c := p.peek(0); c {
		case '\'', '"':
			p.quoted()
			continue
		case '[':
			depth++
		case ']':
			depth--
		}
		if p.pos++; depth == 0 {
			return p.src[start+1 : p.pos-1]
		}
	}
	p.fail("a ] is missing")
	return ""
}

func (p *parser) primary() *node {
	defer p.enter()()
	switch opening := p.takeAny("$( @( ( @{"); {
	case opening == "@{":
		return p.table()
	case opening != "":
		n := &node{form: groupForm, text: opening[:len(opening)-1], kids: p.statements()}
		if p.expect(")"); opening == "(" && len(n.kids) == 1 {
			return &node{form: unaryForm, text: "(", kids: n.kids}
		}
		return n
	case p.at("{"):
		return p.block()
	case p.at(`'"`):
		return p.quoted()
	case p.at("@") && among(p.peek(1), `'"`):
		return p.hereString()
	case p.startsVariable():
		p.pos++
		return &node{form: variableForm, text: p.variableName()}
	}
	number := p.number()
	if number == "" {
		p.fail("a value is missing")
	}
	return &node{form: numberForm, text: number}
}

func (p *parser) table() *node {
	n := &node{form: tableForm}
	for p.skipAlso("\r\n;"); !p.done() && !p.at("}"); p.skipAlso("\r\n;") {
		key := &node{text: p.takeWhile(func(c byte) bool { return isName(c) || c == '-' || c == '.' })}
		if key.text == "" {
			key = p.unary()
		}
		p.expect("=")
		p.skipLines()
		n.kids = append(n.kids, key, p.statement())
	}
	p.expect("}")
	return n
}

func (p *parser) startsMember() bool {
	return p.at(".") && (isName(p.peek(1)) || among(p.peek(1), "$'\"(\r\n")) || strings.HasPrefix(p.rest(), "::") || strings.HasPrefix(p.rest(), "?.")
}

func (p *parser) postfix(n *node) *node {
	for {
		switch {
		case p.startsMember():
			p.takeAny(":: ?. .")
			p.skipLines()
			n = p.member(n)
		case p.take("[") || p.take("?["):
			p.skipLines()
			n = &node{form: indexForm, kids: []*node{n, p.expression(true)}}
			p.expect("]")
		default:
			return n
		}
	}
}

func (p *parser) member(object *node) *node {
	name := &node{text: p.takeWhile(isName)}
	if name.text == "" {
		name = p.primary()
	}
	n := &node{form: methodForm, kids: []*node{object, name}}
	switch {
	case p.at("{") && listed("foreach where", name.text):
		n.kids = append(n.kids, p.block())
	case p.take("("):
		for p.skipLines(); !p.done() && !p.at(")"); p.skipAlso("\r\n,") {
			n.kids = append(n.kids, p.expression(false))
		}
		p.expect(")")
	default:
		n.form = memberForm
	}
	return n
}
