package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/internal/stakes/egress"
)

// decode reads TOML into a struct. An unknown key or word is an error with its line.
func decode(data []byte, into any) error {
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
	badWord := checkWords(reflect.ValueOf(into).Elem(), "", data)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return fmt.Errorf("line %d: unknown key %q; %s", line, key[len(key)-1], suggest(key, reflect.TypeOf(into)))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %s", line, inPlainWords(err.Error()))
	}
	return first([]error{err, badWord})
}

// inPlainWords says what a value should be, where the decoder names a Go type.
func inPlainWords(message string) string {
	_, goType, _ := strings.Cut(message, " of type ")
	switch strings.TrimPrefix(goType, "*") {
	case "bool":
		return "the value must be true or false, without quotes"
	case "int":
		return "the value must be a whole number, without quotes"
	case "string":
		return `the value must be one text in quotes; a rule joins alternatives as "a|b"`
	case "[]string":
		return `the value must be a list, such as ["a", "b"]`
	}
	return strings.TrimPrefix(message, "toml: ")
}

func first(problems []error) error { return cmp.Or(problems...) }

func checkVersion(given int) error {
	if given > version {
		return fmt.Errorf("version %d is newer than this Gate reads; update Gate", given)
	}
	return nil
}

// checkWords puts each value that has a oneof tag in lower case, and checks it.
func checkWords(v reflect.Value, oneOf string, data []byte) error {
	var problems []error
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			problems = append(problems, checkWords(value, field.Tag.Get("oneof"), data))
		}
	case reflect.Slice:
		for _, item := range v.Seq2() {
			problems = append(problems, checkWords(item, oneOf, data))
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			changeable := reflect.New(item.Type()).Elem()
			changeable.Set(item)
			problems = append(problems, checkWords(changeable, oneOf, data))
			v.SetMapIndex(key, changeable)
		}
	case reflect.String:
		if word := v.String(); oneOf != "" && word != "" {
			if v.SetString(strings.ToLower(word)); !slices.Contains(strings.Fields(oneOf), v.String()) {
				return atLine(data, word, fmt.Errorf("%q is not one of: %s", word, oneOf))
			}
		}
	}
	return first(problems)
}

func (p Policy) check(data []byte) error {
	for i, rule := range p.Rules {
		if err := rule.check(); err != nil {
			return fmt.Errorf("rule %d %w", i+1, err)
		}
	}
	for _, name := range slices.Concat(p.Targets.Production, p.Targets.Disposable) {
		if name == "" || strings.Contains(name, "://") {
			return atLine(data, name, errors.New(`a target is a name, such as "db.example.com" or "localhost/shop", and is neither empty nor a URL`))
		}
	}
	hosts := p.Egress.Private
	if p.Egress.Allow != nil {
		hosts = slices.Concat(hosts, *p.Egress.Allow)
	}
	for _, host := range hosts {
		if err := egress.Validate(host); err != nil {
			return atLine(data, host, err)
		}
	}
	return nil
}

// atLine adds to err the first line that has value in quotes, outside a comment.
func atLine(data []byte, value string, err error) error {
	for i, line := range strings.Split(string(data), "\n") {
		if line, _, _ = strings.Cut(line, "#"); strings.Contains(line, `"`+value+`"`) || strings.Contains(line, "'"+value+"'") {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return err
}

// suggest names the known key that is nearest to the last part of path.
func suggest(path []string, root reflect.Type) string {
	given := strings.ToLower(path[len(path)-1])
	known := keys(root, "")
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(given, lastPart(a)) - distance(given, lastPart(b)) })
	switch {
	case lastPart(nearest) == given && strings.Contains(nearest, "."):
		return "it belongs under [" + strings.TrimSuffix(nearest, "."+given) + "]"
	case lastPart(nearest) == given:
		return "it belongs at the top, before any [table]"
	case slices.Contains(keys(reflect.TypeFor[Team](), ""), given):
		return "only a team's policy can set that"
	case slices.ContainsFunc(keys(reflect.TypeFor[Config](), ""), func(key string) bool { return key == given }):
		return "only your own config can set that"
	}
	return fmt.Sprintf("did you mean %q?", lastPart(nearest))
}

func lastPart(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// keys lists the dotted keys of a struct.
func keys(t reflect.Type, prefix string) (known []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			known = append(append(known, prefix+name), keys(field.Type, prefix+name+".")...)
		}
	}
	return known
}

// distance counts the edits from a to b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			change := diagonal
			if a[i] != b[j] {
				change++
			}
			diagonal, row[j+1] = row[j+1], min(change, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
