// Package jsonedit changes a JSON file that a person wrote, and leaves every
// byte that it need not change: comments, order, indentation and line ends.
//
// hujson finds the places, and the edits are splices of the text, because
// hujson's own Patch and Format would lay the file out anew.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/sys/plaintext"

	"github.com/tailscale/hujson"
)

// A Document is a JSON object, perhaps with comments and trailing commas.
// Its methods name a value by a path of keys and array indexes.
type Document struct {
	text string
	root hujson.Value
}

// Parse reads a document. It drops a byte-order mark, and takes a blank file for {}.
func Parse(data []byte) (*Document, error) {
	text := plaintext.Decode(data)
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	d := new(Document)
	if err := d.load(text); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("it does not hold a JSON object")
	}
	return d, nil
}

func (d *Document) load(text string) error {
	root, err := hujson.Parse([]byte(text + "\n")) // hujson wants a final comment to end its line
	if err == nil {
		d.text, d.root = text, root
	}
	return err
}

// Bytes returns the document's text.
func (d *Document) Bytes() []byte { return []byte(d.text) }

// Get returns a value as encoding/json decodes it, or nil.
func (d *Document) Get(path ...string) (value any) {
	found := d.find(path)
	if found == nil {
		return nil
	}
	plain := found.Clone()
	plain.Minimize()
	_ = json.Unmarshal(plain.Pack(), &value) // only a number out of range can fail, and reads as nil
	return value
}

// Has reports whether there is a value at path.
func (d *Document) Has(path ...string) bool { return d.find(path) != nil }

// Empty reports whether path names an object or array with nothing in it, not even a comment.
func (d *Document) Empty(path ...string) bool {
	found := d.find(path)
	return found != nil && isContainer(found) && strings.TrimSpace(d.inside(found)) == ""
}

// HasComment reports whether the document holds a comment.
func (d *Document) HasComment() bool {
	plain := d.root.Clone()
	plain.Minimize()
	return strings.Count(d.text, "/") > bytes.Count(plain.Pack(), []byte("/"))
}

// HasTrailingComma reports whether any list in the document ends in a comma.
func (d *Document) HasTrailingComma() bool {
	for value := range d.root.All() {
		if all := items(value); len(all) > 0 && all[len(all)-1].comma >= 0 {
			return true
		}
	}
	return false
}

func (d *Document) find(path []string) *hujson.Value {
	value := &d.root
	for _, step := range path {
		all := items(value)
		i := index(all, step)
		if i < 0 {
			return nil
		}
		value = all[i].value
	}
	return value
}

func (d *Document) inside(container *hujson.Value) string {
	return d.text[container.StartOffset+1 : container.EndOffset-1]
}

// An item is a member of an object or an element of an array.
type item struct {
	name  string // the key or the index
	start int
	comma int // where the comma after it is, or -1
	value *hujson.Value
}

func items(container *hujson.Value) (all []item) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			member := &c.Members[i]
			all = append(all, item{name: member.Name.Value.(hujson.Literal).String(), start: member.Name.StartOffset, value: &member.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, item{name: strconv.Itoa(i), start: c.Elements[i].StartOffset, value: &c.Elements[i]})
		}
	}
	for i, it := range all {
		all[i].comma = it.value.EndOffset + len(it.value.AfterExtra)
		if i == len(all)-1 && it.value.AfterExtra == nil {
			all[i].comma = -1
		}
	}
	return all
}

// index finds the last item of a name, which is the one that JavaScript keeps.
func index(all []item, name string) int {
	for i, it := range slices.Backward(all) {
		if it.name == name {
			return i
		}
	}
	return -1
}

func isContainer(value *hujson.Value) bool {
	return value.Value.Kind() == '{' || value.Value.Kind() == '['
}
