package redact

import "strings"

// SecretName reports whether a variable, flag or field of this name holds a
// secret. It goes by the last words: DB_PASSWORD and apiKey do, while
// PASSWORD_FILE, MAX_TOKENS and sortKey do not.
func SecretName(name string) bool {
	if len(name) > 100 || !mayTell(name) {
		return false
	}
	rest, last := lastWord(name)
	for rest != "" && oneOf(last, " base base64 b64 hex value prod production staging dev live old new ") {
		rest, last = lastWord(rest)
	}
	_, before := lastWord(rest)
	if oneOf(before, " no ask has is use show hide with without require skip reset forgot existing ") {
		return false
	}
	switch last {
	case "key":
		return oneOf(before, " api secret private access auth signing encryption master license account client app admin service session subscription shared deploy gate ") ||
			before != "" && name == strings.ToUpper(name) &&
				!oneOf(before, " public publishable pub primary foreign sort partition cache hash idempotency object s3 storage config map site gpg project ")
	case "token":
		return !oneOf(before, " page next continuation sync cancel cancellation csrf xsrf max eos bos pad unk per ")
	case "pass":
		return !oneOf(before, " first second last one two single multi render must should to ")
	case "psk", "passcode", "bindpw", "rootpw", "requirepass", "masterauth", "dbpass", "authkey":
		return true
	case "pwd", "pw", "pat":
		return before != "" || name == "Pwd" || name == "pwd"
	case "auth", "credential", "credentials":
		return before != "" && name == strings.ToUpper(name) || name == "_auth"
	}
	for suffix := range strings.FieldsSeq("password passwd passphrase secret apikey accesskey secretkey privatekey authtoken accesstoken apitoken sshpass storepass keypass") {
		if strings.HasSuffix(last, suffix) {
			return true
		}
	}
	return false
}

// mayTell is a quick test that passes every name in this file, and few other words.
func mayTell(name string) bool {
	for i := 0; i+1 < len(name); i++ {
		switch string([]byte{name[i] | 0x20, name[i+1] | 0x20, at(name, i+2) | 0x20}) {
		case "key", "tok", "pas", "pat", "psk", "sec", "aut", "cre", "coo", "sig", "pin", "sal", "pep", "see", "app", "jwt", "bea", "log":
			return true
		}
		if name[i]|0x20 == 'p' && name[i+1]|0x20 == 'w' {
			return true
		}
	}
	return false
}

// mayNameSecret reports whether a name is used for secrets and for other things alike.
func mayNameSecret(name string) bool {
	if len(name) > 100 || !mayTell(name) {
		return false
	}
	rest, last := lastWord(name)
	_, before := lastWord(rest)
	return oneOf(last, " key auth pw pwd pin cred creds credential credentials secrets salt pepper seed appid jwt bearer login ") &&
		!oneOf(before, " public publishable pub primary partition cache idempotency object s3 site ")
}

// lastWord splits the last word, in lower case, from a name in any style.
func lastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isAlnum(name[start-1]) {
		if start--; isUpper(name[start]) && (isLower(at(name, start+1)) || isLower(at(name, start-1))) {
			break
		}
	}
	if strings.EqualFold(name[start:min(len(name), end+2)], "b64") {
		end += 2
	}
	return name[:start], strings.ToLower(name[start:end])
}

// kindOf returns what to call the value of a name, or "" if it is no secret.
func kindOf(name string, inQuery bool) string {
	if len(name) > 100 || !mayTell(name) {
		return ""
	}
	switch strings.ToLower(name) {
	case "authorization", "proxy-authorization", "cookie", "set-cookie":
		return "authorization"
	case "aws_secret_access_key", "secretaccesskey", "aws_session_token":
		return "aws"
	case "accountkey", "sharedaccesskey":
		return "azure"
	case "co_api_key", "cohere_api_key":
		return "cohere"
	case "twilio_auth_token":
		return "twilio"
	case "sig", "signature", "x-amz-signature", "x-goog-signature", "x-amz-security-token":
		if inQuery {
			return "signature"
		}
	}
	if SecretName(name) {
		return "password"
	}
	return ""
}
