package applescript

import "strings"

// A token is a string, a word in lower case, or a mark that joins strings.
type token struct {
	text     string
	isString bool
	isCalled bool // a bracket follows it
}

func (t token) joins() bool { return t == token{text: "&"} || t == token{text: "+"} }

type line []token

// starts reports whether l begins with the words, outside strings.
func (l line) starts(words string) bool {
	for word := range strings.SplitSeq(words, " ") {
		if len(l) == 0 || l[0].isString || l[0].text != word {
			return false
		}
		l = l[1:]
	}
	return true
}

func (l line) firstString() string {
	for _, t := range l {
		if t.isString {
			return t.text
		}
	}
	return ""
}

// split cuts code into lines of tokens, and drops its comments.
func split(code string, isJavaScript bool) (lines []line) {
	quotes, comments := `"`, [][2]string{{"--", "\n"}, {"#", "\n"}, {"(*", "*)"}}
	if isJavaScript {
		quotes, comments = "\"'`", [][2]string{{"//", "\n"}, {"/*", "*/"}}
	}
	var current line
	for code = strings.ReplaceAll(code, "¬\n", " ") + "\n"; code != ""; {
		code = withoutComment(code, comments)
		word := code[:len(code)-len(strings.TrimLeftFunc(code, isWordCharacter))]
		switch {
		case code == "" || code[0] == '\n' || code[0] == ';':
			lines, current, code = append(lines, current), nil, code[min(1, len(code)):]
		case strings.IndexByte(quotes, code[0]) >= 0:
			var text string
			text, code = unquote(code)
			current = append(current, token{text: text, isString: true})
		case word != "":
			code = code[len(word):]
			current = append(current, token{text: strings.ToLower(word), isCalled: strings.HasPrefix(code, "(")})
		case code[0] == '&' || code[0] == '+':
			current, code = append(current, token{text: code[:1]}), code[1:]
		default:
			code = code[1:]
		}
	}
	return lines
}

func withoutComment(code string, comments [][2]string) string {
	for _, marks := range comments {
		if inside, ok := strings.CutPrefix(code, marks[0]); ok {
			if end := strings.Index(inside, marks[1]); end >= 0 {
				return inside[end:]
			}
			return ""
		}
	}
	return code
}

func isWordCharacter(r rune) bool {
	isLetter := 'a' <= r|0x20 && r|0x20 <= 'z'
	isDigit := '0' <= r && r <= '9'
	return isLetter || isDigit || r == '_' || r > 0x7f
}

// unquote cuts the string that code starts with.
func unquote(code string) (text, rest string) {
	var out []byte
	for i := 1; i < len(code); i++ {
		switch c := code[i]; {
		case c == code[0]:
			return string(out), code[i+1:]
		case c == '\\' && strings.HasPrefix(code[i+1:], "n"):
			out, i = append(out, '\n'), i+1
		case c == '\\' && i+1 < len(code):
			out, i = append(out, code[i+1]), i+1
		default:
			out = append(out, c)
		}
	}
	return string(out), ""
}
