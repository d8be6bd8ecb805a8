package inline

import (
	"strconv"
	"strings"

	"agentgate/internal/effect/gap"
)

// textFunction follows the functions whose result holds what they are given.
// What any other function returns is taken not to, or a client that is given
// a key would make a secret of every answer.
func (r *reader) textFunction(name string, args value) (value, bool) {
	first := args.at(0, "")
	switch name {
	case "builtins.str", "builtins.String", "os.fspath", "trim", "rtrim", "chomp", "builtins.compile", "textwrap.dedent", "builtins.text", "sqlalchemy.text",
		"sqlalchemy.sql.text", "builtins.bytes", "sql.raw", "drizzle-orm.sql.raw":
		return str(first.String()), true
	case "builtins.list", "builtins.sorted", "builtins.set", "builtins.tuple", "builtins.reversed", "Array.from", "sort", "Promise.all", "builtins.iter":
		if len(args.items) == 0 {
			return list(), true
		}
		return list(first.elements()...).sealed(), true
	case "builtins.dict":
		if first.name == environType {
			return first, true
		}
		return args, true
	case "array":
		return args, true
	case "builtins.enumerate":
		pairs := list()
		r.each(first.elements(), func(v value) { pairs.items = append(pairs.items, list(unknown("index"), v).sealed()) })
		return pairs.sealed(), true
	case "Object.entries":
		if first.whole {
			return entries(first, true), true
		}
		return list(list(unknown("name"), r.searched(first)).sealed()).sealed(), true
	case "sprintf":
		return r.format(first.text, list(args.items[min(1, len(args.items)):]...)), true
	case "join", "implode":
		return r.join(first.text, list(args.items[min(1, len(args.items)):]...).strings()...), true
	case "shlex.split":
		return value{name: wordsType, text: first.text}, true
	case "shlex.quote", "escapeshellarg":
		return str("'" + strings.ReplaceAll(first.text, "'", `'\''`) + "'"), true
	case "json.load", "yaml.safe_load", "yaml.load", "tomllib.load", "csv.reader", "readline", "fgets", "fread", "stream_get_contents":
		return derived(contentOf(first)), true
	case "json.dumps", "JSON.stringify":
		encoded := derived(args.items...)
		encoded.text += queryFields(first)
		return encoded, true
	case "json.loads", "JSON.parse", "JSON.generate", "JSON.pretty_generate", "json_encode", "json_decode", "yaml.dump",
		"builtins.repr", "Object.values", "values", "util.inspect", "Dumper", "builtins.next", "toupper", "tolower", "urllib.parse.urlencode", "urllib.parse.quote",
		"builtins.encodeURIComponent", "base64.b64encode", "base64.urlsafe_b64encode", "builtins.btoa", "Base64.encode64", "Base64.strict_encode64",
		"base64_encode", "encode_base64", "dotenv.parse", "re.findall", "re.search", "re.match", "re.sub", "str_replace", "preg_replace":
		return derived(args.items...), true
	case "substr":
		return excerpt(first, args.at(2, "").text, false), true
	case "base64.b64decode", "base64.urlsafe_b64decode", "base64.decodebytes", "base64.b32decode", "base64.b85decode", "bytes.fromhex", "binascii.unhexlify",
		"binascii.a2b_base64", "codecs.decode", "zlib.decompress", "gzip.decompress", "builtins.atob", "Base64.decode64", "Base64.strict_decode64",
		"decode_base64", "pack", "base64_decode", "gzinflate", "str_rot13", "hex2bin":
		return decoded(first), true
	case "Buffer.from":
		if among(args.at(1, "").text, "base64 base64url hex") {
			return decoded(first), true
		}
		return first, true
	case "builtins.chr", "String.fromCharCode", "chr":
		return decoded(str("")), true
	}
	return value{}, false
}

func decoded(v value) value {
	return str(gap.Derive("", v.String(), gap.New(gap.Decoded, "decoded text")))
}

// contentOf returns what reading from v gives.
func contentOf(v value) value {
	if v.file != nil {
		return str(v.file.content)
	}
	return v
}

// textMethod follows a method of a string, or of data that is not known.
func (r *reader) textMethod(v value, name string, args value) value {
	first := args.at(0, "")
	switch name {
	case "strip", "rstrip", "trim", "chomp", "toString", "to_s", "decode", "encode", "freeze":
		if !v.whole && (len(args.items) == 0 || !strings.Contains(name, "strip")) {
			return str(strings.TrimSpace(v.text))
		}
	case "format":
		return r.format(v.text, args)
	case "join":
		if v.whole {
			return r.join(first.text, list(v).strings()...)
		}
		return r.join(v.text, args.strings()...)
	case "split", "splitlines":
		return r.split(v, name, args)
	case "replace", "replaceAll":
		if replacement := args.at(1, ""); isPlain(v.text) && isPlain(first.text) && len(first.text) > 1 && len(v.text)*len(replacement.text) < maxText && r.spend(len(v.text)/16) {
			return str(strings.ReplaceAll(v.text, first.text, replacement.text))
		}
	case "slice", "substring", "substr":
		if n, err := strconv.Atoi(first.text); err == nil && v.whole {
			return list(v.items[min(n, len(v.items)):]...).sealed()
		}
		return excerpt(v, args.at(1, "").text, false)
	case "get", "fetch":
		return r.lookUp(v, first.text)
	case "unpack", "unpack1", "pack":
		return decoded(v)
	case "keys", "count", "find", "index", "indexOf", "includes", "startswith", "endswith", "startsWith", "endsWith", "test", "size", "length", "hexdigest", "isdigit":
		return unknown(name)
	}
	if r.callBack(args, derived(v)); strings.HasSuffix(name, "?") {
		return unknown(name)
	}
	return derived(v)
}

func (r *reader) split(v value, method string, args value) value {
	separator, given := args.arg(0, "sep")
	switch {
	case given && separator.text == "=": // NAME=value, of which only the value is a secret
		return list(unknown("name"), derived(v)).sealed()
	case method == "split" && (!given || separator.text == " "):
		if words := strings.Fields(v.text[:min(len(v.text), 4096)]); len(words) <= maxItems && r.spend(len(words)) {
			items := make([]value, len(words))
			for i, word := range words {
				items[i] = str(word)
			}
			return list(items...).sealed()
		}
	}
	return derived(v)
}

// format fills in %s and {} placeholders.
func (r *reader) format(pattern string, args value) value {
	if !r.spend(len(pattern) / 16) {
		return derived(args)
	}
	var parts []string
	for n := 0; len(parts) < 2*maxItems; n++ {
		start := strings.IndexAny(pattern, "%{")
		if start < 0 || start+1 == len(pattern) {
			break
		}
		end, position, key := start+2, n, ""
		if length := strings.IndexByte(pattern[start:min(len(pattern), start+40)], '}'); pattern[start] == '{' && length > 0 {
			end, key = start+length+1, pattern[start+1:start+length]
			if index, err := strconv.Atoi(key); err == nil {
				position = index
			} else if key != "" {
				position = len(args.items)
			}
		}
		parts, pattern = append(parts, pattern[:start], args.at(position, key).String()), pattern[end:]
	}
	return r.join("", append(parts, pattern)...)
}
