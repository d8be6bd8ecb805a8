package redact

import "strings"

// A format is a vendor's token: a prefix, then a body of one class.
type format struct {
	vendor, prefix string
	shortest       int // of the body
	class          func(byte) bool
}

// formatOf returns the format that text starts like.
func formatOf(text string) (format, bool) {
	var found format
	is := func(vendor, prefixes string, shortest int, class func(byte) bool) bool {
		for prefixes != "" {
			var prefix string
			if prefix, prefixes, _ = strings.Cut(prefixes, " "); strings.HasPrefix(text, prefix) {
				found = format{vendor, prefix, shortest, class}
				return true
			}
		}
		return false
	}
	var ok bool
	switch text[0] {
	case 'A':
		ok = is("aws", "AKIA ASIA ABIA ACCA", 16, isCapsOrDigit) || is("google", "AIza", 30, isWord) ||
			is("private-key", "AGE-SECRET-KEY-1", 50, isCapsOrDigit) || is("atlassian", "ATATT3", 50, isWord)
	case 'G':
		ok = is("google", "GOCSPX-", 24, isWord)
	case 'S':
		ok = is("sendgrid", "SG.", 40, isDotted) || is("twilio", "SK", 32, isHex)
	case 'd':
		ok = is("digitalocean", "dop_v1_ doo_v1_ dor_v1_", 60, isHex) || is("docker", "dckr_pat_", 24, isWord) || is("databricks", "dapi", 32, isHex)
	case 'g':
		ok = is("github", "ghp_ gho_ ghu_ ghs_ ghr_", 20, isAlnum) || is("github", "github_pat_", 22, isWord) ||
			is("gitlab", "glpat- gldt- glrt- glptt- glcbt- gloas-", 20, isDotted) || is("groq", "gsk_", 40, isAlnum)
	case 'h':
		ok = is("huggingface", "hf_", 30, isAlnum) || is("vault", "hvs. hvb.", 24, isWord) || is("slack", "hooks.slack.com/services/", 40, isBase64)
	case 'k':
		ok = is("mailgun", "key-", 32, isAlnum)
	case 'n':
		ok = is("npm", "npm_", 30, isAlnum)
	case 'p':
		ok = is("pypi", "pypi-", 50, isWord) || is("pushary", "pk_", 20, isDotted) && hasSecretHalf(text)
	case 'r':
		ok = is("replicate", "r8_", 30, isAlnum) || is("stripe", "rk_live_ rk_test_", 16, isAlnum) || is("rubygems", "rubygems_", 48, isHex)
	case 's':
		ok = is("anthropic", "sk-ant-", 20, isWord) || is("openrouter", "sk-or-v1-", 40, isHex) || is("openai", "sk-", 20, isWord) ||
			is("stripe", "sk_live_ sk_test_", 16, isAlnum) || is("shopify", "shpat_ shpss_ shpca_", 32, isHex)
	case 'w':
		ok = is("stripe", "whsec_", 24, isAlnum)
	case 'x':
		ok = is("slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", 16, isWord) || is("xai", "xai-", 60, isAlnum)
	case 'y':
		ok = is("google", "ya29.", 30, isDotted)
	}
	return found, ok
}

func isCapsOrDigit(c byte) bool { return isUpper(c) || isDigit(c) }

// hasSecretHalf tells pk_ID.SECRET from the publishable keys that share its prefix.
func hasSecretHalf(text string) bool {
	text = text[:min(len(text), 100)]
	dot := skip(text, 0, isWord)
	return at(text, dot) == '.' && skip(text, dot+1, isWord)-dot > 16
}

// tokens finds the secrets that announce themselves by their format.
func (f *finder) tokens() {
	text := f.text
	for i := 0; i < len(text); i++ {
		if isAlnum(text[i]) && (!isAlnum(at(text, i-1)) || afterEscape(text, i)) {
			i = max(i, f.token(i)-1)
		}
	}
}

// token adds the token at start, if there is one, and returns how far it read.
func (f *finder) token(start int) (end int) {
	text := f.text
	if strings.HasPrefix(text[start:], "eyJ") {
		return f.jwt(start)
	}
	if name, size := unprefixed(text[start:min(len(text), start+100)]); size > 0 {
		f.add(name, start, start+size, true)
		return start + size
	}
	format, ok := formatOf(text[start:])
	if !ok {
		return start
	}
	from := start + len(format.prefix)
	end = skip(text, from, format.class)
	body := strings.TrimRight(text[from:end], ".")
	if len(body) < format.shortest || isAlnum(at(text, end)) {
		return end
	}
	// Names such as sk-learn-pipeline-helpers and key-<checksum> share the shortest prefixes.
	vague := oneOf(format.prefix, " sk- pypi- key- SG. hvs. hvb. pk_ ")
	generated := isJumbled(body) || !has(body, isLower) || all(body, isHex) || has(body, isUpper) && has(body, isDigit)
	if vague && (!generated || at(text, start-1) == '-' && isAlnum(at(text, start-2))) {
		return end
	}
	if strings.HasSuffix(format.prefix, "/") {
		start = from // the address says where a request goes
	}
	f.add(format.vendor, start, from+len(body), (generated || has(body, isDigit)) && !strings.HasSuffix(format.prefix, "_test_"))
	return end
}

// unprefixed recognises the formats whose mark is not at the start.
func unprefixed(text string) (vendor string, size int) {
	switch {
	case len(text) < 37:
	case isDigit(text[3]) && text[4:6] == "Q~":
		if size = skip(text, 0, func(c byte) bool { return isDotted(c) || c == '~' }); 37 <= size && size <= 40 {
			return "azure", size
		}
	case len(text) >= 50 && text[32] == '-' && text[41] == '-' && !isWord(at(text, 50)):
		if all(text[:32], isHex) && all(text[33:41], isHex) && all(text[42:50], isHex) {
			return "mailgun", 50
		}
	}
	return "", 0
}

// jwt adds a JSON Web Token: three parts, or five if it is encrypted.
func (f *finder) jwt(start int) (end int) {
	end = skip(f.text, start, isDotted)
	token := strings.TrimRight(f.text[start:end], ".")
	if len(token) >= 30 && strings.Count(f.text[start:end], ".") >= 2 {
		const tutorialSubject = "eyJzdWIiOiIxMjM0NTY3ODkw"
		signed := strings.Count(token, ".") >= 2 && len(token)-strings.LastIndexByte(token, '.') > 20
		f.add("jwt", start, start+len(token), signed && !strings.Contains(token, tutorialSubject))
	}
	return end
}
