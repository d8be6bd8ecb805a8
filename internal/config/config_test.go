package config

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func load(t *testing.T, text string) (Config, error) {
	t.Helper()
	testhome.Write(t, state.ConfigPath(), map[string]string{"config.toml": text})
	return Load()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	testhome.Empty(t)
	const text = "mode = \"confirm\"\nrules = [\n{ verdict = \"deny\", branch = \"main\" },\n]\n[egress]\nallow = []\n[hosts]\ncursor = \"prompt\"\n"
	want, err := load(t, text)
	if err != nil || want.Mode != "confirm" || want.Egress.Allow == nil {
		t.Fatalf("%+v, %v", want, err)
	}
	for _, saved := range []string{
		"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, "\n", " # why\n\n"),
		strings.NewReplacer("mode", "Mode", "confirm", "CONFIRM", "deny", "Deny", "prompt", "Prompt").Replace(text),
	} {
		if got, err := load(t, saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", saved, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	testhome.Empty(t)
	for text, want := range map[string]string{
		"\nmdoe = 'auto'":                                    `line 2: unknown key "mdoe"; did you mean "mode"?`,
		"[egress]\nmode = 'auto'":                            "it belongs at the top",
		"allow = []":                                         "it belongs under [egress]",
		"[[rules]]\nverdict = 'ask'\ncomand = 'x'":           `line 3: unknown key "comand"; did you mean "command"?`,
		"# 'fast'\nmode = 'fast'":                            `line 2: "fast" is not one of: auto confirm`,
		"rules = [{verdict = 'allow'}]":                      "rule 1 fits everything",
		"rules = [{path = 'a'}]":                             "rule 1 has no verdict",
		"[egress]\nallow = ['*']":                            `line 2: "*" would allow every host`,
		"[projects.'/a']\nask_at = 'never'":                  `"never" is not one of`,
		"offline = 'yes'":                                    "line 1: the value must be true or false",
		"[egress]\nallow = 'a.com'":                          "line 2: the value must be a list",
		"[projects.'app']":                                   `line 1: project "app" is not a whole path`,
		"rules = [{verdict = 'deny', effect = 'read|wrte'}]": `rule 1 has the effect "wrte"`,
		"rules = [{verdict = 'deny', path = '$HOME/a'}]":     "variables are not expanded",
		"version = 2":                                        "newer than this Gate reads",
		"m\x00o\x00":                                         "not UTF-8",
		"#" + strings.Repeat("a", maxSize):                   "too large",
		"[hosts]\ncursor = 'hold'\ngemini = 'ignore'":        "line 3",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("%.40q: error is %v, want %q", text, err, want)
		}
	}
	if c, _ := load(t, "offline = true\nrules = [{verdict = 'deny', branch = 'main'}]\ntypo = 1"); len(c.Rules) != 1 || !c.Offline {
		t.Errorf("a typing mistake lifted a deny: %+v", c)
	}
	if c, _ := load(t, "[\noffline = true"); !c.Offline {
		t.Error("a broken config let Gate go online")
	}
}

func TestAMisreadRuleDeniesNothing(t *testing.T) {
	project := testhome.Empty(t) + "/app"
	const whole = "[[rules]]\nverdict = 'deny'\nbranch = 'main'\n[[rules]]\nverdict = 'deny'\n"
	for _, misread := range []string{"pth = 'db'", "command = 'git'\nbrnch = 'main'", "command = 'cat'\npath = ['a', 'b']", "path = db"} {
		testhome.Write(t, project, map[string]string{".gate.toml": whole + misread})
		c, err := load(t, whole+misread)
		p, _ := c.For(project)
		if want := (gate.Rule{Verdict: gate.Deny, Branch: "main"}); err == nil || !reflect.DeepEqual(p.Rules, []gate.Rule{want, want}) {
			t.Errorf("%q leaves %+v, %v", misread, p.Rules, err)
		}
	}
}

func TestConditionsAsPeopleTypeThem(t *testing.T) {
	testhome.Empty(t)
	c, err := load(t, "rules = [{verdict = 'ask', effect = 'Write | edit', path = 'a b | c', branch = 'refs/heads/main'}]")
	if want := (gate.Rule{Effect: "Write|edit", Path: "a b|c", Branch: "main"}); err != nil || c.Rules[0].forGate() != want {
		t.Errorf("%+v, %v", c.Rules[0].forGate(), err)
	}
}

func TestTheInnermostProjectWins(t *testing.T) {
	project := testhome.Empty(t) + "/app"
	c, _ := load(t, "[projects.'~']\nmode = 'yolo'\n[projects.'"+project+"']\nmode = 'plan'")
	if p, err := c.For(project); err != nil || p.Mode != gate.Plan {
		t.Errorf("mode is %s, %v", p.Mode, err)
	}
}

func TestRepositoryTightensAtOnceAndLoosensOnTrust(t *testing.T) {
	project := testhome.Empty(t) + "/app"
	const text = "mode = 'yolo'\nconfine = false\nask_at = 'notable'\nrules = [{verdict = 'allow', path = '~'}, {verdict = 'deny', branch = 'main'}]\n" +
		"[egress]\nallow = ['b.example']\nprivate = ['10.0.0.1']\n"
	c, _ := load(t, "confine = true\n[egress]\nallow = ['a.example']")
	loosened := func(saved string) bool {
		t.Helper()
		testhome.Write(t, project, map[string]string{".gate.toml": saved})
		p, err := c.For(project)
		if err != nil || !p.AskNotable || p.Rules[len(p.Rules)-1].Verdict != gate.Deny {
			t.Fatalf("not tightened: %+v, %v", p, err)
		}
		signs := []bool{p.Mode == gate.Yolo, !p.Confine, p.Rules[0].Verdict == gate.Allow, p.Allowlists[0][0] == "b.example", len(p.Private) > 0}
		for _, sign := range signs {
			if sign != signs[0] {
				t.Fatalf("partly loosened: %+v", p)
			}
		}
		return signs[0]
	}
	if loosened(text) {
		t.Error("loosened before trust")
	}
	repository, _ := LoadRepository(project)
	if err := repository.Trust(); err != nil {
		t.Fatal(err)
	}
	if !loosened(strings.ReplaceAll(text, "\n", "\r\n")) || loosened(text+"# changed\n") {
		t.Error("trust is not bound to the content")
	}
	testhome.Write(t, project, map[string]string{".gate.toml": "offline = true"})
	if _, err := c.For(project); err == nil || !strings.Contains(err.Error(), "only your own config") {
		t.Errorf("error is %v", err)
	}
}

func TestSetModeKeepsTheRest(t *testing.T) {
	project := testhome.Empty(t) + `/my "app"`
	if _, err := load(t, Template); err != nil {
		t.Fatal(err)
	}
	for _, step := range [][2]string{{"", "plan"}, {project, "yolo"}, {"", "confirm"}, {project, "readonly"}} {
		if err := SetMode(step[0], step[1]); err != nil {
			t.Fatal(err)
		}
	}
	c, _ := Load()
	here, _ := c.For(project)
	elsewhere, _ := c.For(project + "2")
	data, _ := os.ReadFile(Path())
	if here.Mode != gate.ReadOnly || elsewhere.Mode != gate.Confirm || !strings.HasPrefix(strings.Replace(string(data), "\nmode = \"confirm\"", "", 1), Template) {
		t.Errorf("modes are %s and %s in:\n%s", here.Mode, elsewhere.Mode, data)
	}
}

func TestTemplatesHoldOnlyRealSettings(t *testing.T) {
	setting := regexp.MustCompile(`(?m)^( *)# ([a-z_]+ =|\{|\[)`)
	c, err := parse([]byte(setting.ReplaceAllString(Template, "$1$2")))
	if err != nil || len(c.Rules) == 0 || !c.Sandbox.Wrap {
		t.Errorf("%+v, %v", c, err)
	}
	var r Repository
	if err := decode([]byte(setting.ReplaceAllString(RepositoryTemplate, "$1$2")), &r); err != nil || len(r.Rules) == 0 {
		t.Errorf("%+v, %v", r, err)
	}
	for _, key := range keys(reflect.TypeFor[Config](), "") {
		if !strings.Contains(string(Schema()), `"`+lastPart(key)+`": {`) {
			t.Errorf("the schema lacks %s", key)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Template)
	f.Add("[projects.a]\nrules = [{verdict = 'ask', path = 'a'}]\n[projects.a.egress]\nallow = ['*.a']")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parse([]byte(text))
		if err != nil {
			return
		}
		if Strictness(gate.Mode(c.Mode)) == 0 {
			t.Errorf("mode %q was accepted", c.Mode)
		}
		if strings.Contains(text, `"""`) || strings.Contains(text, "'''") {
			return // a line ending within a string is part of its value
		}
		resaved := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
		if again, err := parse([]byte(resaved)); err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("with CRLF it is %+v (%v), not %+v", again, err, c)
		}
		if changed, err := parse([]byte(withLine(text, "/a", "mode", "'plan'"))); err == nil && (changed.Mode != c.Mode || !reflect.DeepEqual(changed.Rules, c.Rules)) {
			t.Errorf("setting one project's mode made it %+v", changed)
		}
	})
}
