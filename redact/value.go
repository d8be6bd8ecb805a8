package redact

import "strings"

// namedValues finds the values that follow a telling name: assignments, fields,
// headers, query parameters and flags.
func (f *finder) namedValues() {
	text, t := f.text, trail{}
	for start := 0; start < len(text); {
		end := skip(text, start, isDotted)
		if end == start {
			start++
			continue
		}
		if afterEscape(text, start+1) {
			start++
		}
		next := end
		if start < end {
			f.record(&t, start, end)
			f.statement(&t, start, end)
			f.typedPassword(start, end)
			if next = f.named(start, end, t.previous); start < t.secretData {
				next = max(next, f.secretEntry(end))
			} else {
				t.secretData = secretData(text, start, end)
			}
		}
		t.previous, start = text[start:end], max(end, next)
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
	kind := kindOf(name, before == '?' || before == '&' || before == ';')
	if kind == "" {
		if mayNameSecret(name) {
			f.doubtful(end, before == '?' || before == '&' || strings.Contains(name, "-"))
		}
		if at(text, end) == '(' {
			f.call(name, end)
		}
		return end
	}
	return f.secretNamed(kind, start, end, previous)
}

// doubtful adds the value of a name such as "key", if it looks like a password.
// In a request, so does hexadecimal, which elsewhere is a checksum.
func (f *finder) doubtful(end int, inRequest bool) {
	if from, _, ok := afterSeparator(f.text, end); ok {
		from = skipQuote(f.text, from)
		if value := f.text[from:f.valueEnd(from)]; looksLikePassword(value) || inRequest && all(value, isHex) && looksGenerated(value) {
			f.add("password", from, from+len(value), false)
		}
	}
}

// secretNamed is named for a name that says that its value is a secret of some kind.
func (f *finder) secretNamed(kind string, start, end int, previous string) int {
	text, name, before := f.text, f.text[start:end], at(f.text, start-1)
	if at(text, end) == '(' {
		f.call(name, end)
	}
	if before == '<' && at(text, end) == '>' {
		return f.value(kind, end+1, strings.HasPrefix(text[f.valueEnd(end+1):], "</"))
	}
	from, tight, ok := afterSeparator(text, end)
	if !ok {
		netrc := name == "password" && strings.Contains(text[max(0, start-100):start], "login ")
		if introduced := name[0] == '-' || oneOf(previous, " set setx setenv ENV ") || netrc; !introduced || !isBlank(at(text, end)) {
			f.beside(name, end)
			return end
		}
		from = skip(text, end, isBlank)
	}
	value := skipQuote(text, from)
	if user := skip(text, value, isWord); strings.HasSuffix(name, "_AUTH") && user > value && at(text, user) == '/' {
		value = user + 1 // user/password
	}
	if at(text, from) == 'N' && at(text, from+1) == '\'' { // SQL Server's strings
		value += 2
	}
	switch {
	case value > from && ok && before == text[value-1] && !isQuote(at(text, end)) && at(text, end) != '\\':
		return f.value(kind, value, false) // the quote closes a text, as in grep "password=" file
	case !ok && at(text, value) == '-', before == '/' && at(text, end) == ':' && !tight && value == end+1:
		return end // the last is a path or an image, as in /run/secret:ro
	case kind == "authorization":
		return f.header(name, value)
	case !ok:
		return f.value(kind, value, name[0] == '-' && previous != "--" && strings.Contains(strings.ToLower(name), "pass"))
	}
	return f.value(kind, value, name != "--secret" && (tight || value > from)) // that option often names one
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
	end = f.valueEnd(start)
	value, quoted := text[start:end], isQuote(at(text, start-1))
	if !quoted || !isQuote(at(text, end)) {
		value = strings.TrimRight(value, ".:")
	}
	if replacement, ok := strings.CutSuffix(strings.TrimSuffix(value, "g"), "/"); ok && couldBePassword(replacement) {
		value = replacement // as in sed's s/old/password=new/
	}
	switch {
	case len(value) < shortestValue, standsForSecret(value):
		if len(value) < 100 {
			return start // another name may follow in it
		}
	case !quoted && isCode(value, at(text, end)):
	case !literal && (len(value) < 6 || isIdentifier(value)):
	default:
		generated := looksGenerated(value) && valueEnd(value, 0) == len(value)
		if !generated && kind != "authorization" && kind != "signature" {
			kind = "password"
		}
		f.add(kind, start, start+len(value), generated && kind != "signature")
	}
	return end
}

// valueEnd returns the end of the value at start. One that is closed by a quote or
// a tag may hold any punctuation, and a bare one only if it then looks like a password.
func (f *finder) valueEnd(start int) int {
	text := f.text[start:min(len(f.text), start+300)]
	opener, plain := at(f.text, start-1), valueEnd(f.text, start)
	closer := opener
	if opener == '>' {
		closer = '<'
	}
	end := skip(text, 0, func(c byte) bool { return c != closer && c != '\n' })
	enclosed := (isQuote(closer) || closer == '<') && at(text, end) == closer && !isAlnum(at(text, end+1))
	if !enclosed {
		end = skip(text, 0, func(c byte) bool { return c > ' ' && !isQuote(c) })
	}
	value := strings.TrimRight(text[:end], `\`)
	if opener != '\'' || isVariable(strings.TrimPrefix(value, "$")) && strings.HasPrefix(value, "$") {
		value = value[:beforeVariable(value)]
	}
	if !enclosed {
		value = withoutNextField(value)
	}
	value = value[:f.hideable(value)]
	isCall := isCode(f.text[start:plain], at(f.text, plain)) && !strings.ContainsAny(value, "!#%^$?") && strings.ContainsAny(text[:end], ")]")
	if enclosed || looksLikePassword(value) && !isCall {
		return max(plain, start+len(value))
	}
	return plain
}

// withoutNextField cuts a bare value where another field starts, as in a query or a connection string.
func withoutNextField(value string) string {
	for i := range len(value) {
		if strings.IndexByte(";&,", value[i]) < 0 {
			continue
		}
		end := skip(value, i+1, isDotted)
		if name := value[i+1 : end]; name != "" && (end == len(value) || value[end] == '=' || value[end] == ':') && (!has(name, isUpper) || !isJumbled(name)) {
			return value[:i]
		}
	}
	return strings.TrimRight(value, ";,&|)]}>")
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
	value = strings.TrimLeft(strings.TrimRight(value, "!?*_"), "!*")
	for part := range strings.SplitSeq(value, "::") {
		if !all(part, isDotted) || has(part, isDigit) && !strings.ContainsAny(part, "._") {
			return false
		}
	}
	tail := value[strings.LastIndexByte(value, '.')+1:]
	return !looksGenerated(value) && (!all(tail, isAlnum) || !hasInnerDigit(tail) || !looksLikePassword(tail))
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
