package redact

import (
	"strings"
	"unicode/utf8"
)

// The shortest values that are hidden: where a secret is known to go, and by their look.
const (
	shortestValue    = 4
	shortestPassword = 8
)

// hideable returns how much of a value can be hidden without hiding code. Quotes
// do not settle that, since eval, ssh and the like read their text a second time.
func (f *finder) hideable(value string) int {
	spaced := strings.ContainsAny(value, " \t")
	for i := 0; i < len(value); {
		r, size := utf8.DecodeRuneInString(value[i:])
		rest := value[i+size:]
		var code bool
		switch r {
		case '\n', '\t', utf8.RuneError:
			code = true
		case ' ':
			code = f.runsText || !isPassphrase(value)
		case '`':
			code = strings.Contains(rest, "`") || startsCommand(rest)
		case '$':
			code = strings.HasPrefix(rest, "(") && strings.Contains(rest, ")") || strings.HasPrefix(rest, "{") && strings.Contains(rest, "}")
		case ';', '&', '|', '<', '>':
			code = spaced || startsCommand(rest)
		default:
			code = isInvisible(r)
		}
		if code || i > maxValue {
			return len(strings.TrimRight(value[:i], ";&|<> "))
		}
		i += size
	}
	return len(value)
}

// maxValue is the longest value with punctuation that is hidden, or that is remembered.
const maxValue = 4096

// startsCommand reports whether what follows an operator could be a command or a path, and not more of a password.
func startsCommand(text string) bool {
	text = strings.TrimLeft(text, `({\"'`)
	name := text[:skip(text, 0, func(c byte) bool { return isDotted(c) || c == '/' || c == '~' })]
	switch {
	case strings.HasPrefix(text, "$"):
		return isVariable(text[1:])
	case name == "", strings.IndexByte("!#%*+:=?@^", at(text, len(name))) >= 0:
		return false
	case strings.Contains(name, "/") || hasFileSuffix(name):
		return isPath(name)
	}
	inOneCase := !has(name, isUpper) || !has(name, isLower) || strings.Contains(name, "-")
	return oneOf(name, " sh rm dd cp mv ls id nc su zsh pwsh ") || len(name) > 3 && inOneCase && !has(name, isDigit) && !isJumbled(name)
}

// isPassphrase reports whether a value is only words: no option, path or operator.
func isPassphrase(value string) bool {
	if len(value) > 200 || value != strings.TrimSpace(value) {
		return false
	}
	for part := range strings.FieldsSeq(value) {
		if !isAlnum(part[0]) || strings.ContainsAny(part, "/\\$`;&|<>=*\"") || hasFileSuffix(part) {
			return false
		}
	}
	return true
}

// runsText reports whether a text may run a quoted value as a command, so that a space in one may part arguments.
func runsText(text string) bool {
	for mark := range strings.SplitSeq("eval ,ssh ,watch ,iex ,Invoke-Expression,; $,;$,& $,| $,\n$,-c $,-c \"$", ",") {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// beforeVariable returns where a value that a shell expands first names a variable.
// A dollar sign before anything else is taken for part of a password.
func beforeVariable(value string) int {
	for i := range len(value) {
		if value[i] == '$' && (i == 0 || isVariable(value[i+1:])) {
			return i
		}
	}
	return len(value)
}

func isVariable(text string) bool {
	name := text[:skip(text, 0, func(c byte) bool { return isAlnum(c) || c == '_' })]
	inOneCase := !has(name, isUpper) || !has(name, isLower)
	return at(text, 0) == '{' || at(text, 0) == '(' || len(name) > 2 && inOneCase && !has(name, isDigit)
}

// standsForSecret reports whether a value only says where a secret is, which one is meant, or that one goes here.
func standsForSecret(value string) bool {
	inStore := strings.HasSuffix(value, ":latest") || strings.HasPrefix(value, "arn:") || strings.HasPrefix(value, "secretref:")
	return inStore || isPlaceholder(value) || isPath(value) || strings.Contains(value, "://") || strings.HasPrefix(value, "[REDACTED") || isSetting(value)
}

// looksLikePassword reports whether a word has the mix of characters that names, hashes and paths lack.
func looksLikePassword(value string) bool {
	if len(value) < shortestPassword || len(value) > 200 || strings.ContainsAny(value, " \n\"\\") || standsForSecret(value) {
		return false
	}
	if !has(value, isLower) || strings.HasPrefix(value, "--") || isTimestamp(value) || hasFields(value) {
		return false
	}
	if !has(value, isUpper) {
		return strings.IndexByte("!#%", value[len(value)-1]) >= 0 && isDigit(value[len(value)-2]) && all(value[:len(value)-1], isAlnum)
	}
	hasSigns := strings.ContainsAny(value, "!#%^&$") || strings.ContainsAny(value, ";|<>") && strings.ContainsAny(value, "*?)") && changesOften(value)
	if hasSigns && has(value, isDigit) {
		return true
	}
	if len(value) >= 14 && all(value, isAlnum) && spellsLess(value, 75) && hasInnerDigit(value) {
		return changesOften(value) // random letters spell a word now and then
	}
	longWord := len(value) >= 12 && !strings.ContainsAny(value, "._-<[(") && !isCamelCase(value)
	return isJumbled(value) && (has(value, isDigit) || longWord) && changesOften(value)
}

// couldBePassword is looksLikePassword for a place that makes one likely, where Winter2024 counts too.
func couldBePassword(value string) bool {
	plain := len(value) >= shortestPassword && valueEnd(value, 0) == len(value) && !strings.ContainsAny(value, ":=/.-") && !standsForSecret(value)
	return plain && has(value, isLetter) && has(value, isDigit) || looksLikePassword(value)
}

// isSetting reports whether a value is name=value itself.
func isSetting(value string) bool {
	end := skip(value, 0, func(c byte) bool { return isLower(c) || c == '_' })
	return end > 1 && at(value, end) == '=' && isDotted(at(value, end+1))
}

// hasFields reports whether a value has a name=value in it, as a query has.
func hasFields(value string) bool {
	for i := range len(value) {
		end := skip(value, i+1, func(c byte) bool { return isUpper(c) || c == '_' })
		inCapitals := end-i > 3 && at(value, end) == '='
		if strings.IndexByte("&;,/^", value[i]) >= 0 && (inCapitals || isSetting(value[i+1:])) {
			return true
		}
	}
	return false
}

func isCamelCase(value string) bool {
	for i := range len(value) {
		if isUpper(value[i]) && skip(value, i+1, isLower) < i+3 {
			return false
		}
	}
	return true
}

func hasInnerDigit(value string) bool { return has(strings.TrimRight(value, "0123456789"), isDigit) }

func isTimestamp(value string) bool { return skip(value, 0, isDigit) == 4 && at(value, 4) == '-' }

// changesOften tells generated text, where capitals, small letters and digits take turns, from names such as RSA2048sha256.
func changesOften(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if isUpper(value[i]) != isUpper(value[i-1]) || isLower(value[i]) != isLower(value[i-1]) {
			changes++
		}
	}
	return changes*4 >= len(value)
}
