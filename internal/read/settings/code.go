package settings

import (
	"slices"
	"strings"
)

// maxExpression is how much of a value in code is looked at.
const maxExpression = 2000

// parseCode reads JSON, HCL and settings that are written as code: each
// key: value, key = value, key => value define(key, value) or setdefault(key, value), under the brackets around it.
func parseCode(text string) (all []Setting) {
	var keys []string
	var last, beforeLast string // the latest words or strings
	for text != "" && len(all) < maxSettings && len(keys) < maxDepth {
		var token string
		token, text = nextToken(text)
		isDefined := token == "," && (beforeLast == "define" || beforeLast == "setdefault")
		switch {
		case token == "{" || token == "[" || token == "(":
			keys = under(keys, last)
		case token == "}" || token == "]" || token == ")":
			keys = keys[:max(0, len(keys)-1)]
		case token == ":" || token == "=" || isDefined:
			if value := expression(strings.TrimPrefix(text[:min(len(text), maxExpression)], ">")); value != "" {
				all = append(all, Setting{under(keys, last), value})
			}
			beforeLast = ""
		case isQuote(token[0]) || isWordByte(token[0]):
			beforeLast, last = last, strings.Trim(token, "\"'`")
		}
	}
	return withDefault(all)
}

// withDefault adds default.name for the object that is marked as the default, as in Azure's profile.
func withDefault(all []Setting) []Setting {
	name := ""
	for _, s := range all {
		switch key := s.Keys[len(s.Keys)-1]; {
		case key == "name" && !slices.Contains(s.Keys, "user"):
			name = s.Value
		case key == "isDefault" && s.Value == "true":
			return append(all, Setting{[]string{"default", "name"}, name})
		}
	}
	return all
}

func isWordByte(c byte) bool {
	isDigit, isLetter := '0' <= c && c <= '9', 'a' <= c|0x20 && c|0x20 <= 'z'
	return c == '_' || isDigit || isLetter
}

func wordEnd(text string) (end int) {
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return end
}

// nextToken returns a string with its quotes, a word or one other byte. A comment is a space.
func nextToken(text string) (token, rest string) {
	end := max(1, wordEnd(text))
	switch {
	case text[0] == '#' || strings.HasPrefix(text, "//"):
		_, rest, _ = strings.Cut(text, "\n")
		return "\n", rest
	case strings.HasPrefix(text, "/*"):
		_, rest, _ = strings.Cut(text, "*/")
		return " ", rest
	case isQuote(text[0]):
		for ; end < len(text) && text[end] != text[0] && text[end] != '\n'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(text))
	}
	return text[:end], text[end:]
}

// operands returns the strings and words of the expression that text starts with.
func operands(text string) (found []string) {
	for depth := 0; text != ""; {
		var token string
		token, text = nextToken(text)
		endsLine := token == "\n" && len(found) > 0 && !strings.ContainsAny((strings.TrimSpace(text) + " ")[:1], "|?")
		switch {
		case len(found) == 0 && (token == "[" || token == "{"):
			return nil
		case token == "(" || token == "[" || token == "{":
			depth++
		case token == ")" || token == "]" || token == "}":
			depth--
		case isQuote(token[0]) || isWordByte(token[0]):
			found = append(found, token)
		}
		ends := depth == 0 && (endsLine || token == "," || token == ";")
		if depth < 0 || ends {
			break
		}
	}
	return found
}

// expression turns code into a value: a literal, a variable with its default, or else Unknown.
// So process.env.HOST || "db", ENV.fetch("HOST") { "db" } and env('HOST', 'db') are all ${HOST:-db}.
func expression(code string) string {
	found := operands(code)
	var variables []string
	readsVariables, fallback := false, ""
	for _, token := range found {
		text, isString := strings.Trim(token, "\"'`"), isQuote(token[0])
		switch lower := strings.ToLower(token); {
		case len(found) == 1 && isString:
			return templated(text)
		case len(found) == 1 && isPlainLiteral(token):
			return token
		case readsVariables && isVariableName(text):
			variables = append(variables, text)
		case isString && readsVariables && fallback == "":
			fallback = templated(text)
		case !isString:
			readsVariables = readsVariables || strings.Contains(lower, "env") || lower == "config"
		}
	}
	isDjangoHelper := slices.Contains(found, "dj_database_url") || slices.Equal(found, []string{"env", "db"})
	switch {
	case variables == nil && isDjangoHelper: // which need not name its variable
		variables = []string{"DATABASE_URL"}
	case variables == nil && found != nil:
		return Unknown
	}
	for _, name := range slices.Backward(variables) {
		fallback = "${" + name + ":-" + fallback + "}"
	}
	return fallback
}

func isPlainLiteral(word string) bool { return word == "true" || word[0] <= '9' }

func isVariableName(text string) bool {
	return text != "" && text[0] > '9' && wordEnd(text) == len(text) && text == strings.ToUpper(text)
}
