package redact

import "strings"

// typedPassword adds what a script for expect sends in answer to a prompt for a password.
func (f *finder) typedPassword(start, end int) {
	if name := f.text[start:end]; name != "send" && !strings.HasSuffix(name, ".sendline") {
		return
	}
	before := strings.ToLower(f.text[max(0, start-120):start])
	prompt := max(strings.LastIndex(before, "password"), strings.LastIndex(before, "passphrase"))
	if prompt < 0 || !strings.Contains(before[:prompt], "expect") || strings.Contains(before[prompt:], "send") {
		return
	}
	from := skip(f.text, end, func(c byte) bool { return isBlank(c) || strings.IndexByte(`-(\`, c) >= 0 })
	if isQuote(at(f.text, from)) {
		f.value("password", from+1, true)
	}
}
