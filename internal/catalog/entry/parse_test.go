package entry

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

const sample = `version = 1
also = ["b", 'c'] # other names
filter = true
values = """
-n --name"""

[[rule]]
name = "one"
match = ["wipe"]

[[ rule ]]
"name" = "two\u0021"
sql_files = "-f"
`

func TestParse(t *testing.T) {
	want := &Entry{Version: 1, Also: []string{"b", "c"}, Filter: true, Values: "-n --name",
		Rules: []Rule{{Name: "one", Patterns: []string{"wipe"}}, {Name: "two!", SQLFiles: "-f"}}}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"\nabuot = 'x'":                    `line 2: unknown key "abuot"`,
		"about.more = 'x'":                 `unknown key "about.more"`,
		"[[rule]]\nabout = 'x'":            `line 2: unknown key "about"`,
		"about = 'x'\nabout = 'y'":         "line 2: about is set twice",
		"[rule]":                           "line 1: the only headings are [[rule]] and [[target]]",
		"rule = [{name = 'x'}]":            "the only headings are [[rule]] and [[target]]",
		"about = 1":                        "about must be a string",
		"filter = 'true'":                  "filter must be true or false",
		"version = '1'":                    "version must be a whole number",
		"also = 'x'":                       "also must be a list of strings",
		"also = ['x', 1]":                  "also must be a list of strings",
		"\n\nabout = 'x":                   "line 3: ",
		"version = 2":                      "newer than this Gate",
		"[[rule]]":                         "has no name",
		"[[rule]]\nname='x'\nlevel='high'": `level "high"`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzParse compares Parse with the TOML library's own decoder.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("also = [")
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse([]byte(text))
		var want map[string]any
		if err != nil || toml.Unmarshal([]byte(text), &want) != nil {
			return
		}
		rules, _ := want["rule"].([]any)
		if delete(want, "rule"); len(rules) != len(e.Rules) {
			t.Fatalf("%d rules, want %d", len(e.Rules), len(rules))
		}
		sameValues(t, e.field, want)
		for i, rule := range rules {
			sameValues(t, e.Rules[i].field, rule.(map[string]any))
		}
	})
}

func sameValues(t *testing.T, field func(name string) any, want map[string]any) {
	t.Helper()
	for name, value := range want {
		if got := reflect.ValueOf(field(name)); !got.IsValid() || fmt.Sprint(got.Elem()) != fmt.Sprint(value) {
			t.Errorf("%s was not read as %v", name, value)
		}
	}
}
