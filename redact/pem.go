package redact

import "strings"

// privateKeys finds the bodies of PEM, OpenSSH and PGP private keys. It goes by
// what each line looks like, so that BEGIN and END cannot be put round a
// command to hide it, and a key that was cut short is still found.
func (f *finder) privateKeys() {
	for i := 0; ; {
		next := strings.Index(f.text[i:], "PRIVATE KEY")
		if next < 0 {
			return
		}
		begins := strings.Contains(f.text[max(i, i+next-30):i+next], "BEGIN ")
		if i += next + len("PRIVATE KEY"); begins {
			i = f.keyBody(i)
		}
	}
}

// keyBody adds the key lines that follow i, and returns where they end.
func (f *finder) keyBody(i int) int {
	text := f.text
	reach := 200 // the first line may follow headers such as DEK-Info
	start, end := i, i
	flush := func() {
		if end > start {
			f.add("private-key", start, end, true)
		}
	}
	for i < len(text) && i-end < reach && !strings.HasPrefix(text[i:], "-END ") {
		if !isBase64(text[i]) || text[i-1] == '\\' && (text[i] == 'n' || text[i] == 'r') {
			i++
			continue
		}
		next := skip(text, skip(text, i, isBase64), func(c byte) bool { return c == '=' })
		if isKeyLine(text[i:next], end > start) {
			// Quotes and operators between lines, as in source code, stay visible.
			if end == start || !isLineBreak(text[end:i]) {
				flush()
				start = i
			}
			end, reach = next, 40
		}
		i = next
	}
	flush()
	return end
}

func isKeyLine(line string, inside bool) bool {
	if len(line) >= 20 {
		return has(line, isUpper) && (isJumbled(line) || inside && len(line) >= 64 && !isPath(line))
	}
	return inside && (strings.HasSuffix(line, "=") || len(line)%4 == 0 && has(line, isUpper) && isJumbled(line))
}

func isLineBreak(between string) bool {
	return strings.Trim(strings.ReplaceAll(strings.ReplaceAll(between, `\n`, ""), `\r`, ""), " \t\r\n") == ""
}
