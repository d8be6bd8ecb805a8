package redact

import (
	"encoding/base64"
	"strings"
)

// randomRuns finds long runs of base64 that nothing else explains.
func (f *finder) randomRuns() {
	const shortest = 32
	text, explained := f.text, map[int]bool{}
	for _, m := range f.found {
		explained[m.Start] = m.Name == "webhook"
	}
	for start := 0; start < len(text); start++ {
		if afterEscape(text, start+2) && at(text, start-1) == '%' {
			start += 2
		}
		end := skip(text, start, func(c byte) bool { return isBase64(c) || isWord(c) })
		if end-start >= shortest && !explained[start] && isLoneRun(text, start, end) {
			f.add("random", start, skip(text, end, func(c byte) bool { return c == '=' }), false)
		}
		start = end
	}
}

func isLoneRun(text string, start, end int) bool {
	run, before := text[start:end], text[max(0, start-8):start]
	switch {
	case strings.IndexByte(`.~\$`, at(text, start-1)) >= 0, run[0] == '/', run[0] == '-',
		at(text, end) == '.' && isAlnum(at(text, end+1)), isPath(run):
		return false // part of a path, an address, an option or a variable
	case strings.HasSuffix(before, "h1:"), strings.HasSuffix(before, "SHA256:"), strings.HasSuffix(before, "base64,"),
		strings.HasPrefix(run, "sha") && isDigit(run[3]), strings.HasPrefix(run, "AAAA"):
		return false // a checksum, an inline image or a public key
	}
	joined := 6*(strings.Count(run, "_")+strings.Count(run, "-")) > len(run) // as in a constant's name
	return has(run, isUpper) && has(run, isLower) && !joined && !all(run, isHex) && isJumbled(run) && !isEncodedCode(run)
}

// isJumbled tells generated text from words. In names, however they are
// joined, most letters belong to a lower-case run with a vowel in it.
func isJumbled(text string) bool { return spellsLess(text, 55) }

// spellsLess reports whether less than a percentage of the letters in text are in words.
func spellsLess(text string, percent int) bool {
	letters, spelled := 0, 0
	for i := 0; i < len(text); i++ {
		if !isLetter(text[i]) {
			continue
		}
		end := skip(text, i+1, isLower)
		if end == i+1 && !isLetter(at(text, i-1)) { // perhaps a word in capitals
			if caps := skip(text, i, isUpper); caps > i && !isAlnum(at(text, caps)) {
				end = caps
			}
		}
		if letters += end - i; isSpelled(text[i:end]) {
			spelled += end - i
		}
		i = end - 1
	}
	return spelled*100 < letters*percent
}

// isSpelled reports whether a run of letters could be a word.
func isSpelled(word string) bool {
	vowels, consonants := 0, 0
	for i := range len(word) {
		if strings.IndexByte("aeiouy", word[i]|0x20) >= 0 {
			vowels, consonants = vowels+1, 0
		} else if consonants++; consonants > 5 {
			return false
		}
	}
	return len(word) >= 3 && vowels*5 >= len(word)
}

// looksGenerated reports whether a value came from a generator, not a keyboard.
func looksGenerated(value string) bool {
	if len(value) >= 32 && all(value, isHex) {
		return has(value, isLetter) && has(value, isDigit)
	}
	mixed := has(value, isUpper) && has(value, isLower) || has(value, isDigit) && !strings.ContainsAny(value, "-_.:")
	return len(value) >= 16 && mixed && isJumbled(value)
}

// isEncodedCode reports whether a run is base64 of text, UTF-16 or gzip. That
// may be a program, which the reader must be able to decode.
func isEncodedCode(run string) bool {
	var buffer [48]byte
	n, err := base64.RawStdEncoding.Decode(buffer[:], []byte(run[:min(64, len(run)&^3)]))
	isText := func(c byte) bool { return ' ' <= c && c <= '~' || c == 0 || '\t' <= c && c <= '\r' }
	return strings.HasPrefix(run, "H4sI") || err == nil && all(string(buffer[:n]), isText)
}

// isPath reports whether a value names a file. Base64 has slashes too, but no words between them.
func isPath(value string) bool {
	if value[0] == '\\' || strings.HasPrefix(value[1:], `:\`) || strings.HasPrefix(value[1:], ":/") {
		return true
	}
	if !strings.Contains(value, "/") {
		return value[0] == '~' || value[0] == '.' || hasFileSuffix(value)
	}
	if rooted := value[0] == '/' && len(value) < 24; !rooted && strings.ContainsAny(value, "!#^&;|<>") && has(value, isDigit) && has(value, isUpper) && changesOften(value) {
		return false
	}
	if len(value) < 24 || !isJumbled(value) || strings.Contains(value, "..") || value[0] == '~' || value[0] == '.' {
		return true
	}
	for part := range strings.SplitSeq(value, "/") {
		if oneOf(part, " tmp src var srv etc usr opt mnt dist ") || len(part) > 3 && all(part, isLower) && isSpelled(part) {
			return true
		}
	}
	return false
}

func hasFileSuffix(value string) bool {
	dot := strings.LastIndexByte(value, '.')
	return dot > 0 && oneOf(value[dot+1:], " json yaml yml toml txt pem key crt p12 pfx env conf cfg ini sh py js ts go db sql gpg md ")
}

// isPlaceholder reports whether a value only stands for a secret.
func isPlaceholder(value string) bool {
	if !has(value, isAlnum) {
		return true
	}
	switch first, last := value[0], value[len(value)-1]; first {
	case '@':
		return !has(value, isUpper) || !isJumbled(value) || isPath(value[1:]) // a file to read
	case '%', '!':
		return last == first || len(value) < 3
	case '{', '<', '[':
		closed := last == first+2 // the closing bracket is two further in ASCII
		return closed && !strings.Contains(value, `":`) || value[1] == first
	}
	return oneOf(strings.ToLower(value), " true false null none nil undefined yes off string required optional include omit same-origin inherit read write ")
}

// isSample reports whether a value is from documentation or a test.
func isSample(value string) bool {
	lower := strings.ToLower(value)
	for mark := range strings.FieldsSeq("example xxxxxx 000000 aaaaaaaa 123456 abcdef fakefake dummy placeholder changeme redacted your_ your- _here -here") {
		if strings.Contains(lower, mark) {
			return true
		}
	}
	return false
}
