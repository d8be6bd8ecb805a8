package ignore

import (
	"path"
	"strings"
	"unicode/utf8"
)

// A pattern is one reading of a line.
type pattern struct {
	parts             []string // one for each folder, as path.Match takes it, or anyFolders
	needs             string   // the longest text that every match contains
	negated, dirsOnly bool
}

const anyFolders = "**"

func compile(line string) (p pattern, ok bool) {
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.dirsOnly = strings.CutSuffix(line, "/")
	if line == "" {
		return p, false
	}
	if !strings.Contains(line, "/") {
		line = anyFolders + "/" + line
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(line, "/"), "/") {
		if len(part) > 1 && strings.Trim(part, "*") == "" {
			part = anyFolders
		}
		if part, ok = translate(part); !ok {
			return p, false
		}
		p.parts = append(p.parts, part)
	}
	if p.parts[len(p.parts)-1] == anyFolders { // what is inside, and not the folder itself
		p.parts = append(p.parts, "*")
	}
	return p, true
}

// translate spells git's sets in brackets as path.Match does. It fails for a set that git refuses.
func translate(part string) (string, bool) {
	var out strings.Builder
	for {
		i := strings.IndexAny(part, `\[`)
		if i < 0 || part[i:] == `\` {
			return out.String() + part, i < 0
		}
		if part[i] == '\\' {
			out.WriteString(part[:i+2])
			part = part[i+2:]
			continue
		}
		set, rest, ok := cutSet(part[i+1:])
		if !ok {
			return "", false
		}
		out.WriteString(part[:i] + "[" + set + "]")
		part = rest
	}
}

// cutSet translates what follows a "[", and returns what follows its "]".
func cutSet(text string) (set, rest string, ok bool) {
	if strings.IndexAny(text, "!^") == 0 {
		set, text = "^", text[1:]
	}
	for first := true; text != ""; first = false {
		if text[0] == ']' && !first {
			return set, text[1:], true
		}
		if inside, after, closed := strings.Cut(text, "]"); closed && isClass(inside) {
			members := class(strings.Trim(inside, "[:"))
			if members == "" {
				break
			}
			set, text = set+members, after
			continue
		}
		var low, high string
		low, text = cutMember(text)
		if set += low; len(text) > 1 && text[0] == '-' && text[1] != ']' {
			high, text = cutMember(text[1:])
			set += low + "-" + high // git lets a range that runs backwards match its start
		}
	}
	return "", "", false
}

func isClass(text string) bool {
	return len(text) > 2 && strings.HasPrefix(text, "[:") && strings.HasSuffix(text, ":")
}

// cutMember takes one character off text, and escapes it.
func cutMember(text string) (member, rest string) {
	text = strings.TrimPrefix(text, `\`)
	_, size := utf8.DecodeRuneInString(text)
	return `\` + text[:size], text[size:]
}

// class returns the members of a named class, for text in lower case.
func class(name string) string {
	return map[string]string{
		"alnum": "a-z0-9", "alpha": "a-z", "lower": "a-z", "upper": "a-z", "digit": "0-9", "xdigit": "0-9a-f", "blank": " \t",
		"space": " \t-\r", "cntrl": "\x00-\x1f\x7f", "graph": "!-~", "print": " -~", "punct": "!-/:-@\\[-`{-~",
	}[name]
}

// literals returns pieces of text that every matching path contains.
func (p pattern) literals() (pieces []string) {
	for _, part := range p.parts {
		if first, last := strings.IndexAny(part, `\[`), strings.LastIndexAny(part, `\]`); first >= 0 {
			part = part[:first] + "*" + part[last+1:]
		}
		pieces = append(pieces, strings.FieldsFunc(part, func(r rune) bool { return r == '*' || r == '?' })...)
	}
	return pieces
}

// matches goes back only to the latest anyFolders, so that many of them cost no more than one.
func (p pattern) matches(names []string, isDir bool) bool {
	if p.dirsOnly && !isDir {
		return false
	}
	part, afterAny, skipped := 0, -1, 0
	for name := 0; name < len(names); {
		switch left := part < len(p.parts); {
		case left && p.parts[part] == anyFolders:
			part++
			afterAny, skipped = part, name
		case left && fits(p.parts[part], names[name]):
			part, name = part+1, name+1
		case afterAny >= 0:
			skipped++
			part, name = afterAny, skipped
		default:
			return false
		}
	}
	return part == len(p.parts)
}

func fits(part, name string) bool {
	matched, _ := path.Match(part, name) // translate has checked it
	return matched
}
