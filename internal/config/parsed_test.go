package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func TestALargeConfigMeansTheSameEachTime(t *testing.T) {
	project := filepath.Join(testhome.New(t), "app")
	text := "mode = \"confirm\"\nconfine = false\n" + testhome.Settings(100, 3) + "[egress]\nallow = []\n[projects.\"~/app\"]\nrules = [{ verdict = \"deny\", branch = \"main\" }]\n"
	load := func(text string) gate.Policy {
		t.Helper()
		if err := state.WriteFile(Path(), []byte(text)); err != nil {
			t.Fatal(err)
		}
		config, err := Load()
		policy, unread := config.For(project)
		if err != nil || unread != nil {
			t.Fatal(err, unread)
		}
		return policy
	}
	want := load(text)
	kept, _ := filepath.Glob(state.Path("parsed", "*"))
	if len(kept) != 1 || len(want.Rules) < 50 {
		t.Fatalf("kept %q, and read %d rules", kept, len(want.Rules))
	}
	whole, _ := os.ReadFile(kept[0])
	for name, content := range map[string]string{
		"whole": string(whole), "empty": "", "cut short": string(whole[:len(whole)/2]), "altered": strings.Replace(string(whole), "deny", "allow", 1),
	} {
		if err := os.WriteFile(kept[0], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := load(text); !reflect.DeepEqual(got, want) {
			t.Errorf("with the kept file %s, the policy is\n%+v", name, got)
		}
	}
	if got := load(strings.Replace(text, "confirm", "plan", 1)); got.Mode != gate.Plan {
		t.Errorf("after an edit, the mode is %s", got.Mode)
	}
}

func TestEveryFieldOfARuleIsPacked(t *testing.T) {
	var rule Rule
	for _, field := range rule.fields() {
		*field = "set"
	}
	for field, value := range reflect.ValueOf(rule).Fields() {
		if value.IsZero() {
			t.Errorf("fields leaves out %s", field.Name)
		}
	}
}
