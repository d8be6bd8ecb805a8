package catalog

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write aliases.txt and the manual's table of rules")

func allEntries(t *testing.T) (all []namedEntry) {
	t.Helper()
	files, err := fs.Glob(programs, "programs/*.toml")
	if err != nil || len(files) == 0 {
		t.Fatal("no entries:", err)
	}
	for _, file := range files {
		data, _ := programs.ReadFile(file)
		name := strings.TrimSuffix(path.Base(file), ".toml")
		e, err := parseBuiltIn(name, data)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		all = append(all, namedEntry{name, e})
	}
	return all
}

func TestAliases(t *testing.T) {
	all := allEntries(t)
	owner := map[string]string{}
	var exact, starred []string
	for _, e := range all {
		owner[e.name] = e.name
	}
	for _, e := range all {
		for _, alias := range e.Also {
			if other, taken := owner[alias]; taken {
				t.Errorf("%s is in both %s and %s", alias, other, e.name)
			}
			if owner[alias] = e.name; strings.Contains(alias, "*") {
				starred = append(starred, alias+" "+e.name+"\n")
			} else {
				exact = append(exact, alias+" "+e.name+"\n")
			}
		}
	}
	slices.Sort(exact)
	golden(t, "aliases.txt", strings.Join(append(exact, starred...), ""))
}

func TestManualsTable(t *testing.T) {
	var table strings.Builder
	table.WriteString("# The catalogue's rules\n\n<!-- Written by: go test ./internal/catalog -update -->\n\n" +
		"Each row is a rule that raises a command above routine. An entry also covers the other names in its file.\n" +
		"Rules that depend on the workspace are in [the policy](policy.md#gates-own-rules).\n\n" +
		"| Rule | Level | The command | Example |\n|---|---|---|---|\n")
	for _, e := range allEntries(t) {
		for _, rule := range e.Rules {
			if rule.Level != "" && rule.Level != "routine" && len(rule.Yes) > 0 {
				fmt.Fprintf(&table, "| `%s.%s` | %s | %s | `%s` |\n", e.name, rule.Name, rule.Level, rule.Does, strings.ReplaceAll(parseExample(rule.Yes[0]).line, "|", `\|`))
			}
		}
	}
	golden(t, "../../docs/rules.md", table.String())
}

func golden(t *testing.T, file, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); string(got) != want {
		t.Errorf("%s is out of date; run go test ./internal/catalog -update", file)
	}
}
