package redact

import (
	"slices"
	"strings"
)

// guesses finds secrets in the commands of programs that have no entry: a word that
// looks like a password, after an option that often takes one or in a pipeline about credentials.
func (f *finder) guesses(pipeline []command) {
	aboutCredentials := slices.ContainsFunc(pipeline, func(c command) bool {
		return slices.ContainsFunc(c.words, mentionsCredentials) || slices.ContainsFunc(c.files, mentionsCredentials)
	})
	for _, c := range pipeline {
		hasUser := slices.ContainsFunc(c.words, func(w word) bool { return oneOf(w.text, " -u -U -l --user --username /u ") })
		for i := 1; i < len(c.words); i++ {
			before, w := c.words[i-1].text, c.words[i]
			if c.takesOnlyNames(i-1) || oneOf(before, " delete remove destroy drop revoke ") {
				break // what follows is what would be lost
			}
			start := valueStart(w.text)
			if start > 0 {
				before = w.text[:start-1]
			}
			likely := oneOf(before, " -p -P -w -W -k -K -pw --pw --key -key --auth /p /P ") || aboutCredentials && !namesSomething(before)
			if hasUser && oneOf(before, " -p -P -w -pw /p ") {
				f.guess(w, start, couldBePassword)
			} else if likely {
				f.guess(w, start, looksLikePassword)
			}
		}
	}
}

func (f *finder) guess(w word, start int, fits func(string) bool) {
	value := strings.TrimSuffix(w.text[start:], `\n`)
	if w.expands >= 0 || !fits(value) || f.hideable(value) < len(value) {
		return
	}
	// With quotes inside, it is a piece of JSON or of a program, and no argument.
	if from, to := w.source(start, start+len(value)); to-from == len(value) {
		f.add("password", from, to, false)
	}
}

// valueStart returns where the value starts in --name=value, user:value and the like, or 0.
func valueStart(arg string) (start int) {
	for {
		end := skip(arg, start, func(c byte) bool { return isDotted(c) || c == '*' || c == '/' || c == '@' })
		if next := at(arg, end); next != '=' && next != ':' || len(arg)-end <= shortestPassword || looksLikePassword(arg[start:end]) {
			return start
		}
		start = end + 1
	}
}

func mentionsCredentials(w word) bool {
	if len(w.text) > 100 || strings.Contains(w.text, " ") {
		return false
	}
	_, last := lastWord(w.text)
	return strings.Contains(last, "pass") && last != "bypass" ||
		oneOf(last, " login signin logon auth authenticate secret secrets token key apikey credential credentials creds user username adduser unlock encrypt decrypt pw pwd psk ")
}

// namesSomething reports whether an option's value says what a command is about, as that of --secret-id does.
func namesSomething(option string) bool {
	_, last := lastWord(option)
	return strings.HasPrefix(option, "-") && oneOf(last, " u user username ") ||
		oneOf(last, " id ids name arn file path dir host project org account tenant version ref sha cursor ") ||
		last == "token" && !SecretName(option)
}
