package redact

import "strings"

// The text to redact may be a command in any shell, a log or prose, and may be
// cut short. So it is split by the rules that shells share, and nothing is an error.

// A word is an argument, without its quotes and escapes.
type word struct {
	text    string
	start   int   // in the source, if offsets is nil
	offsets []int // in the source, of each byte of text
	expands int   // where in text the first variable or substitution is, or -1
}

// source returns where the bytes from start to end stand in the source.
func (w word) source(start, end int) (from, to int) {
	if w.offsets == nil {
		return w.start + start, w.start + end
	}
	return w.offsets[start], w.offsets[end-1] + 1
}

// A command is a program's words, and the text that the line gives it to read.
type command struct {
	words []word
	input []word // here-documents and here-strings
	files []word // of its redirections
}

// A splitter reads a text one pipeline at a time.
type splitter struct {
	text     string
	i        int
	unclosed string // the quotes and "<" for which no end is left, so that none is looked for twice
	skipTo   int    // the end of this line's here-documents
}

// maxWords bounds the work for one pipeline. A longer one is read in parts.
const maxWords = 2000

// pipeline returns the commands up to the next separator, or false at the end of the text.
func (s *splitter) pipeline() (commands []command, ok bool) {
	if s.i >= len(s.text) {
		return nil, false
	}
	var c command
	for n := 0; s.i < len(s.text) && n < maxWords; n++ {
		s.i = skip(s.text, s.i, isBlank)
		switch next := at(s.text, s.i); {
		case s.skipContinuation():
		case next == '|' && at(s.text, s.i+1) != '|':
			commands, c = append(commands, c), command{}
			s.i = skip(s.text, s.i+1, func(c byte) bool { return c <= ' ' && s.skipTo == 0 })
		case next == '<', next == '>':
			s.redirection(&c)
		case endsWord(next):
			if s.i++; next == '\n' {
				s.i, s.skipTo = max(s.i, s.skipTo), 0
			}
			return append(commands, c), true
		default:
			c.words = append(c.words, s.word())
		}
	}
	return append(commands, c), true
}

func (s *splitter) skipContinuation() bool {
	if strings.IndexByte("\\`^", at(s.text, s.i)) < 0 {
		return false
	}
	end := skip(s.text, s.i+1, func(c byte) bool { return c == '\r' })
	if at(s.text, end) == '\n' {
		s.i = end + 1
	}
	return s.i > end
}

func endsWord(c byte) bool { return c <= ' ' || strings.IndexByte(";&|<>()`", c) >= 0 }

func (s *splitter) redirection(c *command) {
	start := s.i
	s.i = skip(s.text, s.i, func(c byte) bool { return c == '<' || c == '>' || c == '&' || c == '-' })
	operator := s.text[start:s.i]
	if n := len(c.words); n > 0 && len(c.words[n-1].text) == 1 && isDigit(at(s.text, start-1)) {
		c.words = c.words[:n-1] // the 2 of 2>
	}
	s.i = skip(s.text, s.i, isBlank)
	switch target := s.word(); operator {
	case "<<<":
		c.input = append(c.input, target)
	case "<<", "<<-":
		c.input = append(c.input, s.hereDocument(target.text))
	default:
		c.files = append(c.files, target)
	}
}

func (s *splitter) hereDocument(mark string) word {
	if mark == "" || strings.Contains(s.unclosed, "<") {
		return word{expands: -1}
	}
	start := s.skipTo
	if start == 0 {
		start = min(len(s.text), skip(s.text, s.i, func(c byte) bool { return c != '\n' })+1)
	}
	end := start
	for line := range strings.Lines(s.text[start:]) {
		if strings.TrimSpace(line) == mark {
			s.skipTo = end + len(line)
			return word{text: s.text[start:end], start: start, expands: -1}
		}
		end += len(line)
	}
	s.unclosed += "<"
	return word{expands: -1}
}

func (s *splitter) word() word {
	w := word{start: s.i, expands: -1}
	end := skip(s.text, s.i, func(c byte) bool { return !endsWord(c) && !isQuote(c) && c != '\\' && c != '$' })
	if endsWord(at(s.text, end)) {
		w.text, s.i = s.text[s.i:end], end
		return w
	}
	var text []byte
	for quote := byte(0); s.i < len(s.text) && (quote != 0 || !endsWord(s.text[s.i])); s.i++ {
		switch c := s.text[s.i]; {
		case quote != 0 && c == quote:
			quote = 0
			continue
		case quote == 0 && s.opensQuote():
			quote = c
			continue
		case quote == 0 && c == '$' && at(s.text, s.i+1) == '\'':
			continue
		case c == '\\' && escapes(quote, at(s.text, s.i+1)):
			s.i++
		case quote != '\'' && w.expands < 0 && startsExpansion(s.text[s.i:]):
			w.expands = len(text)
		}
		text, w.offsets = append(text, s.text[s.i]), append(w.offsets, s.i)
	}
	w.text = string(text)
	return w
}

// opensQuote tells a quote from an apostrophe, as in "it's", and from one that is never closed.
func (s *splitter) opensQuote() bool {
	c := s.text[s.i]
	if !isQuote(c) || strings.IndexByte(s.unclosed, c) >= 0 {
		return false
	}
	ending := s.text[s.i+1 : skip(s.text, s.i+1, isLower)]
	if isLetter(at(s.text, s.i-1)) && oneOf(ending, " s t d m re ve ll ") && at(s.text, s.i+1+len(ending)) == ' ' {
		return false
	}
	closed := strings.IndexByte(s.text[s.i+1:], c) >= 0
	if !closed {
		s.unclosed += string(c)
	}
	return closed
}

// escapes reports whether a backslash escapes next. Before a letter it is more likely part of a Windows path.
func escapes(quote, next byte) bool {
	if quote == 0 {
		return next >= ' ' && !isAlnum(next)
	}
	return quote == '"' && strings.IndexByte("\"\\$`", next) >= 0
}

func startsExpansion(text string) bool {
	next := at(text, 1)
	return text[0] == '`' || text[0] == '$' && (isLetter(next) || next == '_' || next == '{' || next == '(')
}
