package batch

import (
	"errors"
	"strings"

	"agentgate/internal/read/shell"
)

// A node is a command. Variables in it have already been replaced, as cmd does before it parses.
type node struct {
	form      form
	text      string // of a simple command, the line without carets and redirections
	kids      []*node
	redirects []redirect
	loop      loop
}

type form int

const (
	simpleForm form = iota
	listForm        // kids, one after another
	andForm         // left && right
	orForm          // left || right
	pipeForm        // left | right
	ifForm          // the command, and perhaps the one for else
	forForm         // the command
)

type redirect struct{ operator, target string }

// A loop is the head of a for command.
type loop struct {
	flags    string // such as "/d/r", in lower case
	argument string // the folder of /r, or the options of /f
	variable byte
	set      string
}

var errUnclosed = errors.New("the command cannot be parsed as cmd (a parenthesis is missing)")

type parser struct {
	src    string
	pos    int
	groups int // open parentheses
	depth  int
	err    error
}

func parse(line string) (*node, error) {
	p := &parser{src: line}
	return p.list(), p.err
}

func (p *parser) done() bool { return p.pos >= len(p.src) }

func (p *parser) at(chars string) bool {
	return !p.done() && strings.IndexByte(chars, p.src[p.pos]) >= 0
}

func (p *parser) skip(chars string) {
	for p.at(chars) {
		p.pos++
	}
}

func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.src[p.pos:], token)
	if found {
		p.pos += len(token)
	}
	return found
}

// keyword takes word, in any letter case, if it stands by itself.
func (p *parser) keyword(word string) bool {
	p.skip(blanks)
	end := p.pos + len(word)
	found := end <= len(p.src) && strings.EqualFold(p.src[p.pos:end], word) && (end == len(p.src) || strings.IndexByte(blanks+"(/\n", p.src[end]) >= 0)
	if found {
		p.pos = end
	}
	return found
}

const blanks = " \t"

func (p *parser) list() *node {
	n := &node{form: listForm}
	for p.skip(blanks + "\n&"); !p.done() && (p.groups == 0 || !p.at(")")); p.skip(blanks + "\n&") {
		n.kids = append(n.kids, p.chain())
	}
	return n
}

// line reads what an if or a for governs: all the rest of the line.
func (p *parser) line() *node {
	n := &node{form: listForm, kids: []*node{p.chain()}}
	for p.skip(blanks); p.take("&"); p.skip(blanks) {
		n.kids = append(n.kids, p.chain())
	}
	return n
}

func (p *parser) chain() *node {
	for n := p.pipeline(); ; {
		switch {
		case p.take("&&"):
			n = &node{form: andForm, kids: []*node{n, p.pipeline()}}
		case p.take("||"):
			n = &node{form: orForm, kids: []*node{n, p.pipeline()}}
		default:
			return n
		}
	}
}

func (p *parser) pipeline() *node {
	n := p.command()
	for p.skip(blanks); !strings.HasPrefix(p.src[p.pos:], "||") && p.take("|"); p.skip(blanks) {
		n = &node{form: pipeForm, kids: []*node{n, p.command()}}
	}
	return n
}

func (p *parser) command() *node {
	if p.depth++; p.depth > shell.MaxDepth {
		p.pos, p.err = len(p.src), errors.New("the command nests too deeply")
	}
	defer func() { p.depth-- }()
	switch p.skip(blanks + "@,;"); {
	case p.take("("):
		p.groups++
		n := p.list()
		if p.groups--; !p.take(")") && p.err == nil {
			p.err = errUnclosed
		}
		for p.skip(blanks); p.redirect(n); p.skip(blanks) {
			continue
		}
		return n
	case p.at(":") || p.keyword("rem"):
		for !p.done() && !p.at("\n") {
			p.pos++
		}
		return &node{}
	case p.keyword("if"):
		return p.conditional()
	case p.keyword("for"):
		return p.loop()
	}
	return p.simple()
}

func (p *parser) simple() *node {
	n := &node{}
	var text strings.Builder
	for !p.done() && !p.at("\n&|") && (p.groups == 0 || !p.at(")")) {
		if !p.redirect(n) {
			text.WriteString(p.piece())
		}
	}
	n.text = strings.TrimLeft(text.String(), blanks)
	return n
}

// piece takes a quoted run, an escaped character or a plain one.
func (p *parser) piece() string {
	if p.take("^") {
		if p.take("\n"); p.done() {
			return ""
		}
	} else if start := p.pos; p.take(`"`) {
		for !p.done() && !p.at("\n") && !p.take(`"`) {
			p.pos++
		}
		return p.src[start:p.pos]
	}
	p.pos++
	return p.src[p.pos-1 : p.pos]
}

func (p *parser) word() string {
	var text strings.Builder
	for p.skip(blanks); !p.done() && !p.at(blanks+"\n&|<>") && (p.groups == 0 || !p.at(")")); {
		text.WriteString(p.piece())
	}
	return text.String()
}

func (p *parser) redirect(n *node) bool {
	start := p.pos
	if p.at("012") && (start == 0 || strings.IndexByte(blanks+`")`, p.src[start-1]) >= 0) {
		p.pos++
	}
	if !p.take(">>") && !p.take(">") && !p.take("<") {
		p.pos = start
		return false
	}
	if operator := p.src[start:p.pos]; p.take("&") {
		p.skip("012")
	} else {
		n.redirects = append(n.redirects, redirect{operator, unquote(p.word())})
	}
	return true
}

// conditional passes over the test, since both branches are followed.
func (p *parser) conditional() *node {
	p.keyword("/i")
	p.keyword("not")
	switch first := p.word(); {
	case listed("exist defined errorlevel cmdextversion", first) || strings.HasSuffix(first, "=="):
		p.word()
	case !strings.Contains(first, "=="):
		if operator := p.word(); operator == "==" || !strings.HasPrefix(operator, "==") {
			p.word()
		}
	}
	n := &node{form: ifForm, kids: []*node{p.line()}}
	if p.keyword("else") {
		n.kids = append(n.kids, p.line())
	}
	return n
}

func (p *parser) loop() *node {
	n := &node{form: forForm}
	for word := p.word(); word != ""; word = p.word() {
		if word[0] == '%' && len(word) <= len("%%i") {
			n.loop.variable = word[len(word)-1]
			break
		}
		if len(word) == 2 && word[0] == '/' {
			n.loop.flags += strings.ToLower(word)
		} else {
			n.loop.argument = unquote(word)
		}
	}
	p.keyword("in")
	p.skip(blanks)
	opened := p.take("(")
	var set strings.Builder
	for !p.done() && !p.at(")") {
		set.WriteString(p.piece())
	}
	if (!opened || !p.take(")") || !p.keyword("do")) && p.err == nil {
		p.err = errUnclosed
	}
	n.loop.set, n.kids = strings.TrimSpace(set.String()), []*node{p.line()}
	return n
}

func unquote(word string) string { return strings.ReplaceAll(word, `"`, "") }

func listed(words, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+words+" ", " "+strings.ToLower(word)+" ")
}

// Split returns the arguments that a Windows program finds in its command line.
func Split(line string) []string { return split(line, blanks+"\n", true) }

// split cuts at separators outside quotes. Only programs, not cmd's own commands, take \" for a quote.
func split(line, separators string, escapes bool) (words []string) {
	var word []byte
	started, quoted := false, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case escapes && strings.HasPrefix(line[i:], `\"`) && (i == 0 || line[i-1] != '\\') && strings.Contains(line[i+2:], `"`):
			word, started = append(word, '"'), true
			i++
		case c == '"':
			quoted, started = !quoted, true
		case quoted || strings.IndexByte(separators, c) < 0:
			word, started = append(word, c), true
		case started:
			words, word, started = append(words, string(word)), nil, false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words
}
