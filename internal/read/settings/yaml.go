package settings

import (
	"slices"
	"strings"
)

// A block is the part of a YAML file below one key.
type block []string

// A yamlReader keeps the anchors that it has passed.
type yamlReader struct {
	anchors map[string][]Setting
	made    int
}

// parseYAML reads maps, lists, anchors and merges. An item of a list is filed under its name.
func parseYAML(text string) []Setting {
	var lines block
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' && content != "---" {
			lines = append(lines, strings.TrimRight(line, " \t\n"))
		}
	}
	return (&yamlReader{anchors: map[string][]Setting{}}).read(lines, 0)
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isItem(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " ")+" ", "- ") }

// cut splits off the first line with all that belongs to it. A list may stand level with its key.
func (b block) cut() (first, rest block) {
	for end := 1; end < len(b); end++ {
		isItsList := indent(b[end]) == indent(b[0]) && isItem(b[end]) && !isItem(b[0])
		if indent(b[end]) <= indent(b[0]) && !isItsList {
			return b[:end], b[end:]
		}
	}
	return b, nil
}

func (r *yamlReader) read(lines block, depth int) (all []Setting) {
	var merged []Setting
	for len(lines) > 0 && depth < maxDepth && r.made < maxSettings {
		var first block
		first, lines = lines.cut()
		key, value, isPair := strings.Cut(strings.TrimSpace(first[0])+" ", ": ")
		switch key = scalar(key); {
		case isItem(first[0]):
			item := r.read(append(block{strings.Replace(first[0], "-", " ", 1)}, first[1:]...), depth+1)
			all = append(all, r.filed(nameOf(item), item)...)
		case strings.HasPrefix(key, "{"):
			all = append(all, parseFlow(strings.Join(first, " "))...)
		case key == "<<":
			merged = append(merged, r.value(value, first[1:], depth)...)
		case isPair:
			all = append(all, r.filed(key, r.value(value, first[1:], depth))...)
		default: // an item that is only a value
			all = append(all, Setting{Value: templated(key)})
		}
	}
	for _, s := range merged {
		if !slices.ContainsFunc(all, func(own Setting) bool { return slices.Equal(own.Keys, s.Keys) }) {
			all = append(all, s)
		}
	}
	return all
}

func (r *yamlReader) value(text string, below block, depth int) []Setting {
	switch text = strings.TrimSpace(text); {
	case text == "" || text[0] == '#':
		return r.read(below, depth+1)
	case text[0] == '&':
		anchor, rest, _ := strings.Cut(text[1:], " ")
		r.anchors[anchor] = r.value(rest, below, depth+1)
		return r.anchors[anchor]
	case text[0] == '*':
		return r.anchors[withoutComment(text[1:])]
	case text[0] == '{' && !strings.HasPrefix(text, "{{"):
		return parseFlow(text + strings.Join(below, " "))
	case text[0] == '>' || text[0] == '|':
		text = strings.Join(below, " ")
	}
	return []Setting{{Value: templated(scalar(text))}}
}

func (r *yamlReader) filed(key string, settings []Setting) []Setting {
	r.made += len(settings)
	filed := make([]Setting, len(settings))
	for i, s := range settings {
		filed[i] = Setting{append([]string{key}, s.Keys...), s.Value}
	}
	return filed
}

func nameOf(item []Setting) string {
	for _, s := range item {
		if slices.Equal(s.Keys, []string{"name"}) {
			return s.Value
		}
	}
	return ""
}

// parseFlow reads a map that is written as {a: b, c: {d: e}}.
func parseFlow(text string) (all []Setting) {
	var keys []string
	for len(keys) < maxDepth {
		end := strings.IndexAny(text, "{},")
		if end < 0 {
			break
		}
		key, value, isPair := strings.Cut(text[:end], ": ")
		if text[end] == '{' {
			keys = under(keys, scalar(key))
		} else if isPair && len(keys) > 0 {
			all = append(all, Setting{under(keys[1:], scalar(key)), scalar(value)})
		}
		if text[end] == '}' && len(keys) > 0 {
			keys = keys[:len(keys)-1]
		}
		text = text[end+1:]
	}
	return all
}
