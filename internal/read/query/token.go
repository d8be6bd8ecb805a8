package query

import (
	"strings"

	"agentgate/internal/effect/gap"
)

// A Dialect says how strings, comments and a client's own commands are spelled.
type Dialect int

// The dialects.
const (
	Any       Dialect = iota // not known: the worse of the readings counts
	Postgres                 // also CockroachDB and Cassandra
	MySQL                    // also MariaDB, ClickHouse and BigQuery
	SQLite                   // also DuckDB
	SQLServer                // also Oracle, whose clients likewise end a batch by a line
)

type tokenKind int

const (
	word   tokenKind = iota // a keyword or a bare name
	name                    // a quoted name
	text                    // a string, without its quotes
	number                  // also a parameter, such as $1
	symbol
	hole // a gap
	meta // a line for the client, such as \i or .read
)

type token struct {
	kind tokenKind
	text string
	key  string // a word in lower case, or a symbol
}

type lexer struct {
	rest    string
	dialect Dialect
	tokens  []token
	fresh   bool // nothing but space is before this on its line
	torn    bool // a string or comment has no end
}

func tokenize(sql string, dialect Dialect) (tokens []token, torn bool) {
	l := lexer{rest: sql, dialect: dialect, fresh: true}
	for l.rest != "" {
		if c := l.rest[0]; c <= ' ' {
			l.fresh = l.fresh || c == '\n'
			l.rest = l.rest[1:]
		} else if !l.comment() {
			if !l.clientLine() {
				l.next()
			}
			l.fresh = false
		}
	}
	return l.tokens, l.torn
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *lexer) line() string {
	line, _, _ := strings.Cut(l.rest, "\n")
	return strings.TrimSpace(l.take(len(line)))
}

func (l *lexer) emit(kind tokenKind, s string) {
	t := token{kind: kind, text: s}
	if kind == word || kind == symbol {
		t.key = strings.ToLower(s)
	}
	l.tokens = append(l.tokens, t)
}

func (l *lexer) comment() bool {
	switch mysql := l.dialect == MySQL; {
	case mysql && strings.HasPrefix(l.rest, "/*!"): // MySQL runs what is inside
		l.rest = strings.TrimLeft(l.rest[3:], "0123456789")
	case mysql && strings.HasPrefix(l.rest, "*/"):
		l.take(2)
	case strings.HasPrefix(l.rest, "--") && (!mysql || len(l.rest) == 2 || l.rest[2] <= ' ' || l.fresh), mysql && l.rest[0] == '#':
		l.line()
	case strings.HasPrefix(l.rest, "/*"):
		l.blockComment()
	default:
		return false
	}
	return true
}

func (l *lexer) blockComment() {
	depth := 1
	for l.take(2); depth > 0 && l.rest != ""; {
		switch {
		case strings.HasPrefix(l.rest, "*/"):
			depth--
			l.take(2)
		case strings.HasPrefix(l.rest, "/*") && (l.dialect == Postgres || l.dialect == SQLServer):
			depth++
			l.take(2)
		default:
			l.take(1)
		}
	}
	l.torn = l.torn || depth > 0
}

// clientLine takes a command that the client runs itself.
func (l *lexer) clientLine() bool {
	between := len(l.tokens) == 0 || l.tokens[len(l.tokens)-1].key == ";" || l.tokens[len(l.tokens)-1].kind == meta
	first := strings.ToLower(l.rest[:span(l.rest, isWordByte)])
	switch c := l.rest[0]; {
	case c == '\\' && len(l.rest) > 1 && (l.dialect == MySQL && strings.ContainsAny(l.rest[1:2], "gG") || l.rest[1] == '\\'):
		l.take(2)
		l.emit(symbol, ";")
	case c == '\\':
		l.backslash()
	case c == '.' && between && l.dialect == SQLite,
		l.dialect == MySQL && between && among(first, "source system tee pager delimiter"),
		l.dialect == Postgres && between && first == "source",
		l.dialect == SQLServer && l.fresh && (c == ':' || c == '!' || c == '@' && between || among(first, "go host")):
		l.emit(meta, l.line())
	default:
		return false
	}
	return true
}

// backslash takes one of psql's commands, which ends at the next unless it takes the whole line.
func (l *lexer) backslash() {
	end := 1 + span(l.rest[1:], func(c byte) bool { return c != '\\' && c != '\n' })
	if strings.HasPrefix(l.rest, `\!`) || strings.HasPrefix(l.rest, `\copy`) {
		l.emit(meta, l.line())
	} else {
		l.emit(meta, strings.TrimSpace(l.take(end)))
	}
}

func (l *lexer) next() {
	switch c := l.rest[0]; {
	case c == '\'' || c == '"' && l.dialect == MySQL:
		l.emit(text, l.quoted(c, l.dialect == MySQL))
	case (c == 'e' || c == 'E') && strings.HasPrefix(l.rest[1:], "'"):
		l.take(1)
		l.emit(text, l.quoted('\'', true))
	case (c == 'n' || c == 'N') && strings.HasPrefix(l.rest[1:], "'"):
		l.take(1)
	case c == '"' || c == '`':
		l.emit(name, l.quoted(c, false))
	case c == '[' && l.dialect == SQLServer:
		l.emit(name, l.quoted(']', false))
	case c == '$' && l.dialect != MySQL && l.dollarQuoted():
	case c >= '0' && c <= '9' || c == '$' || c == '?':
		l.emit(number, l.take(1+span(l.rest[1:], isWordByte)))
	case isWordByte(c) || c == '#' && l.dialect == SQLServer:
		if s := l.take(1 + span(l.rest[1:], isWordByte)); gap.Index(s) == 0 {
			l.emit(hole, s)
		} else {
			l.emit(word, s)
		}
	case c == '<' || c == '>' || c == '!' || c == '=':
		l.emit(symbol, l.take(span(l.rest, func(c byte) bool { return strings.IndexByte("<>!=", c) >= 0 })))
	default:
		l.emit(symbol, l.take(1))
	}
}

func (l *lexer) quoted(closer byte, backslashes bool) string {
	var content strings.Builder
	for l.take(1); l.rest != ""; {
		c := l.take(1)[0]
		escaped := c == '\\' && backslashes && l.rest != "" || c == closer && l.rest != "" && l.rest[0] == closer
		if escaped {
			c = l.take(1)[0]
		} else if c == closer {
			return content.String()
		}
		content.WriteByte(c)
	}
	l.torn = true
	return content.String()
}

func (l *lexer) dollarQuoted() bool {
	n := 1 + span(l.rest[1:], isWordByte)
	if n == len(l.rest) || l.rest[n] != '$' {
		return false
	}
	tag := l.take(n + 1)
	body, rest, closed := strings.Cut(l.rest, tag)
	l.rest, l.torn = rest, l.torn || !closed
	l.emit(text, body)
	return true
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// span returns the length of the prefix whose bytes all pass the test.
func span(s string, test func(byte) bool) int {
	n := 0
	for n < len(s) && test(s[n]) {
		n++
	}
	return n
}
