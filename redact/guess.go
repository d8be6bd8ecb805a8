package redact

import (
	"slices"
	"strings"
)

// guesses finds secrets in the commands of programs that have no entry: a word that
// looks like a password, after an option that often takes one or in a pipeline about credentials.
func (f *finder) guesses(pipeline []command, afterPasswordOption bool) {
	if !slices.ContainsFunc(pipeline, func(c command) bool { return slices.ContainsFunc(c.words, isMixed) }) {
		return
	}
	aboutCredentials := slices.ContainsFunc(pipeline, func(c command) bool {
		return slices.ContainsFunc(c.words, mentionsCredentials) || slices.ContainsFunc(c.files, mentionsCredentials)
	})
	for _, c := range pipeline {
		if afterPasswordOption || slices.ContainsFunc(c.files, func(w word) bool { return mentionsPassword(w.text) }) {
			for _, w := range printed(c) {
				f.guess(w, valueStart(w.text), couldBePassword)
			}
		}
		f.guessArguments(c, aboutCredentials)
	}
}

// isMixed is a quick test that passes every word that could be guessed to hold a password.
func isMixed(w word) bool {
	return len(w.text) >= shortestPassword && (has(w.text, isDigit) || has(w.text[1:], isUpper)) && !strings.Contains(w.text, " ")
}

func (f *finder) guessArguments(c command, aboutCredentials bool) {
	hasUser := slices.ContainsFunc(c.words, func(w word) bool { return oneOf(w.text, " -u -U -l --user --username /u ") })
	for i := 1; i < len(c.words); i++ {
		before, w := c.words[i-1].text, c.words[i]
		if c.takesOnlyNames(i-1) || oneOf(before, " delete remove destroy drop revoke ") {
			return // what follows is what would be lost
		}
		start := valueStart(w.text)
		if strings.HasPrefix(w.text, "-") && start > 0 {
			before, _, _ = strings.Cut(w.text, "=")
		}
		isLogin := at(w.text, start-1) == ':' && oneOf(before, " -u --user --auth --basic-auth --creds --credentials --login ")
		if start > 0 {
			before = w.text[:start-1]
		}
		isProgram := i == 1 && start == 0
		switch {
		case isLogin, hasUser && oneOf(before, " -p -pw /p "), !isProgram && mentionsPassword(before):
			f.guess(w, start, couldBePassword)
		case oneOf(before, " -p -P -w -W -k -K -pw --pw --key -key --auth /p /P send "), aboutCredentials && !namesSomething(before):
			f.guess(w, start, looksLikePassword)
		}
	}
}

func (f *finder) guess(w word, start int, fits func(string) bool) {
	value := strings.TrimSuffix(strings.TrimSuffix(w.text[start:], `\n`), `\r`)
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
	for rest, last := lastWord(w.text); last != ""; rest, last = lastWord(rest) {
		if isPasswordWord(last) ||
			oneOf(last, " login signin logon auth authenticate secret secrets token key apikey credential credentials creds user username adduser unlock encrypt decrypt psk ") {
			return true
		}
	}
	return false
}

// wantsPasswordFile reports whether a command ends as in "--password-file <(".
func (c command) wantsPasswordFile() bool {
	if len(c.words) == 0 || len(c.files) == 0 || c.files[len(c.files)-1].text != "" {
		return false
	}
	return strings.Contains(c.words[len(c.words)-1].text, "pass")
}

// mentionsPassword reports whether a subcommand or a file is named for a password, as set-password and .vault_pass are.
func mentionsPassword(name string) bool {
	if len(name) > 100 || strings.Contains(name, " ") || strings.HasPrefix(name, "-") {
		return false
	}
	_, last := lastWord(name)
	return isPasswordWord(last) && !oneOf(last, " passwd changepassword ") // these take a user
}

func isPasswordWord(word string) bool {
	return strings.Contains(word, "passw") || oneOf(word, " pass pgpass passphrase pw pwd ")
}

// namesSomething reports whether an option's value says what a command is about, as that of --secret-id does.
func namesSomething(option string) bool {
	_, last := lastWord(option)
	return strings.HasPrefix(option, "-") && oneOf(last, " u user username ") ||
		oneOf(last, " id ids name arn file path dir host project org account tenant version ref sha cursor tag query branch ") ||
		last == "token" && !SecretName(option)
}
