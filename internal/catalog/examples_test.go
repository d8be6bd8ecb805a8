package catalog

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	fields "mvdan.cc/sh/v3/shell"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/posix"
)

// An example is a command line of an entry's, and the effects that it states. It is never run.
type example struct{ line, effects string }

func parseExample(text string) example {
	line, effects, _ := strings.Cut(text, " => ")
	return example{line, effects}
}

// words returns the last command of the example's pipeline.
func (x example) words() []string {
	commands := strings.Split(x.line, " | ")
	last := commands[len(commands)-1]
	words, err := fields.Fields(last, func(name string) string { return "$" + name })
	if err != nil {
		return strings.Fields(last)
	}
	return words
}

// follow reads the example with e as its program's entry. It returns the
// effects as examples state them, and the level of each of the entry's rules that spoke.
func (x example) follow(e namedEntry) (effects string, levels map[string]string) {
	program := programName(x.words()[0])
	a := New(exampleMachine{}, "")
	a.library.entries[program] = e
	var output string
	a.Command(func(text string, c shell.Command, sys shell.System) (shell.Result, error) {
		result, err := posix.Read(text, c, sys)
		output, result.Output = result.Output, ""
		return result, err
	}, x.line, exampleDir)

	var stated []string
	levels = map[string]string{}
	for _, found := range a.Effects {
		name, own := strings.CutPrefix(found.Rule, e.name+".")
		switch {
		case found.Kind == effect.Run && found.Origin.Via == nil, found.Rule == "verb":
		case found.Kind == effect.Change && own:
			levels[name] = found.Level.String()
		case !slices.Contains(stated, stateEffect(found)):
			stated = append(stated, stateEffect(found))
		}
	}
	if _, ok := gap.Find(output, gap.Secret); ok {
		stated = append(stated, "print secret")
	}
	if _, ok := gap.Find(output, gap.Download); ok {
		stated = append(stated, "print download")
	}
	return strings.Join(stated, "; "), levels
}

func stateEffect(e effect.Effect) string {
	short := func(p string) string {
		return strings.NewReplacer(exampleDir+"/", "", exampleDir, ".", remoteHome, "~").Replace(path.Clean(gap.Show(p)))
	}
	text := string(e.Kind) + " " + gap.Show(e.Target)
	switch {
	case e.Wipes:
		text = "wipe " + short(e.Target)
	case e.Kind.OnPath():
		text = string(e.Kind) + " " + short(e.Target)
	case e.Kind == effect.Change || e.Kind == effect.Unseen:
		text = string(e.Kind) + " " + e.Rule
	case e.Kind == effect.Run && e.Origin.Dir != exampleDir && e.Origin.Dir != remoteHome:
		text += " in " + short(e.Origin.Dir)
	}
	if e.Remote != "" {
		text += " on " + e.Remote
	}
	return text
}

func TestExamplesMatch(t *testing.T) {
	for _, e := range allEntries(t) {
		for _, rule := range e.Rules {
			if len(rule.Yes) == 0 {
				t.Errorf("%s.%s has no example", e.name, rule.Name)
			}
			for _, text := range slices.Concat(rule.Yes, rule.No) {
				m, got := rule.Match(e.Syntax().Parse(parseExample(text).words()[1:]))
				if got = got && !entry.Any(e.Preview, m.Own().Strictly()); got != slices.Contains(rule.Yes, text) {
					t.Errorf("%s.%s: match of %q is %t", e.name, rule.Name, text, got)
				}
			}
		}
	}
}

func TestExamplesHaveTheirEffects(t *testing.T) {
	for _, e := range allEntries(t) {
		for _, rule := range e.Rules {
			for _, text := range rule.Yes {
				x := parseExample(text)
				effects, levels := x.follow(e)
				if effects != x.effects {
					t.Errorf("%s.%s: %q has the effects %q", e.name, rule.Name, text, effects)
				}
				if rule.Level != "routine" && levels[rule.Name] != rule.Level {
					t.Errorf("%s.%s: %q has the level %q, want %q", e.name, rule.Name, text, levels[rule.Name], rule.Level)
				}
			}
		}
	}
}

// Each selector is dropped in turn, and one of its rule's examples has to notice.
func TestExamplesNeedEverySelector(t *testing.T) {
	dropped := 0
	for _, e := range allEntries(t) {
		for i := range e.Rules {
			rule := &e.Rules[i]
			for _, selector := range append(rule.Selectors(), entry.Selector{Key: "prints", Value: &rule.Prints}) {
				value := *selector.Value
				if value == "" || value == "nothing" { // to print nothing is no effect
					continue
				}
				*selector.Value = ""
				noticed := slices.ContainsFunc(rule.Yes, func(text string) bool {
					x := parseExample(text)
					effects, _ := x.follow(e)
					return effects != x.effects
				})
				*selector.Value = value
				if dropped++; !noticed {
					t.Errorf("%s.%s: no example fails without %s = %q", e.name, rule.Name, selector.Key, value)
				}
			}
		}
	}
	t.Logf("dropped %d keys", dropped)
}

const exampleDir = "/home/dev/app"

// exampleMachine is where examples are read: .env and key.pem are secrets, keys.json and .mcp.json hold one,
// db/drop.sql drops a table, and $API_TOKEN is set.
type exampleMachine struct{}

func (exampleMachine) Home() string                    { return "/home/dev" }
func (exampleMachine) Temp() string                    { return "/tmp" }
func (exampleMachine) Getenv(name string) string       { return os.Getenv(name) }
func (exampleMachine) Environ() []string               { return []string{"API_TOKEN=made-up"} }
func (exampleMachine) Resolve(p string) string         { return p }
func (exampleMachine) Glob(string) []string            { return nil }
func (exampleMachine) GitRoot(string) (string, bool)   { return exampleDir, true }
func (exampleMachine) GitBranch(string) string         { return "main" }
func (exampleMachine) GitConfig(string, string) string { return "" }

func (exampleMachine) GitPatch(string, []string) string { return "" }

func (m exampleMachine) Stat(p string) (isDir, exists bool) {
	_, isFile := m.ReadFile(p)
	return p == exampleDir, p == exampleDir || isFile
}

func (exampleMachine) ReadFile(p string) (string, bool) {
	if p == exampleDir+"/db/drop.sql" {
		return "DROP TABLE t;\n", true
	}
	if p == exampleDir+"/keys.json" || p == exampleDir+"/.mcp.json" {
		return `{"port": 1, "mcpServers": {"hub": {"token": "ghp_` + `i0VpEBOWfbZAVaBSo63bbH6xnAbnBEoonCrb"}}}`, true
	}
	return "", false
}

func (exampleMachine) Secret(p string, _ bool) (string, bool) {
	return path.Base(p), p == exampleDir+"/.env" || p == exampleDir+"/key.pem"
}

func (exampleMachine) FirstFile(string, *effect.Filter, func(string) bool) string { return "" }
