package zsh

import "strings"

// SpellOut rewrites zsh's short forms of if, which the library cannot parse,
// as chains: "if [[ a ]] { b } else { c }" becomes "[[ a ]] && { b } || { c }".
// A chain may run more arms than the original, never fewer. The length stays
// the same, and so do the places of the commands. It also drops the empty command in "a & ;".
func SpellOut(script string) string {
	text := []byte(strings.NewReplacer("} else {", "} ||   {", "&! ;", "&!  ", "&| ;", "&|  ", " & ;", " &  ").Replace(script))
	for at := 0; ; at += len("if ") {
		found := strings.Index(script[at:], "if ")
		if found < 0 {
			return string(text)
		}
		at += found
		test := shortTest(script[at+len("if "):])
		switch before := script[:at]; {
		case test == "":
		case strings.HasSuffix(before, "} el"):
			copy(text[at-len("el"):], "||"+test+" &&")
		case before == "" || strings.ContainsAny(before[at-1:], " \t\n;({&|"):
			copy(text[at:], test+" &&")
		}
	}
}

// longestTest keeps the search for the end of each test short.
const longestTest = 1000

// shortTest returns the [[ ]] or (( )) that text starts with, if a command follows it in place of "then".
func shortTest(text string) string {
	line, _, _ := strings.Cut(text[:min(len(text), longestTest)], "\n")
	if !strings.HasPrefix(line, "[[") && !strings.HasPrefix(line, "((") {
		return ""
	}
	for i := 2; i+3 < len(line); i++ {
		if line[i:i+3] != "]] " && line[i:i+3] != ")) " {
			continue
		}
		switch next := strings.TrimLeft(line[i+3:], " "); {
		case strings.HasPrefix(next, "&&"), strings.HasPrefix(next, "||"):
		case next == "", next[0] == ';', strings.HasPrefix(next, "then"):
			return ""
		default:
			return line[:i+2]
		}
	}
	return ""
}
