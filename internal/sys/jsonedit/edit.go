package jsonedit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

// Default sets the member at path unless it is there, making the objects above it.
func (d *Document) Default(value any, path ...string) error {
	if d.Has(path...) {
		return nil
	}
	above, key := path[:len(path)-1], path[len(path)-1]
	if err := d.Default(struct{}{}, above...); err != nil {
		return err
	}
	object := d.find(above)
	if object.Value.Kind() != '{' {
		return fmt.Errorf("%q is not an object", strings.Join(above, "."))
	}
	return d.add(object, hujson.String(key), value)
}

// Append adds value to the end of the array at path, making the array if need be.
func (d *Document) Append(value any, path ...string) error {
	if err := d.Default([]any{}, path...); err != nil {
		return err
	}
	array := d.find(path)
	if array.Value.Kind() != '[' {
		return fmt.Errorf("%q is not a list", strings.Join(path, "."))
	}
	return d.add(array, nil, value)
}

// add puts an item after the last one and its comments, laid out like its neighbours.
func (d *Document) add(container *hujson.Value, key []byte, value any) error {
	all, inside := items(container), d.inside(container)
	outer := d.indentAt(container.StartOffset)
	margin, step, closing := d.newline()+outer+d.step(), d.step(), ""
	switch {
	case strings.Contains(inside, "\n") && len(all) > 0 && d.lineStart(all[0].start) > container.StartOffset:
		margin = d.newline() + d.indentAt(all[0].start)
	case strings.Contains(inside, "\n"):
	case len(all) > 0 || d.oneLine():
		margin, step = "", ""
	default:
		closing = d.newline() + outer
	}
	added, err := encode(key, value, margin, step)
	if err != nil {
		return err
	}
	at := container.StartOffset + 1 + len(strings.TrimRight(inside, blanks))
	head, tail := d.text[:at], d.text[at:]
	if len(all) > 0 {
		if last := all[len(all)-1]; last.comma >= 0 {
			added += ","
		} else {
			head = head[:last.value.EndOffset] + "," + head[last.value.EndOffset:]
		}
	}
	return d.load(head + added + closing + tail)
}

// Replace puts value in the place of the one at path, on one line if that one was.
func (d *Document) Replace(value any, path ...string) error {
	old := d.find(path)
	if old == nil {
		return fmt.Errorf("%q is missing", strings.Join(path, "."))
	}
	var margin, step string
	if strings.Contains(d.text[old.StartOffset:old.EndOffset], "\n") {
		margin, step = d.newline()+d.indentAt(old.StartOffset), d.step()
	}
	text, err := encode(nil, value, margin, step)
	if err != nil {
		return err
	}
	return d.load(d.text[:old.StartOffset] + strings.TrimPrefix(text, margin) + d.text[old.EndOffset:])
}

// encode spells an item, with margin at the start of each line.
func encode(key []byte, value any, margin, step string) (string, error) {
	var out bytes.Buffer
	if key != nil {
		out.Write(key)
		out.WriteString(": ")
	}
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", step)
	err := encoder.Encode(value)
	return margin + strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", margin), err
}

// Remove takes out the value at path, if it is there. Comments beside it stay.
func (d *Document) Remove(path ...string) error {
	if !d.Has(path...) {
		return nil
	}
	above := path[:len(path)-1]
	all := items(d.find(above))
	i := index(all, path[len(path)-1])
	gone := all[i]
	head, tail := d.text[:gone.start], d.text[gone.value.EndOffset:]
	if gone.comma >= 0 {
		tail = d.text[gone.value.EndOffset:gone.comma] + d.text[gone.comma+1:]
	} else if i > 0 {
		head = head[:all[i-1].comma] + head[all[i-1].comma+1:]
	}
	// The line break before the item may end a comment, so it goes only if another follows.
	if rest := strings.TrimLeft(tail, " \t\r"); strings.HasPrefix(rest, "\n") {
		head = strings.TrimRight(head, blanks)
	}
	if err := d.load(head + tail); err != nil || !d.Empty(above...) {
		return err
	}
	emptied := d.find(above)
	return d.load(d.text[:emptied.StartOffset+1] + d.text[emptied.EndOffset-1:])
}

func (d *Document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// oneLine reports whether the document has content and keeps it all on one line.
func (d *Document) oneLine() bool {
	return len(items(&d.root)) > 0 && !strings.Contains(d.inside(&d.root), "\n")
}

// step returns one level of the document's indentation.
func (d *Document) step() string {
	if all := items(&d.root); len(all) > 0 && d.indentAt(all[0].start) != "" {
		return d.indentAt(all[0].start)
	}
	return "  "
}

func (d *Document) lineStart(offset int) int { return strings.LastIndexByte(d.text[:offset], '\n') + 1 }

func (d *Document) indentAt(offset int) string {
	line := d.text[d.lineStart(offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
