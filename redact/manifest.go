package redact

import "strings"

// secretData returns where the entries of a Kubernetes Secret end, if the name from start to end opens them. Otherwise it returns 0.
func secretData(text string, start, end int) int {
	name := text[start:end]
	if name != "data" && name != "stringData" {
		return 0
	}
	from, _, ok := afterSeparator(text, end)
	if !ok || name == "data" && !isAboutSecret(text, start) {
		return 0
	}
	if at(text, from) == '{' {
		return skip(text, from, func(c byte) bool { return c != '}' })
	}
	indent := len(text[:start]) - len(strings.TrimRight(text[:start], " "))
	from = skip(text, end, func(c byte) bool { return c == ':' || c == '\r' || isBlank(c) })
	if at(text, from) != '\n' {
		return 0
	}
	for line := range strings.Lines(text[from:]) {
		if rest := strings.TrimLeft(line, " "); strings.TrimSpace(rest) != "" && len(line)-len(rest) <= indent {
			break
		}
		from += len(line)
	}
	return from
}

// isAboutSecret reports whether the document around a place is a Secret, or a patch for one.
func isAboutSecret(text string, place int) bool {
	const reach = 1000
	before := text[max(0, place-reach):place]
	after, _, _ := strings.Cut(text[place:min(len(text), place+reach)], "\n---")
	document := before[strings.LastIndex(before, "\n---")+1:] + after
	for _, mark := range [...]string{"kind: Secret", `kind: "Secret`, `"kind": "Secret`, `"kind":"Secret`, "patch secret"} {
		if strings.Contains(document, mark) {
			return true
		}
	}
	return false
}

// secretEntry adds the value of a name among a Secret's entries, and returns how far it read.
func (f *finder) secretEntry(end int) int {
	from, _, ok := afterSeparator(f.text, end)
	if first := at(f.text, from); !ok || first == '|' || first == '>' { // the lines of a block follow, and are read as entries too
		return end
	}
	return f.value("password", skipQuote(f.text, from), true)
}
