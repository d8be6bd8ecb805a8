package host_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/host"
	"agentgate/internal/testkit/testhome"
)

func TestLocate(t *testing.T) {
	home := testhome.Empty(t)
	t.Setenv("CODEX_HOME", filepath.Join(home, "moved"))
	t.Setenv("GEMINI_CLI_HOME", filepath.Join(home, "base"))
	for _, c := range []struct {
		host string
		path host.Path
		want string
	}{
		{"claude", "<own>/settings.json", filepath.Join(home, ".claude/settings.json")},
		{"claude", ".claude/settings.json", filepath.FromSlash(".claude/settings.json")},
		{"codex", "<own>", filepath.Join(home, "moved")},
		{"gemini", "<own>/tmp", filepath.Join(home, "base/.gemini/tmp")},
		{"gemini", "$GATE_NOT_SET|~/other", filepath.Join(home, "other")},
		{"gemini", "", ""},
	} {
		if got := host.Named(c.host).Locate(c.path); got != c.want {
			t.Errorf("%s of %s is %q, want %q", c.path, c.host, got, c.want)
		}
	}
}

// An agent that could edit the file in which Gate is registered could take Gate out.
func TestEveryFileOfHooksIsGuarded(t *testing.T) {
	testhome.Empty(t)
	var guarded []string
	for _, d := range host.All() {
		guarded = append(guarded, d.Guarded...)
	}
	for _, d := range host.All() {
		for _, file := range d.LocateAll([]host.Path{d.Hooks.UserFile, d.Hooks.ProjectFile, d.Hooks.NewerProjectFile, d.Hooks.Approvals}) {
			covers := func(place string) bool { return strings.Contains("/"+filepath.ToSlash(file)+"/", "/"+place+"/") }
			if file != "" && !slices.ContainsFunc(guarded, covers) {
				t.Errorf("%s: %s is not guarded", d.Name, file)
			}
		}
	}
	for _, place := range guarded {
		if place != strings.ToLower(place) {
			t.Errorf("%s is not in lower case, so it matches nothing", place)
		}
	}
}

func TestWhichHostsHold(t *testing.T) {
	for choice, want := range map[string]string{
		"":       "cursor gemini codex windsurf opencode kimi droid cline",
		"prompt": "codex windsurf opencode kimi droid cline",
		"hold":   "vscode copilot cursor claude gemini codex windsurf opencode pi qwen kimi droid cline",
	} {
		var got []string
		for _, d := range host.All() {
			if d.Prompt.Holds(choice) {
				got = append(got, d.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with %q: %s, want %s", choice, got, want)
		}
	}
}
