package settings

import "strings"

// Unknown stands for a part of a value that only running something would tell.
const Unknown = "\x00"

// templated respells the code in a value: ERB, Jinja, and the references of Symfony and of template strings.
func templated(value string) string {
	for _, marks := range [...][2]string{{"<%=", "%>"}, {"{{", "}}"}, {"#{", "}"}, {"${process.", "}"}, {"%env(", ")%"}} {
		var done strings.Builder
		for {
			before, rest, found := strings.Cut(value, marks[0])
			if !found {
				break
			}
			var code string
			if code, value, _ = strings.Cut(rest, marks[1]); marks[0] == "%env(" {
				code = "env " + code
			}
			done.WriteString(before + expression(code))
		}
		value = done.String() + value
	}
	return value
}

// Expand puts in the variables of $NAME, ${NAME}, ${NAME:-default} and Spring's ${NAME:default}.
func Expand(value string, variable func(name string) string) string {
	var out strings.Builder
	for range maxSettings {
		before, rest, found := strings.Cut(value, "$")
		if out.WriteString(before); !found {
			return out.String()
		}
		inner, braced := strings.CutPrefix(rest, "{")
		name := inner[:wordEnd(inner)]
		if value = inner[len(name):]; name == "" {
			out.WriteString("$")
			continue
		}
		set := variable(name)
		if out.WriteString(set); braced {
			end := closing(value)
			fallback := strings.TrimPrefix(strings.TrimPrefix(value[:end], ":"), "-")
			if value = value[min(end+1, len(value)):]; set == "" {
				value = fallback + value
			}
		}
	}
	return Unknown
}

// closing returns the place of the brace that closes one which stands before text.
func closing(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(text)
}
