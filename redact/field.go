package redact

import "strings"

// A trail is what the words before a name say about it.
type trail struct {
	previous string
	// A record such as {"name": "API_KEY", "value": "…"} has its fields in either order.
	secretName, value mention
	identified        int // the end of SQL's IDENTIFIED, or of PASSWORD FOR
	secretData        int // the end of a Kubernetes Secret's entries
}

// A mention is a place in the text; 0 if there is none.
type mention struct{ at, words int }

// maxBetween is how many words may stand between a record's name and its value.
const maxBetween = 5

// record adds the value of a record whose name, in another field, says that it is secret.
func (f *finder) record(t *trail, start, end int) {
	text, name := f.text, f.text[start:end]
	t.secretName.words++
	t.value.words++
	sameRecord := func(m mention) bool {
		between := text[min(m.at, start):start]
		return m.at > 0 && m.words <= maxBetween && len(between) < 300 && !strings.ContainsAny(between, "{};|") &&
			!strings.Contains(between, " - ") && !strings.Contains(between, "\n- ") && !strings.Contains(between, "/>")
	}
	if isValueField(name) || name == "string" && at(text, start-1) == '<' {
		from, ok := fieldValue(text, start, end)
		if !ok {
			return
		}
		if t.value = (mention{at: from}); sameRecord(t.secretName) {
			f.value("password", from, true)
			t.value = mention{}
		}
		t.secretName = mention{}
	} else if SecretName(name) {
		if t.secretName = (mention{at: end}); oneOf(strings.ToLower(t.previous), " name key ") && sameRecord(t.value) {
			f.value("password", t.value.at, true)
		}
	}
}

func isValueField(name string) bool {
	return len(name) < 20 && oneOf(strings.ToLower(strings.TrimLeft(name, "-")), " value val parametervalue stringvalue secretvalue default ")
}

// fieldValue returns where the value of a field, an option or an XML element starts.
func fieldValue(text string, start, end int) (from int, ok bool) {
	switch from, _, ok = afterSeparator(text, end); {
	case ok:
	case at(text, start-1) == '<' && at(text, end) == '>':
		from = end + 1
	case text[start] == '-' && isBlank(at(text, end)):
		from = skip(text, end, isBlank)
	default:
		return 0, false
	}
	return skipQuote(text, from), true
}

// statement adds the password that follows a keyword of SQL.
func (f *finder) statement(t *trail, start, end int) {
	text, name := f.text, f.text[start:end]
	from := skip(text, end, func(c byte) bool { return c <= ' ' || c == '(' })
	is := func(keyword string) bool { return strings.EqualFold(name, keyword) }
	switch near := t.identified > 0 && start-t.identified < 80; {
	case is("identified"):
		t.identified = end
	case is("for") && strings.EqualFold(t.previous, "password"):
		if equals := strings.IndexByte(text[end:min(len(text), end+80)], '='); equals >= 0 {
			f.quotedValue(skip(text, end+equals+1, isBlank))
		}
	case near && (is("by") || is("replace")):
		if !f.quotedValue(from) && followsAccountStatement(text, start) {
			f.value("password", from, !oneOf(strings.ToLower(text[from:skip(text, from, isLetter)]), " password random values "))
		}
	case (is("password") || is("secret")) && from > end && followsAccountStatement(text, start):
		f.quotedValue(from)
	}
}

// quotedValue adds a string of SQL, and reports whether there is one at i.
func (f *finder) quotedValue(i int) bool {
	if strings.IndexByte("NE", at(f.text, i)) >= 0 {
		i++
	}
	from := skip(f.text, i, func(c byte) bool { return isQuote(c) || c == '\\' })
	if from > i && from-i < 6 && !isBlank(at(f.text, from)) {
		f.value("password", from, true)
	}
	return from > i
}

func followsAccountStatement(text string, i int) bool {
	before := strings.ToLower(text[max(0, i-200):i])
	for start := range strings.SplitSeq("create user,alter user,create role,alter role,create login,alter login,grant ,set password,user mapping,create secret", ",") {
		if strings.Contains(before, start) {
			return true
		}
	}
	return false
}

// beside adds a value that only stands next to a telling name, as in "requirepass …" and
// put("password", "…"). A name of something could stand there too, so it must look like a password.
func (f *finder) beside(name string, end int) {
	text := f.text
	from := skip(text, end, func(c byte) bool { return isBlank(c) || isQuote(c) || strings.IndexByte(`\,(:`, c) >= 0 })
	if strings.HasPrefix(text[from:], "is ") {
		from = skipQuote(text, from+len("is "))
	}
	if from == end || from-end > 12 {
		return
	}
	isSetting := strings.Contains(name, ".") && mentionsPassword(name)
	if value := text[from:f.valueEnd(from)]; looksLikePassword(value) || isSetting && couldBePassword(value) {
		f.add("password", from, from+len(value), false)
	}
}

// call adds the password among the strings that a function such as login("me", "…") is given.
func (f *finder) call(name string, open int) {
	if _, last := lastWord(name); !oneOf(last, " login auth authenticate connect connection credential credentials bind signin password token client pdo mysqli ftp smtp imap decrypt unlock ") {
		return
	}
	text := f.text[:min(len(f.text), open+300)]
	for i, n := open, 0; i < len(text) && text[i] != ')' && text[i] != '\n'; i++ {
		if !isQuote(text[i]) {
			continue
		}
		end := f.valueEnd(i + 1)
		if value := f.text[i+1 : end]; looksLikePassword(value) || n > 0 && couldBePassword(value) {
			f.add("password", i+1, end, false)
		}
		i, n = skip(text, end, func(c byte) bool { return c != text[i] }), n+1
	}
}
