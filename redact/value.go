package redact

import "strings"

// namedValues finds the values that follow a telling name: assignments, fields,
// headers, query parameters and flags.
func (f *finder) namedValues() {
	text, previous := f.text, ""
	for start := 0; start < len(text); {
		end := skip(text, start, isDotted)
		if end == start {
			start++
			continue
		}
		if afterEscape(text, start+1) {
			start++
		}
		word := text[start:end]
		next := f.named(start, end, previous)
		previous, start = word, max(end, next)
	}
}

// named adds the value of the name from start to end, and returns how far it read.
func (f *finder) named(start, end int, previous string) int {
	text, name := f.text, f.text[start:end]
	before := at(text, start-1)
	if len(name) < 3 || before == '$' && at(text, end) != ' ' || before == '{' && at(text, start-2) == '$' {
		return end // a use of a variable, as in $TOKEN:x or ${TOKEN:-x}
	}
	if name == "Bearer" && at(text, end) == ' ' && !strings.HasPrefix(text[end:], " realm=") && !strings.HasPrefix(text[end:], " error=") {
		return f.value("authorization", end+1, false)
	}
	from, tight, ok := afterSeparator(text, end)
	if !ok {
		netrc := name == "password" && strings.Contains(text[max(0, start-100):start], "login ")
		if !isBlank(at(text, end)) || name[0] != '-' && previous != "set" && !netrc {
			return end
		}
		from = skip(text, end, isBlank)
	}
	kind := kindOf(name, before == '?' || before == '&' || before == ';')
	value := skipQuote(text, from)
	switch {
	case kind == "", !ok && at(text, value) == '-', before == '/' && at(text, end) == ':' && !tight && value == end+1:
		return end // the last is a path or an image, as in /run/secret:ro
	case kind == "authorization":
		return f.header(name, value)
	case !ok:
		return f.value(kind, value, name[0] == '-' && previous != "--" && strings.Contains(strings.ToLower(name), "pass"))
	}
	return f.value(kind, value, tight || value > from)
}

// afterSeparator returns where the value starts if a name that ends at i is
// given one. A tight separator is a bare "=", as shells and URLs have it.
func afterSeparator(text string, i int) (from int, tight, ok bool) {
	from = skipQuote(text, i)
	if from > i && at(text, from) == ']' {
		from++
	}
	from = skip(text, from, isBlank)
	switch first, second := at(text, from), at(text, from+1); {
	case first == ':' && second == '=', first == '=' && second == '>':
		from += 2
	case first == second:
		return 0, false, false // a comparison or a scope
	case first == '=' && from == i:
		return from + 1, true, true // after TOKEN= and a space comes a command
	case first == ':', first == '=':
		from++
	default:
		return 0, false, false
	}
	return skip(text, from, isBlank), false, true
}

// value adds the value at start unless it is code, a path or a placeholder.
// If literal, its place shows that even a plain word is a value, not a name.
func (f *finder) value(kind string, start int, literal bool) (end int) {
	text := f.text
	end = valueEnd(text, start)
	value := strings.TrimRight(text[start:end], ".:")
	switch {
	case value == "", isPlaceholder(value), isPath(value), strings.Contains(value, "://"), at(text, end) == '\\' && len(value) == 1:
		return end
	case !isQuote(at(text, start-1)) && isCode(value, at(text, end)):
		return end
	case !literal && (len(value) < 6 || isIdentifier(value)):
		return end
	case len(value) >= 4:
		generated := looksGenerated(value)
		if !generated && kind != "authorization" && kind != "signature" {
			kind = "password"
		}
		f.add(kind, start, start+len(value), generated && kind != "signature")
	}
	if at(text, start-1) == '\'' {
		return f.restOfQuoted(end)
	}
	return end
}

// restOfQuoted adds what follows punctuation in a password such as 'k3$Xp9;Tz4q'.
// The quotes may yet reach eval, so the punctuation and any word stay visible.
func (f *finder) restOfQuoted(i int) int {
	for strings.IndexByte("$&;|<>(){}[],", at(f.text, i)) >= 0 {
		start := i + 1
		i = valueEnd(f.text, start)
		if part := f.text[start:i]; len(part) >= 4 && has(part, isUpper) && has(part, isLower) && isJumbled(part) && !isPath(part) {
			f.add("password", start, i, false)
		}
	}
	return i
}

// isCode reports whether an unquoted value is an expression, given what follows it.
func isCode(value string, next byte) bool {
	if !all(value, isDotted) {
		return false
	}
	return next == '(' || next == '[' || isIdentifier(value) && (strings.Contains(value, ".") || next == ',' || next == ')')
}

// isIdentifier reports whether a value could be a name in a program, or a word of prose.
func isIdentifier(value string) bool {
	value = strings.TrimLeft(strings.TrimRight(value, "!?*"), "!*")
	for part := range strings.SplitSeq(value, "::") {
		if !all(part, isDotted) || has(part, isDigit) && !strings.ContainsAny(part, "._") {
			return false
		}
	}
	return !looksGenerated(value)
}

// header adds the credentials in an Authorization or Cookie header.
func (f *finder) header(name string, start int) (end int) {
	text := f.text
	if !strings.HasSuffix(strings.ToLower(name), "cookie") {
		end = skip(text, start, isWord)
		if at(text, end) == ' ' && oneOf(strings.ToLower(text[start:end]), " bearer basic token bot apikey api-key key negotiate ntlm ssws ") {
			start = end + 1
		}
		return f.value("authorization", start, false)
	}
	for end = start; ; start = skip(text, end+1, isBlank) {
		equals := skip(text, start, isDotted)
		if at(text, equals) != '=' {
			return end
		}
		if end = f.value("authorization", equals+1, false); at(text, end) != ';' {
			return end
		}
	}
}
