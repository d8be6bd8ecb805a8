package inline

import (
	"cmp"
	"strconv"
	"strings"
)

// A quoting says how the inside of a string is read.
type quoting struct {
	opener byte // if it is a bracket, pairs of it nest
	closer string
	raw    bool // a backslash stands for itself
	fills  bool // code within it is filled in
	line   bool // it cannot go past the end of a line
}

// quotation reads a string, a pattern or any other quoted form, if one starts here.
func (l *lexer) quotation(last token, due, spaced bool) (token, bool) {
	c := l.rest[0]
	switch {
	case l.language == Python:
		return l.pythonString()
	case c == '"' || c == '\'' && l.language != Awk:
		scripted := l.language.is(Ruby, Perl, PHP)
		return l.quoted(text, quoting{closer: l.take(1), raw: scripted && c == '\'', fills: scripted && c == '"', line: !scripted}), true
	case c == '`' && l.language == JavaScript:
		return l.quoted(text, quoting{closer: l.take(1), fills: true}), true
	case c == '`':
		return l.quoted(command, quoting{closer: l.take(1), fills: true}), true
	case c == '/' && due && l.language != PHP:
		return l.pattern(), true
	case strings.HasPrefix(l.rest, "<<") && l.language.is(Ruby, Perl, PHP):
		return l.hereDocument()
	case l.language == Perl && !last.is(symbol, ". -"):
		return l.perlQuote(due || last.kind == word && spaced && isWordByte(last.text[0]))
	case l.language == Ruby && (due || last.kind == word && spaced):
		return l.rubyQuote()
	}
	return token{}, false
}

func (l *lexer) pythonString() (token, bool) {
	n := span(l.rest[:min(2, len(l.rest))], "rbfuRBFU")
	if n == len(l.rest) || l.rest[n] != '"' && l.rest[n] != '\'' {
		return token{}, false
	}
	prefix := strings.ToLower(l.take(n))
	q := quoting{closer: l.rest[:1], raw: strings.Contains(prefix, "r"), fills: strings.Contains(prefix, "f"), line: true}
	if triple := strings.Repeat(q.closer, 3); strings.HasPrefix(l.rest, triple) {
		q.closer, q.line = triple, false
	}
	l.take(len(q.closer))
	return l.quoted(text, q), true
}

// quoted reads a string whose opening quote has been taken.
func (l *lexer) quoted(kind kind, q quoting) token {
	t := token{kind: kind}
	var part strings.Builder
	for open := 0; l.rest != "" && (!q.line || l.rest[0] != '\n'); {
		if q.closer != "" && strings.HasPrefix(l.rest, q.closer) {
			if open--; open < 0 {
				l.take(len(q.closer))
				break
			}
		} else if q.opener != 0 && l.rest[0] == q.opener {
			open++
		}
		if l.rest[0] == '\\' {
			part.WriteString(l.escape(q))
		} else if code, ok := l.filling(q); ok {
			t.kids = append(t.kids, token{kind: text, text: part.String()}, token{kind: group, text: "(", kids: code})
			part.Reset()
		} else {
			part.WriteString(l.take(1))
		}
	}
	t.text = part.String() // what follows the kids
	return t
}

func (l *lexer) escape(q quoting) string {
	pair := l.take(2)
	switch {
	case len(pair) < 2 || q.raw && (l.language == Python || pair[1] != '\\' && pair[1:] != q.closer):
		return pair
	case strings.ContainsAny(pair[1:], "ntrxu01234567"):
		digits := l.rest[:min(4, len(l.rest))]
		if c, _, tail, err := strconv.UnquoteChar(pair+digits, 0); err == nil && len(tail) <= len(digits) {
			l.take(len(digits) - len(tail))
			return string(c)
		}
	case pair[1] == '\n':
		return ""
	case l.language == Python && isWordByte(pair[1]):
		return pair
	}
	return pair[1:]
}

// filling reads the code that is filled into a string here, if there is any.
func (l *lexer) filling(q quoting) (code []token, ok bool) {
	starts := func(prefix string) bool { return strings.HasPrefix(l.rest, prefix) }
	switch {
	case !q.fills:
	case l.language == Python && starts("{{"):
		l.take(1)
	case l.language == Python && starts("{"), l.language == PHP && starts("{$"):
		l.take(1)
		return l.until("}"), true
	case l.language == JavaScript && starts("${"), l.language == Ruby && starts("#{"):
		l.take(2)
		return l.until("}"), true
	case l.language.is(Perl, PHP) && starts("$") && wordLength(l.rest[1:]) > 0:
		if code = []token{l.word()}; starts("{") && l.language == Perl {
			code = append(code, token{kind: group, text: l.take(1), kids: l.until("}")})
		}
		return code, true
	}
	return nil, false
}

// pattern reads /…/ and its flags.
func (l *lexer) pattern() token {
	class := false
	for l.take(1); l.rest != "" && l.rest[0] != '\n'; {
		c := l.take(1)[0]
		if c == '\\' {
			l.take(1)
		} else if c == '/' && (!class || l.language != JavaScript) {
			break
		}
		class = c == '[' || class && c != ']'
	}
	l.take(wordLength(l.rest))
	return token{kind: literal, text: "/"}
}

// delimited reads a string between delimiters of the writer's choice.
func (l *lexer) delimited(kind kind, fills bool) token {
	if l.rest == "" {
		return token{kind: kind}
	}
	opener := l.take(1)[0]
	q := quoting{closer: string([]byte{closerOf(opener)}), raw: !fills, fills: fills}
	if closerOf(opener) != opener {
		q.opener = opener
	}
	return l.quoted(kind, q)
}

func (l *lexer) wordList() token {
	list := token{kind: group, text: "["}
	for item := range strings.FieldsSeq(l.delimited(text, false).text) {
		list.kids = append(list.kids, token{kind: text, text: item}, token{kind: symbol, text: ","})
	}
	return list
}

func (l *lexer) perlQuote(due bool) (token, bool) {
	if end := strings.IndexAny(l.rest[1:min(len(l.rest), 200)], "<>\n;"); due && l.rest[0] == '<' && end >= 0 && l.rest[1+end] == '>' {
		return l.perlAngle(l.rest[1 : 1+end]), true
	}
	n := wordLength(l.rest)
	if n > 2 || n == len(l.rest) || !among(l.rest[:n], "q qq qx qw m qr s tr y") || strings.ContainsAny(l.rest[n:n+1], " \t\n,;=)}") && !strings.HasPrefix(l.rest, "qw (") {
		return token{}, false
	}
	name := l.take(n)
	l.take(span(l.rest, " "))
	switch name {
	case "q", "qq":
		return l.delimited(text, name == "qq"), true
	case "qx":
		return l.delimited(command, true), true
	case "qw":
		return l.wordList(), true
	}
	opener := l.rest[0]
	if l.delimited(text, false); name != "m" && name != "qr" {
		if closerOf(opener) == opener {
			l.quoted(text, quoting{closer: string([]byte{opener}), raw: true})
		} else {
			l.take(span(l.rest, " \n"))
			l.delimited(text, false)
		}
	}
	l.take(wordLength(l.rest))
	return token{kind: literal, text: "/"}, true
}

// perlAngle reads <FH> or <*.log> as the call that it stands for.
func (l *lexer) perlAngle(inside string) token {
	function, argument := "glob", l.delimited(text, true)
	if name := strings.TrimPrefix(inside, "$"); wordLength(name) == len(name) {
		function, argument = "readline", token{kind: word, text: cmp.Or(inside, "STDIN")}
	}
	return token{kind: group, text: "(", kids: []token{{kind: word, text: function}, {kind: group, text: "(", kids: []token{argument}}}}
}

func (l *lexer) rubyQuote() (token, bool) {
	if l.rest[0] == ':' && wordLength(l.rest[1:]) > 0 {
		l.take(1)
		return token{kind: text, text: l.take(wordLength(l.rest))}, true
	}
	if l.rest[0] != '%' || len(l.rest) < 3 {
		return token{}, false
	}
	n := 1 + span(l.rest[1:2], "qQwWxir")
	if !strings.ContainsAny(l.rest[n:n+1], "([{<|!/") {
		return token{}, false
	}
	switch form := l.take(n); form {
	case "%w", "%W", "%i":
		return l.wordList(), true
	case "%x":
		return l.delimited(command, true), true
	default:
		return l.delimited(text, form != "%q"), true
	}
}

// hereDocument reads the body below this line, and has the line's end skip it.
func (l *lexer) hereDocument() (token, bool) {
	marks := span(l.rest[:min(4, len(l.rest))], "<~-")
	quotes := span(l.rest[marks:min(marks+1, len(l.rest))], `"'`)
	tag := l.rest[marks+quotes:][:wordLength(l.rest[marks+quotes:])]
	if tag == "" || quotes == 0 && (tag[0] < 'A' || tag[0] > 'Z') {
		return token{}, false
	}
	raw := quotes > 0 && l.rest[marks] == '\''
	l.take(marks + len(tag) + 2*quotes)
	if !l.skipping {
		_, l.after, _ = strings.Cut(l.rest, "\n")
	}
	body, length := l.after, 0
	l.after, l.skipping = "", true
	for line := range strings.Lines(body) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), tag); ok && (strings.TrimSpace(rest) == "" || l.language == PHP && wordLength(rest) == 0) {
			l.after = body[length+len(line)-len(rest):]
			break
		}
		length += len(line)
	}
	inner := lexer{language: l.language, rest: body[:length], depth: l.depth}
	t := inner.quoted(text, quoting{raw: raw, fills: !raw})
	l.tooDeep = l.tooDeep || inner.tooDeep
	return t, true
}
