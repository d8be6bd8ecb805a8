package inline

import (
	"strings"

	"agentgate/internal/effect/gap"
)

type kind int

const (
	none    kind = iota
	word         // a name or keyword, with its sigil if it has one
	literal      // a number, or a pattern
	text         // a string; with kids, the strings and groups that it is joined from
	command      // a string that is run by the shell, as with backticks
	symbol       // an operator or a separator; a line's end is "\n"
	group        // kids within the bracket in text; a block is "{" in every language
	hole         // a gap outside any string
)

type token struct {
	kind   kind
	text   string
	kids   []token
	spaced bool // white space comes before it
	block  bool // a group that is surely statements
	rest   bool // a parameter that takes all the arguments left
}

func (t token) is(kind kind, texts string) bool { return t.kind == kind && among(t.text, texts) }

// A lexer turns code into a tree of tokens.
type lexer struct {
	language Language
	rest     string
	depth    int
	tooDeep  bool
	indent   int    // Python: of the line in hand
	after    string // the code that follows a here-document, to go on with at the line's end
	skipping bool
}

func (l *lexer) program() []token {
	if l.language == Python {
		l.lineStart()
		return l.suite(-1)
	}
	return l.until("")
}

func (l *lexer) take(n int) string {
	n = min(n, len(l.rest))
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *lexer) enter() bool {
	if l.depth >= maxDepth/2 {
		l.tooDeep, l.rest = true, ""
		return false
	}
	l.depth++
	return true
}

// suite reads Python's lines that are indented more than outer.
func (l *lexer) suite(outer int) (tokens []token) {
	if !l.enter() {
		return nil
	}
	for l.rest != "" && l.indent > outer {
		own := l.indent
		line := l.until("\n")
		l.lineStart()
		if n := len(line); n > 0 && line[n-1].is(symbol, ":") && l.indent > own {
			line = append(line, token{kind: group, text: "{", kids: l.suite(own), spaced: true, block: true})
		}
		tokens = append(append(tokens, line...), token{kind: symbol, text: "\n"})
	}
	l.depth--
	return tokens
}

// lineStart moves to the next line that holds code, and measures its indent.
func (l *lexer) lineStart() {
	for {
		l.indent = len(l.take(span(l.rest, " \t\r")))
		if l.rest == "" || l.rest[0] != '\n' && l.rest[0] != '#' {
			return
		}
		_, l.rest, _ = strings.Cut(l.rest, "\n")
	}
}

// until reads tokens up to a closing bracket, a line's end or Ruby's "end".
func (l *lexer) until(closer string) (tokens []token) {
	if !l.enter() {
		return nil
	}
	defer func() { l.depth-- }()
	keepsLines := !l.language.is(Python, Perl, PHP) && closer != ")" && closer != "]"
	for {
		spaced := l.space()
		if l.rest == "" {
			return tokens
		}
		var last token
		if len(tokens) > 0 {
			last = tokens[len(tokens)-1]
		}
		t := l.next(last, spaced)
		t.spaced = spaced
		switch {
		case t.text == closer && (t.kind == symbol || t.kind == word && !last.is(symbol, ".")):
			return tokens
		case t.is(symbol, "\n") && (!keepsLines || l.continues(last)):
		case l.language == Ruby && l.opensBlock(t, last):
			tokens = append(tokens, l.rubyBlock(t))
		case t.is(symbol, ".") && last.is(symbol, "\n"):
			tokens[len(tokens)-1] = t
		default:
			tokens = append(tokens, t)
		}
	}
}

// continues reports whether a statement goes on past the end of a line.
func (l *lexer) continues(last token) bool {
	return last.kind == symbol && !among(last.text, "; ++ -- | * >") || last.kind == none
}

func (l *lexer) opensBlock(t, last token) bool {
	starts := last.kind == none || last.is(symbol, "\n ; =")
	return t.kind == word && !last.is(symbol, ".") && !strings.HasPrefix(l.rest, ":") &&
		(among(t.text, "do begin def class module case") || starts && among(t.text, "if unless while until"))
}

func (l *lexer) rubyBlock(opener token) token {
	kids := l.until("end")
	if opener.text == "def" {
		return token{kind: group, text: "def", kids: kids, spaced: true}
	}
	return token{kind: group, text: "{", kids: kids, spaced: true, block: true}
}

// space skips white space and comments, but not the end of a line.
func (l *lexer) space() (skipped bool) {
	for ; ; skipped = true {
		slashes := l.language.is(JavaScript, PHP)
		switch {
		case span(l.rest, " \t\r") > 0:
			l.take(span(l.rest, " \t\r"))
		case strings.HasPrefix(l.rest, "\\\n"):
			l.take(2)
		case strings.HasPrefix(l.rest, "#") && (l.language != JavaScript || strings.HasPrefix(l.rest, "#!")), slashes && strings.HasPrefix(l.rest, "//"):
			line, _, _ := strings.Cut(l.rest, "\n")
			l.take(len(line))
		case slashes && strings.HasPrefix(l.rest, "/*"):
			_, l.rest, _ = strings.Cut(l.rest[2:], "*/")
		default:
			return skipped
		}
	}
}

func (l *lexer) next(last token, spaced bool) token {
	// An operand is due, so that a slash starts a pattern rather than a division.
	due := last.kind == none || last.kind == symbol && !among(last.text, "++ --") ||
		last.is(word, "return if unless and or not while until split grep when print puts unlink")
	if t, ok := l.quotation(last, due, spaced); ok {
		return t
	}
	switch c := l.rest[0]; {
	case c == '(' || c == '[' || c == '{':
		opener := l.take(1)
		return token{kind: group, text: opener, kids: l.until(string(closerOf(c)))}
	case c == '\n':
		if l.take(1); l.skipping {
			l.rest, l.skipping = l.after, false
		}
		return token{kind: symbol, text: "\n"}
	case c >= '0' && c <= '9':
		return token{kind: literal, text: l.take(wordLength(l.rest))}
	case isWordByte(c) || l.isSigil(due):
		return l.word()
	}
	return l.operator()
}

func (l *lexer) isSigil(due bool) bool {
	switch c := l.rest[0]; c {
	case '@':
		return l.language.is(Perl, Ruby)
	case '%':
		return l.language == Perl && len(l.rest) > 1 && isWordByte(l.rest[1]) && (due || l.rest[1] == 'E')
	default:
		return c == '$'
	}
}

func (l *lexer) word() token {
	n := 1 + wordLength(l.rest[1:])
	if n < len(l.rest) {
		punctuation := n == 1 && l.rest[0] == '$' && l.language.is(Perl, Ruby) && strings.ContainsAny(l.rest[1:2], "#'\"`/\\&!.,;|?@$")
		if punctuation || l.language == Ruby && strings.ContainsAny(l.rest[n:n+1], "?!") && !strings.HasPrefix(l.rest[n+1:], "=") {
			n++
		}
	}
	name := l.take(n)
	if gap.Index(name) == 0 {
		return token{kind: hole, text: name}
	}
	return token{kind: word, text: name}
}

func (l *lexer) operator() token {
	for _, op := range [...]string{"===", "!==", "...", "==", "!=", "<=", ">=", "=>", "&&", "||", "??", "=~", "!~", "+=", "-=", ".=", "/=", ":=", "++", "--", ">>", "<<", "**", "..", "|&"} {
		if strings.HasPrefix(l.rest, op) {
			return token{kind: symbol, text: l.take(len(op))}
		}
	}
	// Every way to reach a member becomes ".", and a dot that joins strings becomes "+".
	dotJoins := l.language.is(Perl, PHP)
	switch two := l.rest[:min(2, len(l.rest))]; {
	case two == "::" && l.language != Python, two == "->" && dotJoins, two == "?." && l.language == JavaScript, two == "&." && l.language == Ruby:
		l.take(2)
		return token{kind: symbol, text: "."}
	case two[0] == '\\' && l.language == PHP:
		l.take(1)
		return token{kind: symbol, text: "."}
	case two[0] == '.' && dotJoins:
		l.take(1)
		return token{kind: symbol, text: "+"}
	}
	return token{kind: symbol, text: l.take(1)}
}

func closerOf(c byte) byte {
	if i := strings.IndexByte("([{<", c); i >= 0 {
		return ")]}>"[i]
	}
	return c
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func wordLength(s string) int {
	n := 0
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	return n
}

// span returns the length of the prefix that is made of the bytes in set.
func span(s, set string) int { return len(s) - len(strings.TrimLeft(s, set)) }
