package powershell

import (
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect/gap"
)

// A value is what an expression gives. It is never changed once made. Nil is $null.
type value struct {
	kind  kind
	text  string
	items []*value // of a list; of a table, its keys and values in turn
	code  *node    // of a block
	// rough marks text that only stands for the real thing, such as a wildcard
	// for the files it matches, so that no condition may be decided by it.
	rough bool
}

type kind int

const (
	textKind   kind = iota
	numberKind      // text holds a whole number
	boolKind        // text is True or False
	listKind
	tableKind
	blockKind  // text is its source
	fileKind   // text is a path, or a wildcard for many
	bytesKind  // text holds the bytes
	typeKind   // text is the name of a .NET type, as typeName gives it
	objectKind // an instance of the type in text; items are what it was made from
	existsKind // what Test-Path gave; items are the path, and the answer which means that it is there
	foundKind  // what the cmdlet in text found, and items are its arguments
)

func text(s string) *value         { return &value{text: s} }
func rough(s string) *value        { return &value{text: s, rough: true} }
func file(p string) *value         { return &value{kind: fileKind, text: p, rough: true} }
func number(n int) *value          { return &value{kind: numberKind, text: strconv.Itoa(n)} }
func list(items []*value) *value   { return &value{kind: listKind, items: items} }
func table(pairs ...*value) *value { return &value{kind: tableKind, items: pairs} }
func unknown(label string) *value  { return text(gap.New(gap.Unknown, label)) }

func boolean(b bool) *value {
	if b {
		return &value{kind: boolKind, text: "True"}
	}
	return &value{kind: boolKind, text: "False"}
}

// derived stands for something made from inputs in a way that is not followed.
func derived(label string, inputs ...*value) *value { return text(gap.Derive(label, texts(inputs)...)) }

// collect turns a pipeline's output into one value.
func collect(items []*value) *value {
	switch len(items) {
	case 0:
		return nil
	case 1:
		return items[0]
	}
	return list(items)
}

func (v *value) is(k kind) bool { return v != nil && v.kind == k }

// each returns what a pipeline would receive.
func (v *value) each() []*value {
	switch {
	case v == nil:
		return nil
	case v.kind == listKind:
		return slices.Clip(v.items)
	}
	return []*value{v}
}

func (v *value) String() string {
	switch {
	case v == nil:
		return ""
	case v.kind == listKind || v.kind == tableKind:
		return strings.Join(texts(v.items), " ")
	case v.kind == objectKind || v.kind == foundKind:
		return gap.Derive("$("+v.text+")", texts(v.items)...)
	}
	return v.text
}

// size is about how long String is, and is found without making it.
func (v *value) size() int {
	if v == nil {
		return 1
	}
	total := 16 + len(v.text)
	for _, item := range v.items {
		total += item.size()
	}
	return total
}

// exact reports whether the value is known in full.
func (v *value) exact() bool {
	return v == nil || !v.rough && v.kind != objectKind && v.kind != foundKind && !gap.In(v.text) &&
		!slices.ContainsFunc(v.items, func(item *value) bool { return !item.exact() })
}

// truth returns what a condition makes of the value, and whether that is certain.
func (v *value) truth() (yes, sure bool) {
	switch {
	case !v.exact():
		return true, false
	case v == nil || v.text == "" && len(v.items) == 0: // it may be a program's output, which is not known in full
		return false, false
	case v.kind == listKind && len(v.items) == 1:
		return v.items[0].truth()
	case v.kind == boolKind || v.kind == numberKind:
		return v.text != "False" && v.text != "0", true
	}
	return true, true
}

func (v *value) integer() (int, bool) {
	if v == nil || v.rough {
		return 0, false
	}
	n, err := strconv.ParseInt(v.text, 10, 32)
	if strings.HasPrefix(v.text, "0x") {
		n, err = strconv.ParseInt(v.text, 0, 32)
	}
	return int(n), err == nil
}

// field looks a key up in a table.
func (v *value) field(key string) (*value, bool) {
	for i := len(v.items) - 2; i >= 0; i -= 2 {
		if strings.EqualFold(v.items[i].String(), key) {
			return v.items[i+1], true
		}
	}
	return nil, false
}

// like returns text that is as rough as v.
func (v *value) like(s string) *value { return &value{text: s, rough: v != nil && v.rough} }

func texts(values []*value) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = v.String()
	}
	return all
}

func join(values []*value, separator string) *value {
	return &value{
		text:  strings.Join(texts(values), separator),
		rough: slices.ContainsFunc(values, func(v *value) bool { return v != nil && v.rough }),
	}
}

// printed returns values as a program would read them, one to a line.
func printed(values []*value) string {
	if len(values) == 0 {
		return ""
	}
	return join(values, "\n").text + "\n"
}

// lines turns what a program printed into values.
func lines(output string) (values []*value) {
	for line := range strings.Lines(output) {
		values = append(values, rough(strings.TrimRight(line, "\r\n")))
	}
	return values
}

// nth returns one of a call's arguments, or $null.
func nth(values []*value, i int) *value {
	if i < 0 || i >= len(values) {
		return nil
	}
	return values[i]
}

func mapped(values []*value, change func(*value) *value) (changed []*value) {
	for _, v := range values {
		changed = append(changed, change(v).each()...)
	}
	return changed
}
