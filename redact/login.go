package redact

import "strings"

// urlPasswords finds the password in scheme://user:password@host.
func (f *finder) urlPasswords() {
	text := f.text
	for i := 0; ; {
		next := strings.Index(text[i:], "://")
		if next < 0 {
			return
		}
		start := i + next + len("://")
		i = skip(text, start, func(c byte) bool { return c > ' ' && strings.IndexByte("/?#\"'`\\;|<>", c) < 0 })
		last := strings.LastIndexByte(text[start:i], '@')
		if last < 0 {
			continue
		}
		user, password, ok := strings.Cut(text[start:start+last], ":")
		from := start + len(user) + 1
		if !ok && looksGenerated(user) { // a token in the user's place
			from, password = start, user
		}
		if password = password[:valueEnd(password, 0)]; password != "" && !isPlaceholder(password) && !strings.HasSuffix(user, "[REDACTED") {
			f.add("url-password", from, from+len(password), len(password) >= 12 && isJumbled(password) && has(password, isLetter) && !isLocal(text[start+last+1:i]))
		}
	}
}

func isLocal(host string) bool {
	return strings.HasPrefix(host, "localhost") || strings.HasPrefix(host, "127.") || strings.HasPrefix(host, "[::1]")
}

// programOptions finds passwords in the short options of programs known to take one.
func (f *finder) programOptions() {
	text := f.text
	var options, previous string // options are those that take a password in the current command
	for start := 0; start < len(text); start++ {
		end := skip(text, start, func(c byte) bool { return c > ' ' && c != ';' && c != '|' && c != '&' })
		word := text[start:end]
		if strings.HasPrefix(word, "-") {
			if f.option(options, start, end) && options == sshpassOptions {
				options = "" // the rest belongs to ssh, whose -p is a port
			}
		} else if known := passwordOptions(previous, word); known != "" {
			options = known
		}
		if c := at(text, end); c == ';' || c == '|' || c == '&' || c == '\n' && !strings.HasSuffix(word, `\`) {
			options = ""
		}
		start, previous = end, word
	}
}

const sshpassOptions = "-p"

// passwordOptions lists a program's options that take a password. One ending in
// ":" takes user:password, and one ending in "+" takes its value with no space.
func passwordOptions(previous, word string) string {
	if word == "login" && oneOf(previous, " docker podman buildah skopeo registry az oc cf ") {
		return "-p -p+"
	}
	switch strings.TrimSuffix(word[strings.LastIndexAny(word, "/\\(\"'`")+1:], ".exe") {
	case "curl":
		return "-u: -U: --user: --proxy-user:"
	case "http", "https", "xh":
		return "-a: --auth:"
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mariadb", "mariadb-dump", "7z":
		return "-p+"
	case "sshpass":
		return sshpassOptions
	case "mongo", "mongosh", "mongodump", "mongorestore":
		return "-p -p+"
	case "redis-cli", "valkey-cli":
		return "-a"
	case "sqlcmd", "bcp", "zip", "unzip":
		return "-P"
	case "ldapsearch", "ldapmodify", "ldapadd", "ldapdelete":
		return "-w"
	}
	return ""
}

// option adds the password of the option from start to end, if it is one of options.
func (f *finder) option(options string, start, end int) bool {
	text := f.text
	for option := range strings.FieldsSeq(options) {
		name := strings.TrimRight(option, ":+")
		from := start + len(name)
		switch {
		case !strings.HasPrefix(text[start:end], name), from == end && strings.HasSuffix(option, "+"):
			continue
		case from == end:
			from = skip(text, end, isBlank)
		case text[from] == '=':
			from++
		case len(name) > 2:
			continue
		}
		from = skipQuote(text, from)
		if strings.HasSuffix(option, ":") {
			from = skip(text, from, func(c byte) bool { return isDotted(c) || strings.IndexByte("@+${}", c) >= 0 }) + 1
			if at(text, from-1) != ':' {
				continue
			}
		}
		// A program's name may be a container's, as in docker run --name mysql -p3306:3306.
		port := skip(text, from, func(c byte) bool { return isDigit(c) || c == '.' })
		if at(text, from) != '-' && (at(text, port) != ':' || !isDigit(at(text, port+1))) {
			f.value("password", from, true)
		}
		return true
	}
	return false
}
