package catalog

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/testkit/manual"
)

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

func TestGeneratedAliases(t *testing.T) {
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
	manual.File(t, "aliases.txt", strings.Join(append(exact, starred...), ""))
}

func TestGeneratedListOfRules(t *testing.T) {
	marks := map[string]string{"notable": "*", "risky": "", "catastrophic": "**"}
	var list strings.Builder
	for _, e := range allEntries(t) {
		var names []string
		for _, rule := range e.Rules {
			if mark, raises := marks[rule.Level]; raises {
				names = append(names, mark+rule.Name+mark)
			}
		}
		if names != nil {
			fmt.Fprintf(&list, "- `%s`: %s\n", e.name, strings.Join(names, ", "))
		}
	}
	manual.Part(t, "../../docs/reference/rules.md", "catalogue", list.String())
}
