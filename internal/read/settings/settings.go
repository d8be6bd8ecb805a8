// Package settings reads the files in which tools keep their settings, as far as
// is needed to look a value up. Many are templates or code, which no strict
// parser takes and which must not be run, so it passes over what it cannot read.
package settings

import (
	"path"
	"strings"
)

// A Setting is one value, with the keys that lead to it.
type Setting struct {
	Keys  []string
	Value string // it may refer to variables, in the spelling that Expand reads
}

// Bounds on what a file may cost, however it nests or repeats itself.
const (
	maxDepth    = 32
	maxSettings = 20_000
)

// Parse reads a file in the format that its name or its text suggests.
func Parse(name, text string) []Setting {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	switch path.Ext(name) {
	case ".js", ".cjs", ".mjs", ".ts", ".mts", ".py", ".php", ".exs", ".prisma", ".hcl", ".json", ".jsonc":
		return parseCode(text)
	case ".yml", ".yaml":
		return parseYAML(text)
	case ".toml", ".ini", ".cnf", ".conf", ".cfg", ".properties":
		return parseSections(text)
	}
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return parseCode(text)
	case strings.Contains(name, "ssh"):
		return parseSSH(text)
	case strings.HasPrefix(text, "[") || strings.Contains(text, "\n["):
		return parseSections(text)
	}
	return parseYAML(text)
}

func under(keys []string, more ...string) []string {
	return append(keys[:len(keys):len(keys)], more...)
}

// scalar takes the quotes or the comment off a value.
func scalar(text string) string {
	text = strings.TrimSpace(text)
	if text != "" && isQuote(text[0]) {
		if end := strings.LastIndexByte(withoutComment(text), text[0]); end > 0 {
			return text[1:end]
		}
	}
	return withoutComment(text)
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, " #")
	return strings.TrimSpace(text)
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// parseSections reads INI, plain TOML and Java's properties.
func parseSections(text string) (all []Setting) {
	var section []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			section = strings.FieldsFunc(withoutComment(line), func(r rune) bool { return strings.ContainsRune(`[]." `, r) })
			section = section[:min(len(section), maxDepth)]
		case at > 0:
			all = append(all, Setting{under(section, strings.Split(strings.TrimSpace(line[:at]), ".")...), templated(scalar(line[at+1:]))})
		}
	}
	return all
}

// parseSSH files each setting under every name of its Host line.
func parseSSH(text string) (all []Setting) {
	var hosts []string
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.Replace(line, "=", " ", 1))
		switch {
		case len(words) < 2:
		case strings.EqualFold(words[0], "host"):
			hosts = words[1:min(len(words), maxDepth)]
		case strings.EqualFold(words[0], "match"):
			hosts = nil
		default:
			for _, host := range hosts {
				all = append(all, Setting{[]string{host, words[0]}, scalar(words[1])})
			}
		}
	}
	return all
}

// Variables reads a .env file, or the variables that PHPUnit's XML sets.
func Variables(text string) map[string]string {
	vars := map[string]string{}
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		for text != "" {
			var live string
			live, text, _ = strings.Cut(text, "<!--")
			_, text, _ = strings.Cut(text, "-->")
			for tag := range strings.SplitSeq(live, "<") {
				if strings.HasPrefix(tag, "env ") || strings.HasPrefix(tag, "server ") {
					vars[attribute(tag, "name")] = attribute(tag, "value")
				}
			}
		}
		return vars
	}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "="); ok {
			vars[strings.TrimSpace(name)] = scalar(value)
		}
	}
	return vars
}

func attribute(tag, name string) string {
	_, rest, _ := strings.Cut(tag, name+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}
