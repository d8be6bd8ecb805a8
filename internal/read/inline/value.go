package inline

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// A value is what is known of an expression.
type value struct {
	text    string // as a string, with gaps; for a path or an open file, the path
	name    string // how it was reached, such as "os.path" or "sqlite3.connect()"; or one of the types below
	key     string // as an item: its key, or its keyword as an argument
	items   []value
	choices []value // the values that it is one of, if those are known
	fn      *function
	file    *handle
	whole   bool // a list or a table, of which items is all that is known
}

// The types of value that have methods of their own.
const (
	pathType     = "<path>"
	fileType     = "<file>"
	environType  = "<environment>"
	dotenvType   = "<dotenv>"
	socketType   = "<socket>"
	responseType = "<response>"
	wordsType    = "<words>" // a command line that was split, which the shell can split again
	printerType  = "<stdout>"
)

// A handle is an open file, or a pipe to a command.
type handle struct {
	content                string
	writes, appends, piped bool
}

func str(text string) value { return value{text: text} }

func unknown(label string) value { return value{text: gap.New(gap.Unknown, "$("+label+")")} }

func list(items ...value) value { return value{items: items, whole: true} }

// named is a value that is known only by how it was reached.
func named(name string) value {
	const longest = 160
	if len(name) > longest {
		name = name[:longest/2] + name[len(name)-longest/2:]
	}
	return value{name: name, text: gap.New(gap.Unknown, "$("+name[strings.LastIndexByte(name, '.')+1:]+")")}
}

// derived is a value made from others, in a way that is not followed.
func derived(from ...value) value {
	return str(gap.Derive("$(…)", taints(from)...))
}

// rest stands for values that are too many to follow one by one. If none of
// them is known, leaving them out hides nothing.
func rest(values []value) value {
	if !slices.ContainsFunc(values, value.isKnown) {
		return derived(values...)
	}
	return str(gap.Rest("the rest of a long list", taints(values)...))
}

// isKnown reports whether anything of v is spelled out.
func (v value) isKnown() bool { return len(v.items) > 0 || gap.Replace(v.text, "") != "" }

// taints returns the texts that hold a secret, a download or the like.
func taints(values []value) (texts []string) {
	for _, v := range values {
		if text := contentOf(v).text; gap.Tainted(text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// String returns the value as it would be printed, near enough.
func (v value) String() string {
	if v.whole && v.text == "" {
		return gap.New(gap.Unknown, "$(…)")
	}
	return v.text
}

// sealed gives a collection the taint of its items, so that no one need walk it.
// The items of a very long one are given up.
func (v value) sealed() value {
	if keep := 4 * maxItems; len(v.items) > keep {
		v.items = append(v.items[:keep-1:keep-1], rest(v.items[keep-1:]))
	}
	if texts := taints(v.items); len(texts) > 0 {
		v.text = gap.Derive("", texts...)
	}
	return v
}

// arg returns positional item n or else the item with one of the keys, if there is one.
func (v value) arg(n int, keys string) (value, bool) {
	for _, item := range v.items {
		if item.key == "" {
			if n--; n == -1 {
				return item, true
			}
		}
	}
	return v.option(keys)
}

// positional returns the items that have no key, from the nth on.
func (v value) positional(n int) []value {
	items := slices.DeleteFunc(slices.Clone(v.items), func(item value) bool { return item.key != "" })
	return items[min(n, len(items)):]
}

// at is like arg, with a gap for an item that is missing.
func (v value) at(n int, keys string) value {
	if item, ok := v.arg(n, keys); ok {
		return item
	}
	return unknown("…")
}

// option finds a keyword argument, or the same key in a table that is an argument.
func (v value) option(keys string) (value, bool) {
	for _, item := range v.items {
		if item.key != "" && among(item.key, keys) {
			return item, true
		}
	}
	for _, item := range v.items {
		for _, field := range item.items[:min(len(item.items), maxItems)] {
			if item.key == "" && field.key != "" && among(field.key, keys) {
				return field, true
			}
		}
	}
	return value{}, false
}

// flag reports whether an option is given and is not plainly off.
func (v value) flag(keys string) bool {
	option, ok := v.option(keys)
	return ok && option.text != "0" && !among(option.name, "False false None null")
}

// strings returns the positional items as strings, with lists among them spread.
func (v value) strings() (texts []string) {
	for _, item := range v.items {
		switch {
		case item.key != "" || item.fn != nil:
		case item.whole:
			for _, inner := range item.items {
				if inner.key == "" {
					texts = append(texts, inner.String())
				}
			}
		default:
			texts = append(texts, item.String())
		}
	}
	return texts
}

// elements returns what a loop over v would see.
func (v value) elements() []value {
	switch {
	case v.name == environType:
		return []value{unknown("name")}
	case v.text == "/dev/stdin" && v.file != nil && v.file.content != "" && len(v.file.content) < 4096:
		var lines []value
		for line := range strings.Lines(v.file.content) {
			lines = append(lines, str(line))
		}
		return lines
	case v.file != nil:
		return []value{derived(str(v.file.content))}
	case v.whole && len(v.items) > 0 && !slices.ContainsFunc(v.items, func(item value) bool { return item.key != "" }):
		return v.items
	case v.whole || v.name == dotenvType:
		return []value{unknown("key")}
	}
	return []value{derived(v)}
}

// either is a value that may be a or b.
func either(a, b value) value {
	if a.text == b.text && !a.whole {
		return a
	}
	v := derived(a, b)
	if all := slices.Concat(a.possible(), b.possible()); len(all) <= maxChoices {
		v.choices = all
	}
	return v
}

const maxChoices = 4

func (v value) possible() []value {
	if len(v.choices) > 0 {
		return v.choices
	}
	return []value{v}
}

// acrossChoices applies f to each value that v may be.
func acrossChoices(v value, f func(value) value) value {
	result := f(v.choices[0])
	for _, choice := range v.choices[1:] {
		result = either(result, f(choice))
	}
	return result
}

// join makes a string of parts.
func (r *reader) join(separator string, parts ...string) value {
	size := 0
	for _, part := range parts {
		size += len(part) + len(separator)
	}
	if size > maxText || !r.spend(size/256) {
		return str(gap.Rest("a very long string", parts...))
	}
	return str(strings.Join(parts, separator))
}

// joinPath joins path elements. With restart, an absolute one discards those before it.
func (r *reader) joinPath(restart bool, parts ...string) value {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	for i := len(parts) - 1; i > 0 && restart; i-- {
		if strings.HasPrefix(parts[i], "/") {
			parts = parts[i:]
			break
		}
	}
	return r.join("/", parts...)
}

// isPlain reports whether nothing of text is unknown.
func isPlain(text string) bool { return !gap.In(text) }
