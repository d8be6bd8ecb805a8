package powershell

import (
	"fmt"
	"strings"

	"agentgate/internal/read/shell"
)

// A node is a statement or an expression. Its form says what text and kids hold.
type node struct {
	form form
	text string
	kids []*node
	span shell.Span
}

type form int

const (
	literalForm    form = iota // text
	numberForm                 // text
	templateForm               // kids, joined
	variableForm               // text
	splatForm                  // text
	typeForm                   // text, without the brackets
	castForm                   // text is the type of kids[0]
	unaryForm                  // text is the operator
	binaryForm                 // text is the operator
	ternaryForm                // condition, yes, no
	arrayForm                  // kids
	tableForm                  // key, value, key, value…
	memberForm                 // object, name
	methodForm                 // object, name, arguments…
	indexForm                  // object, index
	groupForm                  // statements, whose output is the value; text is "@" for an array
	blockForm                  // statements; text is their source
	paramsForm                 // text is the attributes; casts of variables, each with its default as a kid
	sectionForm                // text is begin, process or end; a block
	parameterForm              // text, with a kid if written -name:value
	redirectForm               // text is the operator; the target, unless streams are merged
	commandForm                // name, arguments and redirections; text is "&", "." or ""
	redirectedForm             // an expression and its redirections
	pipelineForm               // elements
	chainForm                  // text is && or ||; left, right
	assignForm                 // text is the operator; target, statement
	ifForm                     // condition, block, … and last perhaps a block for else
	foreachForm                // text is the variable; items, block
	loopForm                   // the parts of its head, and the block
	switchForm                 // subject, then condition, block, …
	tryForm                    // the block, then those that may run; text is "finally" if the last one must
	functionForm               // text is the name; a block
	jumpForm                   // text is the keyword; perhaps a value
)

// A parser reads characters directly, since what a token is depends on where it stands.
type parser struct {
	src   string
	pos   int
	depth int
	err   error
}

// fail records the first error and skips to the end, so that every loop stops.
func (p *parser) fail(problem string) {
	if p.err == nil {
		p.err = fmt.Errorf("the command cannot be parsed as PowerShell (line %d: %s)", 1+strings.Count(p.src[:p.pos], "\n"), problem)
	}
	p.pos = len(p.src)
}

// enter goes one level deeper, and returns its undoing.
func (p *parser) enter() func() {
	if p.depth++; p.depth > 2*shell.MaxDepth {
		p.fail("it nests too deeply")
	}
	return func() { p.depth-- }
}

func (p *parser) done() bool   { return p.pos >= len(p.src) }
func (p *parser) rest() string { return p.src[p.pos:] }

func (p *parser) peek(ahead int) byte {
	if p.pos+ahead >= len(p.src) {
		return 0
	}
	return p.src[p.pos+ahead]
}

// at reports whether the next character is one of chars.
func (p *parser) at(chars string) bool { return !p.done() && among(p.peek(0), chars) }

func among(c byte, chars string) bool { return strings.IndexByte(chars, c) >= 0 }

func (p *parser) take(text string) bool {
	found := strings.HasPrefix(p.rest(), text)
	if found {
		p.pos += len(text)
	}
	return found
}

// takeAny takes the first of the space-separated tokens that comes next.
func (p *parser) takeAny(tokens string) string {
	for token := range strings.FieldsSeq(tokens) {
		if p.take(token) {
			return token
		}
	}
	return ""
}

func (p *parser) expect(text string) {
	if p.skipLines(); !p.take(text) {
		p.fail("a " + text + " is missing")
	}
}

func (p *parser) takeWhile(wanted func(byte) bool) string {
	start := p.pos
	for !p.done() && wanted(p.peek(0)) {
		p.pos++
	}
	return p.src[start:p.pos]
}

// skip passes blanks, comments and continued lines.
func (p *parser) skip() {
	for {
		switch {
		case p.at(" \t\f\v"):
			p.pos++
		case p.take("`\r\n") || p.take("`\n"):
		case p.take("<#"):
			if end := strings.Index(p.rest(), "#>"); end >= 0 {
				p.pos += end + len("#>")
			} else {
				p.fail("a comment is not closed")
			}
		case p.at("#"):
			p.takeWhile(func(c byte) bool { return c != '\n' && c != '\r' })
		default:
			return
		}
	}
}

func (p *parser) skipLines() { p.skipAlso("\r\n") }

func (p *parser) skipAlso(chars string) {
	for p.skip(); p.at(chars); p.skip() {
		p.pos++
	}
}

// keyword returns the next word in lower case, if it stands by itself.
func (p *parser) keyword() string {
	end := p.pos
	for end < len(p.src) && isLetter(p.src[end]) {
		end++
	}
	if end < len(p.src) && !among(p.src[end], wordEnds+"[") {
		return ""
	}
	return strings.ToLower(p.src[p.pos:end])
}

// takeKeyword takes word if it comes next, also on a later line.
func (p *parser) takeKeyword(word string) bool {
	start := p.pos
	if p.skipLines(); p.keyword() == word {
		p.pos += len(word)
		p.skipLines()
		return true
	}
	if p.err == nil {
		p.pos = start
	}
	return false
}

const (
	statementEnds = "\r\n;)}"
	wordEnds      = " \t\f\v|&,({" + statementEnds
)

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// isName accepts the letters of other alphabets, and not the bytes that begin a gap.
func isName(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || 0x80 <= c && c < 0xf0 }

// listed reports whether word is one of the space-separated words, in any letter case.
func listed(words, word string) bool {
	for candidate := range strings.FieldsSeq(words) {
		if strings.EqualFold(candidate, word) {
			return true
		}
	}
	return false
}

// plainText replaces the typographic marks that PowerShell takes for quotes, dashes and spaces.
func plainText(script string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '‘', '’', '‚', '‛':
			return '\''
		case '“', '”', '„':
			return '"'
		case '–', '—', '―':
			return '-'
		case '\u00a0', '\u0085', '\ufeff', '\u202f', '\u205f', '\u3000', '\u1680', '\u2028', '\u2029':
			return ' '
		}
		if '\u2000' <= r && r <= '\u200a' {
			return ' '
		}
		return r
	}, script)
}
