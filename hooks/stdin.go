package hooks

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxBytes = 32 << 20
	maxDepth = 128
	// maxValues bounds memory, since a value of two bytes takes a hundred to hold.
	maxValues = 200_000
)

// readObject reads up to the brace that closes the first JSON object, since
// some hosts leave stdin open. With an error it returns what it has read.
func readObject(stdin io.Reader) (string, error) {
	var text strings.Builder
	var frame framer
	chunk := make([]byte, 16<<10)
	for {
		n, readErr := stdin.Read(chunk)
		used, err := frame.scan(chunk[:n])
		text.Grow(used) // doubles, where Write alone would copy five times as much
		text.Write(chunk[:used])
		switch {
		case err != nil:
		case text.Len() > maxBytes:
			err = fmt.Errorf("stdin is over %d MiB", maxBytes>>20)
		case frame.closed:
		case readErr == nil:
			continue
		case !errors.Is(readErr, io.EOF):
			err = fmt.Errorf("stdin cannot be read: %w", readErr)
		case frame.depth == 0:
			err = errors.New("stdin is empty")
		default:
			err = errors.New("stdin ends in the middle of its JSON")
		}
		return text.String()[frame.lead:], err
	}
}

// A framer finds where a JSON object starts and ends in a stream.
type framer struct {
	lead            int // bytes of byte-order marks and space before the object
	depth, commas   int
	quoted, escaped bool
	closed          bool
}

// scan returns how much of chunk comes before the object's end or a fault.
func (f *framer) scan(chunk []byte) (int, error) {
	for i, c := range chunk {
		switch {
		case f.escaped:
			f.escaped = false
		case f.quoted:
			f.quoted, f.escaped = c != '"', c == '\\'
		case f.depth == 0 && c != '{':
			if strings.IndexByte("\ufeff \t\r\n", c) < 0 {
				return i, errors.New("stdin is not a JSON object in UTF-8")
			}
			f.lead++
		case c == '"':
			f.quoted = true
		case c == ',':
			if f.commas++; f.commas >= maxValues {
				return i, fmt.Errorf("the JSON has more than %d values", maxValues)
			}
		case c == '{' || c == '[':
			if f.depth++; f.depth > maxDepth {
				return i, fmt.Errorf("the JSON nests more than %d deep", maxDepth)
			}
		case c == '}' || c == ']':
			if f.depth--; f.depth == 0 {
				f.closed = true
				return i + 1, nil
			}
		}
	}
	return len(chunk), nil
}

// checkObject validates a framed object. It refuses a repeated key, of which
// Gate would read the first value and the host the last.
func checkObject(text string) error {
	if !gjson.Valid(text) {
		return errors.New("the JSON is not valid")
	}
	var open []map[string]struct{} // the keys so far of each unclosed object
	var last string                // the latest string, which a colon makes a key
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			open = append(open, nil)
		case '}':
			open = open[:len(open)-1]
		case '"':
			last = stringAt(text, i)
			i += len(last) - 1
		case ':':
			keys, key := &open[len(open)-1], gjson.Parse(last).Str
			if _, repeated := (*keys)[key]; repeated {
				return fmt.Errorf("the JSON has the key %.40q twice", key)
			}
			if *keys == nil {
				*keys = map[string]struct{}{}
			}
			(*keys)[key] = struct{}{}
		}
	}
	return nil
}

// stringAt returns the string, with its quotes, that starts at i in valid JSON.
func stringAt(text string, i int) string {
	end := i + 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return text[i : end+1]
}

// unwrap opens a string that holds a JSON object, as some hosts send
// arguments, under the same rules as stdin. Any other value stays as it is.
func unwrap(value gjson.Result) (gjson.Result, error) {
	text := strings.TrimSpace(value.Str)
	if value.Type != gjson.String || !strings.HasPrefix(text, "{") {
		return value, nil
	}
	var frame framer
	if used, err := frame.scan([]byte(text)); err != nil {
		return value, err
	} else if used < len(text) || !frame.closed {
		return value, errors.New("the JSON is not valid")
	}
	return gjson.Parse(text), checkObject(text)
}
