package redact

import "strings"

// urls finds the secrets in addresses: passwords, and the tokens of webhooks.
func (f *finder) urls() {
	text := f.text
	for i := 0; ; {
		next := strings.Index(text[i:], "://")
		if next < 0 {
			break
		}
		start := i + next + len("://")
		i = len(text)
		if another := strings.Index(text[start:], "://"); another >= 0 {
			i = start + another
		}
		i = skip(text[:i], start, func(c byte) bool { return c > ' ' && !isQuote(c) })
		f.login(start, i)
		f.webhook(start, i)
	}
	f.bareLogins()
}

// login adds the password in user:password@host. People leave its punctuation unescaped, so it may hold any.
func (f *finder) login(start, end int) {
	address := f.text[start:end]
	colon := skip(address, 0, func(c byte) bool { return strings.IndexByte(":/?#[", c) < 0 })
	if user, _, ok := strings.Cut(address[:colon], "@"); ok && looksGenerated(user) && valueEnd(user, 0) == len(user) {
		f.add("url-password", start, start+len(user), !isLocal(address[len(user)+1:])) // a token in the user's place
		return
	}
	if at(address, colon) != ':' {
		return
	}
	rest := address[colon+1:]
	port := skip(rest, 0, isDigit)
	host := hostAt(rest)
	if isPort := port > 1 && strings.IndexByte("/?,;", at(rest, port)) >= 0; isPort || host < 0 || strings.HasPrefix(rest[host:], "sha256:") {
		return
	}
	password := rest[:beforeVariable(rest[:host-1])]
	if password = password[:f.hideable(password)]; password != "" && !isPlaceholder(password) && !strings.HasPrefix(password, "[REDACTED") {
		from := start + colon + 1
		f.add("url-password", from, from+len(password), len(password) >= 12 && isJumbled(password) && has(password, isLetter) && !isLocal(rest[host:]))
	}
}

// hostAt returns where the host starts in password@host/path, or -1.
func hostAt(text string) int {
	host := -1
	for i := range len(text) {
		if text[i] == '@' {
			host = i + 1
		}
		if text[i] == '/' && host > 0 && all(text[host:i], func(c byte) bool { return isDotted(c) || c == ':' || c == ',' }) {
			break
		}
		if i > maxValue {
			break
		}
	}
	return host
}

func isLocal(host string) bool {
	return strings.HasPrefix(host, "localhost") || strings.HasPrefix(host, "127.") || strings.HasPrefix(host, "[::1]")
}

// bareLogins finds user:password@host and Oracle's user/password@host without a scheme, as drivers take them.
func (f *finder) bareLogins() {
	text := f.text
	for i := 0; ; {
		next := strings.IndexByte(text[i:], '@')
		if next < 0 {
			return
		}
		before := text[i : i+next]
		before = before[strings.LastIndexAny(before, " \t\n\"'=")+1:]
		i += next + 1
		password := before[strings.LastIndexAny(before, ":/")+1:]
		hasUser := len(password) < len(before) && isAlnum(at(before, len(before)-len(password)-2))
		known := looksLikePassword(password)
		if strings.HasSuffix(before, ":"+password) && !strings.HasPrefix(text[i:], "sha256:") {
			known = couldBePassword(password) || strings.HasPrefix(text[i:], "tcp(") && len(password) >= shortestValue && !isPlaceholder(password)
		}
		if hasUser && known && beforeVariable(password) == len(password) && f.hideable(password) == len(password) {
			f.add("url-password", i-1-len(password), i-1, false)
		}
	}
}

// webhook adds the parts of a webhook's path that let anyone post to it. The rest says where a request goes.
func (f *finder) webhook(start, end int) {
	address, _, _ := strings.Cut(f.text[start:end], "?")
	host, path, _ := strings.Cut(address, "/")
	if host == "api.telegram.org" && strings.HasPrefix(path, "bot") {
		if colon := strings.IndexByte(path, ':'); colon >= 0 {
			from := start + len(host) + colon + 2
			if to := skip(f.text, from, isWord); to-from >= 16 {
				f.add("webhook", from, to, false)
			}
		}
		return
	}
	hooked := strings.Contains(host, "hook") || host == "hc-ping.com"
	from := start + len(host) + 1
	for part := range strings.SplitSeq(path, "/") {
		token := part[:skip(part, 0, isWord)]
		if hooked && (looksGenerated(token) || looksLikePassword(token)) {
			f.add("webhook", from, from+len(token), false)
		}
		hooked = hooked || oneOf(strings.ToLower(part), " hook hooks webhook webhooks incomingwebhook build_hooks deploy_hooks deploy trigger ")
		from += len(part) + 1
	}
}
