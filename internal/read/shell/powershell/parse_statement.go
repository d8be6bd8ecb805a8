package powershell

import (
	"strings"

	"agentgate/internal/read/shell"
)

// parse returns a script's statements, or those before its first error.
func parse(script string) (*node, error) {
	p := &parser{src: script}
	statements := p.statements()
	if !p.done() {
		p.fail("unexpected " + p.rest()[:1])
	}
	return &node{form: blockForm, text: script, kids: statements}, p.err
}

func (p *parser) statements() (list []*node) {
	for p.skipAlso("\r\n;"); !p.done() && !p.at(")}"); p.skipAlso("\r\n;") {
		if statement := p.statement(); p.err == nil {
			list = append(list, statement)
		}
	}
	return list
}

func (p *parser) statement() *node {
	defer p.enter()()
	if p.at(":") && isLetter(p.peek(1)) { // a loop's label
		p.pos++
		p.takeWhile(isName)
		p.skipLines()
	}
	if start := p.pos; p.attributesThenParam() {
		attributes := p.src[start:p.pos]
		n := p.parameters()
		n.text = attributes
		return n
	}
	start, word := p.pos, p.keyword()
	p.pos += len(word)
	if word != "" {
		if n := p.compound(word); n != nil {
			return n
		}
	}
	if p.err == nil {
		p.pos = start
	}
	return p.chain()
}

// compound reads what follows a keyword. It returns nil if word is not one here.
func (p *parser) compound(word string) *node {
	if listed("return exit throw break continue", word) {
		n := &node{form: jumpForm, text: word}
		if p.skip(); word == "break" || word == "continue" {
			n.kids = []*node{{text: p.takeWhile(isName)}}
		} else if !p.done() && !p.at(statementEnds) {
			n.kids = []*node{p.chain()}
		}
		return n
	}
	switch p.skipLines(); {
	case word == "if" && p.at("("):
		return p.conditional()
	case word == "foreach" && p.at("("):
		return p.foreach()
	case (word == "for" || word == "while") && p.take("("):
		head := p.statements()
		p.expect(")")
		return &node{form: loopForm, kids: append(head, p.block())}
	case word == "do" && p.at("{"):
		body := p.block()
		if !p.takeKeyword("while") && !p.takeKeyword("until") {
			p.fail("do has no while or until")
		}
		return &node{form: groupForm, kids: append(body.kids, &node{form: loopForm, kids: []*node{p.condition(), body}})}
	case word == "switch" && p.at("(-"):
		return p.cases()
	case word == "try" && p.at("{"):
		return p.try()
	case word == "trap" && p.at("[{"):
		return &node{form: tryForm, kids: []*node{{form: blockForm}, p.handler()}}
	case listed("begin process end clean dynamicparam", word) && p.at("{"):
		return &node{form: sectionForm, text: word, kids: []*node{p.block()}}
	case word == "function" || word == "filter":
		return p.function(word)
	case word == "class" || word == "enum":
		return p.class()
	case word == "using":
		p.takeWhile(func(c byte) bool { return !among(c, statementEnds) })
		return &node{form: groupForm}
	}
	return nil
}

func (p *parser) block() *node {
	p.expect("{")
	start := p.pos
	n := &node{form: blockForm, kids: p.statements()}
	n.text = p.src[start:p.pos]
	p.expect("}")
	return n
}

func (p *parser) condition() *node {
	p.expect("(")
	p.skipLines()
	n := p.statement()
	p.expect(")")
	return n
}

func (p *parser) conditional() *node {
	n := &node{form: ifForm, kids: []*node{p.condition(), p.block()}}
	for p.takeKeyword("elseif") {
		n.kids = append(n.kids, p.condition(), p.block())
	}
	if p.takeKeyword("else") {
		n.kids = append(n.kids, p.block())
	}
	return n
}

func (p *parser) foreach() *node {
	p.expect("(")
	p.expect("$")
	name := p.variableName()
	if !p.takeKeyword("in") {
		p.fail("foreach has no in")
	}
	items := p.chain()
	p.expect(")")
	return &node{form: foreachForm, text: name, kids: []*node{items, p.block()}}
}

func (p *parser) cases() *node {
	var subject *node
	for p.take("-") {
		option := p.takeWhile(isLetter)
		if p.skip(); strings.HasPrefix(strings.ToLower(option), "f") {
			subject = &node{form: commandForm, kids: []*node{{text: "Get-Content"}, p.argument()}}
		}
		p.skipLines()
	}
	if subject == nil {
		subject = p.condition()
	}
	n := &node{form: switchForm, kids: []*node{subject}}
	p.expect("{")
	for p.skipAlso("\r\n;"); !p.done() && !p.at("}"); p.skipAlso("\r\n;") {
		n.kids = append(n.kids, p.argument(), p.block())
	}
	p.expect("}")
	return n
}

func (p *parser) try() *node {
	n := &node{form: tryForm, kids: []*node{p.block()}}
	for p.takeKeyword("catch") {
		n.kids = append(n.kids, p.handler())
	}
	if p.takeKeyword("finally") {
		n.text, n.kids = "finally", append(n.kids, p.block())
	}
	return n
}

// handler reads the types of error that a block handles, and the block.
func (p *parser) handler() *node {
	for p.at("[") {
		p.typeName()
		p.skipAlso("\r\n,")
	}
	return p.block()
}

func (p *parser) function(keyword string) *node {
	name := p.takeWhile(func(c byte) bool { return !among(c, wordEnds) })
	var head []*node
	if p.skipLines(); p.at("(") {
		head = []*node{p.parameters()}
	}
	body := p.block()
	if keyword == "filter" {
		body = &node{form: blockForm, kids: []*node{{form: sectionForm, text: "process", kids: []*node{body}}}}
	}
	body.kids = append(head, body.kids...)
	return &node{form: functionForm, text: name[strings.LastIndexByte(name, ':')+1:], kids: []*node{body}}
}

// class reads a class as code that may run, since its objects are not followed.
func (p *parser) class() *node {
	n := &node{form: tryForm, kids: []*node{{form: blockForm}}}
	p.takeWhile(func(c byte) bool { return c != '{' })
	p.expect("{")
	for p.skipLines(); !p.done() && !p.at("}"); p.skipLines() {
		switch {
		case p.at("{"):
			n.kids = append(n.kids, p.block())
		case p.at("("):
			p.parameters()
		case p.at("["):
			p.typeName()
		case p.take("="):
			p.skipLines()
			n.kids = append(n.kids, &node{form: blockForm, kids: []*node{p.expression(true)}})
		default:
			p.pos++
		}
	}
	p.expect("}")
	return n
}

// attributesThenParam takes "[CmdletBinding()] param", if that comes next.
func (p *parser) attributesThenParam() bool {
	ahead := *p
	for ahead.at("[") {
		ahead.typeName()
		ahead.skipLines()
	}
	found := ahead.takeKeyword("param") && ahead.at("(")
	if found {
		*p = ahead
	}
	return found
}

// parameters reads a list in which each is a variable, cast to its attributes and type.
func (p *parser) parameters() *node {
	n := &node{form: paramsForm}
	p.expect("(")
	for p.skipLines(); !p.done() && !p.at(")"); p.skipAlso("\r\n,") {
		start := p.pos
		for ; p.at("["); p.skipLines() {
			p.typeName()
		}
		attributes := p.src[start:p.pos]
		p.expect("$")
		variable := &node{form: variableForm, text: p.variableName()}
		if p.skipLines(); p.take("=") {
			p.skipLines()
			variable.kids = []*node{p.expression(false)}
		}
		n.kids = append(n.kids, &node{form: castForm, text: attributes, kids: []*node{variable}})
	}
	p.expect(")")
	return n
}

func (p *parser) chain() *node {
	n := p.pipeline()
	for p.skip(); p.at("&|"); p.skip() {
		operator := p.takeAny("&& ||")
		if operator == "" { // a lone & starts a background job
			p.pos++
			break
		}
		p.skipLines()
		n = &node{form: chainForm, text: operator, kids: []*node{n, p.pipeline()}}
	}
	return n
}

func (p *parser) pipeline() *node {
	n := &node{form: pipelineForm, span: shell.Span{Start: p.pos}}
	for more := true; more; more = p.takePipe() {
		if !p.startsExpression() {
			n.kids = append(n.kids, p.command())
			continue
		}
		element := p.expression(true)
		p.skip()
		if operator := p.takeAny("= += -= *= /= %= ??="); operator != "" {
			p.skipLines()
			return &node{form: assignForm, text: operator, kids: []*node{element, p.statement()}}
		}
		for redirect := p.redirect(); redirect != nil; redirect = p.redirect() {
			element = &node{form: redirectedForm, kids: []*node{element, redirect}}
			p.skip()
		}
		if !p.done() && !p.at("|&"+statementEnds) {
			p.fail("unexpected text after an expression")
		}
		n.kids = append(n.kids, element)
	}
	n.span.End = n.span.Start + len(strings.TrimRight(p.src[n.span.Start:p.pos], " \t"))
	return n
}

// takePipe takes a |, which may also begin the next line.
func (p *parser) takePipe() bool {
	ahead := *p
	if ahead.skipLines(); ahead.peek(1) == '|' || !ahead.take("|") {
		return false
	}
	*p = ahead
	p.skipLines()
	return true
}
