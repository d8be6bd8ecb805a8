// Package applescript reads what osascript runs, in AppleScript or in
// JavaScript, far enough to find its shell commands and its destructive verbs.
package applescript

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// A Script is what some code would do.
type Script struct {
	Commands []string // for a shell
	Harms    []string // what it has applications do that cannot be taken back, as words after "this call"
}

type reader struct {
	Script
	isJavaScript bool
	application  string // the latest that was named, in lower case
	variables    map[string]string
}

// Read reads code without running it.
func Read(code string, isJavaScript bool) Script {
	r := reader{isJavaScript: isJavaScript, variables: map[string]string{}}
	for _, l := range split(code, isJavaScript) {
		r.line(l)
	}
	return r.Script
}

func (r *reader) line(l line) {
	for i := range l { // it may follow its verb, as in quit app "Mail"
		if l[i:].starts("application") || l[i:].starts("app") {
			r.application = cmp.Or(strings.ToLower(l[i:min(len(l), i+3)].firstString()), r.application)
		}
	}
	for i := range l {
		switch rest := l[i:]; {
		case rest.starts("set") && len(rest) > 3 && rest[2:].starts("to"):
			r.variables[rest[1].text] = r.text(rest[3:])
		default:
			r.command(rest)
			r.verb(rest)
		}
	}
}

func (r *reader) command(l line) {
	for _, words := range []string{"do shell script", "do script", "write text", "doshellscript", "doscript"} {
		if l.starts(words) {
			r.Commands = append(r.Commands, r.text(l[strings.Count(words, " ")+1:]))
		}
	}
}

// The bounds on one expression. Past them, the rest is a gap.
const (
	maxTerms = 100
	maxText  = 1 << 16
)

// text returns the value of strings and variables that are joined by & or +.
func (r *reader) text(l line) string {
	var text strings.Builder
	for range maxTerms {
		quoted := l.starts("quoted form of")
		if quoted {
			l = l[3:]
		}
		if len(l) == 0 {
			return text.String()
		}
		value, known := r.variables[l[0].text]
		switch {
		case l[0].isString:
			value = l[0].text
		case !known:
			value = gap.New(gap.Unknown, l[0].text)
		}
		if quoted {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		if text.Len()+len(value) > maxText {
			break
		}
		text.WriteString(value)
		join := slices.IndexFunc(l[:min(len(l), maxTerms)], token.joins)
		if join < 0 {
			return text.String()
		}
		l = l[join+1:]
	}
	return text.String() + gap.Rest("a long AppleScript expression")
}

func (r *reader) verb(l line) {
	// In JavaScript a verb is a method; any other word is the script's own.
	isOwnWord := r.isJavaScript && !l[0].isCalled
	if l[0].isString || isOwnWord {
		return
	}
	if does := r.harm(l); does != "" {
		r.Harms = append(r.Harms, does)
	}
}

func (r *reader) harm(l line) string {
	is := func(applications ...string) bool {
		return slices.ContainsFunc(applications, func(name string) bool { return strings.HasSuffix(r.application, name) })
	}
	switch verb := l[0].text; {
	case r.application == "":
	case verb == "delete", verb == "erase", verb == "empty" && is("finder"):
		return "has " + r.application + " delete something"
	case verb == "move" && is("finder", "system events", "mail"), verb == "replacing" && is("finder"):
		return "has " + r.application + " move or replace something"
	case l.starts("shut down"), l.starts("log out"), verb == "shutdown", verb == "logout", verb == "restart":
		return "shuts the machine down, restarts it or logs the person out"
	case verb == "send" && is("mail", "messages", "outlook"):
		return "sends a message in the person's name"
	case l.starts("make login item"), l.starts("make new login item"):
		return "adds a program that starts at every login"
	case verb == "quit" && is("terminal", "iterm", "iterm2", "ghostty", "warp", "code", "cursor"):
		return "quits " + r.application + ", where the agent may be running"
	case l.starts("saving no"):
		return "closes documents without saving them"
	}
	return ""
}
