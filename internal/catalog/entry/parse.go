package entry

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"agentgate/internal/sys/plaintext"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Parse reads an entry. An unknown key is an error.
//
// It walks the TOML parser's expressions itself, because decoding by
// reflection was a sixth of the hook's time and entries are read on most calls.
func Parse(data []byte) (*Entry, error) {
	data = []byte(plaintext.Decode(data))
	e := &Entry{Rules: make([]Rule, 0, bytes.Count(data, []byte("[[rule]]")))}
	field, assigned := e.field, []any{}
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		expression := parser.Expression()
		key, name := keyOf(expression)
		var err error
		switch into := field(name); {
		case expression.Kind == unstable.ArrayTable && name == "rule":
			e.Rules = append(e.Rules, Rule{})
			field, assigned = e.Rules[len(e.Rules)-1].field, assigned[:0]
		case expression.Kind == unstable.ArrayTable && name == "target":
			e.Targets = append(e.Targets, Target{})
			field, assigned = e.Targets[len(e.Targets)-1].field, assigned[:0]
		case expression.Kind != unstable.KeyValue || name == "rule" || name == "target":
			err = errors.New("the only headings are [[rule]] and [[target]], which start each rule and each target")
		case into == nil:
			err = fmt.Errorf("unknown key %q", name)
		case slices.Contains(assigned, into):
			err = fmt.Errorf("%s is set twice", name)
		default:
			assigned = append(assigned, into)
			err = assign(into, name, expression.Value())
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", parser.Shape(key).Start.Line, err)
		}
	}
	if malformed, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		return nil, fmt.Errorf("line %d: %w", parser.Shape(parser.Range(malformed.Highlight)).Start.Line, malformed)
	}
	return e, errors.Join(parser.Error(), e.validate())
}

func keyOf(expression *unstable.Node) (at unstable.Range, name string) {
	parts := expression.Key()
	parts.Next()
	at, name = parts.Node().Raw, string(parts.Node().Data)
	for parts.Next() {
		name += "." + string(parts.Node().Data)
	}
	return at, name
}

func assign(into any, name string, value *unstable.Node) (err error) {
	var want string
	switch into := into.(type) {
	case *string:
		if *into = string(value.Data); value.Kind != unstable.String {
			want = "a string"
		}
	case *bool:
		if *into = string(value.Data) == "true"; value.Kind != unstable.Bool {
			want = "true or false"
		}
	case *int:
		if *into, err = strconv.Atoi(string(value.Data)); err != nil || value.Kind != unstable.Integer {
			want = "a whole number"
		}
	case *[]string:
		allText := value.Kind == unstable.Array
		for items := value.Children(); items.Next(); {
			*into, allText = append(*into, string(items.Node().Data)), allText && items.Node().Kind == unstable.String
		}
		if !allText {
			want = "a list of strings"
		}
	}
	if want != "" {
		return fmt.Errorf("%s must be %s", name, want)
	}
	return nil
}

// A key is a name in the file, and the field that it sets.
type key struct {
	name string
	into any
}

func (e *Entry) field(name string) any {
	return find(name, []key{
		{"version", &e.Version}, {"about", &e.About}, {"also", &e.Also}, {"style", &e.Style}, {"values", &e.Values},
		{"optional", &e.Optional}, {"preview", &e.Preview}, {"looks", &e.Looks}, {"filter", &e.Filter}, {"secrets", &e.Secrets},
	})
}

func (r *Rule) field(name string) any {
	for _, selector := range r.Selectors() {
		if selector.Key == name {
			return selector.Value
		}
	}
	return find(name, []key{
		{"name", &r.Name}, {"match", &r.Patterns}, {"unless", &r.Unless}, {"level", &r.Level}, {"does", &r.Does}, {"instead", &r.Instead},
		{"prints", &r.Prints}, {"yes", &r.Yes}, {"no", &r.No},
	})
}

func find(name string, keys []key) any {
	for _, k := range keys {
		if k.name == name {
			return k.into
		}
	}
	return nil
}
