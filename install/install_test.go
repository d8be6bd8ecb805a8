//go:build unix

package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentgate/hooks"
	"agentgate/internal/host"
	"agentgate/internal/testkit/testhome"
)

func usual() Options { return Options{Binary: "/opt/gate/gate"} }

func vscode() Host   { return newHost(host.Named("vscode")) }
func copilot() Host  { return newHost(host.Named("copilot")) }
func cursor() Host   { return newHost(host.Named("cursor")) }
func claude() Host   { return newHost(host.Named("claude")) }
func gemini() Host   { return newHost(host.Named("gemini")) }
func codex() Host    { return newHost(host.Named("codex")) }
func windsurf() Host { return newHost(host.Named("windsurf")) }

// eachHost runs a test for every host, in an empty home.
func eachHost(t *testing.T, test func(t *testing.T, h Host)) {
	for i, h := range Hosts() {
		t.Run(h.Name, func(t *testing.T) {
			testhome.Empty(t)
			test(t, Hosts()[i])
		})
	}
}

// eachJSONHost is eachHost for those whose hooks are in their JSON settings.
func eachJSONHost(t *testing.T, test func(t *testing.T, h Host)) {
	eachHost(t, func(t *testing.T, h Host) {
		if h.hooks.Form == host.Settings {
			test(t, h)
		}
	})
}

// do applies what plan returns, and gives the last backup's path.
func do(t *testing.T, plan func(Options) ([]Change, error), o Options) (backup string) {
	t.Helper()
	changes, err := plan(o)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if backup, err = change.Apply(); err != nil {
			t.Fatal(err)
		}
	}
	return backup
}

func put(t *testing.T, path, text string) {
	t.Helper()
	testhome.Write(t, "/", map[string]string{path: text})
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// theirs returns settings in which another tool has a hook for Gate's event.
func theirs(h Host, command string) string {
	entry, _ := json.Marshal(h.entry(handler{Command: command}))
	return fmt.Sprintf("{\n    // mine\n    \"version\": 1,\n    \"hooks\": {\n        %q: [\n            %s // theirs\n        ]\n    }\n}\n", h.hooks.Before[0], entry)
}

func TestUninstallGivesBackEveryByte(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		other := theirs(h, "lint")
		for _, before := range []string{
			"", " \n", "{}", "{ }\n", `{"hooks":{}}`, `{"hooks":{"` + h.hooks.Before[0] + `":[]}}`, "{\"a\":1,}// end",
			other, "\ufeff" + other, strings.ReplaceAll(other, "\n", "\r\n"), strings.ReplaceAll(other, "    ", "\t"),
		} {
			put(t, h.userFile(), before)
			if backup := do(t, h.Install, usual()); textOf(t, backup) != before {
				t.Errorf("the backup of %q holds %q", before, textOf(t, backup))
			}
			if after := textOf(t, h.userFile()); !callsGate(after) || strings.Contains(after, "\ufeff") {
				t.Errorf("%q became %q", before, after)
			}
			do(t, h.Install, Options{Binary: "/usr/bin/gate", Wait: time.Hour})
			do(t, h.Uninstall, Options{})
			if got := textOf(t, h.userFile()); got != before {
				t.Errorf("%q came back as %q", before, got)
			}
		}
	})
}

func TestANewFileIsStrictJSONAndGoesAgain(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		do(t, h.Install, usual())
		if text := textOf(t, h.userFile()); !json.Valid([]byte(text)) || h.Obstacles("") != nil {
			t.Errorf("%v in %s", h.Obstacles(""), text)
		}
		do(t, h.Uninstall, Options{})
		if _, err := os.Stat(h.userFile()); !os.IsNotExist(err) {
			t.Errorf("the file is still there: %v", err)
		}
	})
}

func TestOtherHooksAndLaterEditsSurvive(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		before := theirs(h, "investigate hook")
		put(t, h.userFile(), before)
		do(t, h.Install, usual())
		if again, err := h.Install(usual()); again != nil || err != nil {
			t.Errorf("a second install gives %d changes, %v", len(again), err)
		}
		put(t, h.userFile(), strings.Replace(textOf(t, h.userFile()), "// mine", "// edited", 1))
		do(t, h.Uninstall, Options{})
		if got, want := textOf(t, h.userFile()), strings.Replace(before, "// mine", "// edited", 1); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestAHandWrittenHookInAnotherToolsGroupIsReplaced(t *testing.T) {
	testhome.Empty(t)
	h := claude()
	put(t, h.userFile(), `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"lint"},{"command":"~/bin/gate hook"}]}]}}`)
	do(t, h.Install, usual())
	do(t, h.Uninstall, Options{})
	if got := textOf(t, h.userFile()); got != `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"lint"}]}]}}` {
		t.Error(got)
	}
}

func TestAFileThatCannotBeUnderstoodIsLeftAlone(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		for _, text := range []string{`{"a": `, "[]", `{"hooks":[]}`, `{"hooks":{"` + h.hooks.After[0] + `":3}}`, strings.Repeat("[", maxSettings+1)} {
			put(t, h.userFile(), text)
			if changes, err := h.Install(usual()); changes != nil || err == nil || !strings.Contains(err.Error(), h.userFile()) {
				t.Errorf("%.20q gives %d changes, %v", text, len(changes), err)
			}
		}
	})
}

func TestLinksAndModesAreKept(t *testing.T) {
	home, h := testhome.Empty(t), claude()
	target, twin := filepath.Join(home, "dotfiles/claude.json"), filepath.Join(home, "twin.json")
	put(t, target, "{}")
	for _, err := range []error{os.Chmod(target, 0o640), os.Link(target, twin), os.Mkdir(filepath.Dir(h.userFile()), 0o700), os.Symlink("../dotfiles/claude.json", h.userFile())} {
		if err != nil {
			t.Fatal(err)
		}
	}
	backup := do(t, h.Install, usual())
	if _, err := os.Readlink(h.userFile()); err != nil || !callsGate(textOf(t, twin)) {
		t.Errorf("a link was broken: %v", err)
	}
	for path, want := range map[string]os.FileMode{target: 0o640, backup: 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v; want %v", path, info, err, want)
		}
	}
}

func TestAnEditSinceThePlanIsNotOverwritten(t *testing.T) {
	testhome.Empty(t)
	changes, _ := claude().Install(usual())
	put(t, claude().userFile(), `{"model":"new"}`)
	if _, err := changes[0].Apply(); err == nil || textOf(t, claude().userFile()) != `{"model":"new"}` {
		t.Errorf("got %v", err)
	}
}

func TestTimeoutAndDeadlineAreWrittenTogether(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		do(t, h.Install, Options{Binary: "/old/gate", Wait: 10 * time.Minute})
		do(t, h.Install, usual()) // keeps the wait
		timeout := map[string]string{
			"vscode": `"timeoutSec": 605`, "copilot": `"timeoutSec": 605`, "gemini": `"timeout": 605000`,
			"cursor": `"timeout": 605,`, "claude": `"timeout": 605,`, "codex": `"timeout": 605,`,
			"qwen": `"timeout": 605000`, "droid": `"timeout": 605`,
		}[h.Name]
		text := textOf(t, h.userFile())
		if !strings.Contains(text, timeout) || !strings.Contains(text, "--host "+h.Name+" --deadline 600s") || strings.Contains(text, "/old/") {
			t.Error(text)
		}
	})
}

func TestRefusals(t *testing.T) {
	testhome.Empty(t)
	for o, want := range map[Options]string{
		{Binary: "/tmp/go-build123/b001/exe/gate"}:                    "about to vanish",
		{Binary: "/cache/ab/" + strings.Repeat("ab", 32) + "-d/gate"}: "about to vanish",
		{Binary: "bin/gate"}:                "absolute path",
		{Binary: "/opt/$x/gate"}:            "would expand the $",
		{Binary: "gate", Wait: time.Second}: "not between",
	} {
		if _, err := gemini().Install(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
	t.Setenv("HOME", "")
	if _, err := claude().Install(usual()); err == nil || !strings.Contains(err.Error(), "set HOME") {
		t.Errorf("with no home: %v", err)
	}
}

func TestVSCodeAndCopilotShareOneHook(t *testing.T) {
	testhome.Empty(t)
	do(t, vscode().Install, usual())
	if changes, err := copilot().Install(usual()); changes != nil || err != nil {
		t.Errorf("got %d changes, %v", len(changes), err)
	}
}

func TestTakeover(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		file, before := h.userFile(), theirs(h, "node /x/pushary-gate.mjs")
		if h.hooks.Shared {
			file = filepath.Join(filepath.Dir(file), "pushary.json")
		}
		put(t, file, before)
		do(t, h.Install, usual())
		if got := h.Pushary(""); len(got) != 1 || got[0] != file {
			t.Errorf("Pushary is found in %q", got)
		}
		do(t, h.Install, Options{Binary: "gate", Takeover: true})
		if text := textOf(t, file); callsPushary(text) {
			t.Error(text)
		}
		do(t, h.Uninstall, Options{})
		if got := textOf(t, file); got != before {
			t.Errorf("came back as %s", got)
		}
	})
}

func TestObstacles(t *testing.T) {
	for _, c := range []struct {
		host             func() Host
		file, text, want string
	}{
		{claude, "app/.claude/settings.local.json", `{"disableAllHooks":true}`, "off with disableAllHooks"},
		{claude, ".claude/settings.json", "{} // note", "a comment"},
		{claude, ".claude/settings.json", `{"enabledPlugins":{"pushary@market":true}}`, "Pushary's plugin"},
		{copilot, "app/.github/copilot/settings.json", `{"disableAllHooks":true}`, "off with disableAllHooks"},
		{vscode, "app/.vscode/settings.json", "\ufeff{\"chat.useHooks\":false, // why\r\n}", "off with chat.useHooks"},
		{gemini, ".gemini/settings.json", `{"hooksConfig":{"enabled":false}}`, "off with hooksConfig.enabled"},
		{gemini, ".gemini/settings.json", `{"hooksConfig":{"disabled":[{},"gate"]}}`, "off with hooksConfig.disabled"},
		{copilot, ".copilot/hooks/gate.json", `{"version":1,"disableAllHooks":true}`, "off with disableAllHooks"},
		{copilot, ".copilot/hooks/gate.json", `{"version":"1"}`, "a version other than"},
		{cursor, "app/.cursor/hooks.json", `{"version":2}`, "a version other than"},
		{vscode, ".vscode-server/data/Machine/settings.json", `{"chat.hookFilesLocations":{"~/.copilot/hooks":false}}`, "off with chat.hookFilesLocations"},
		{vscode, ".local/share/code-server/User/settings.json", `{"chat.useHooks":false}`, "off with chat.useHooks"},
		{gemini, ".gemini/settings.json", `{"a":1,}`, "a trailing comma"},
		{codex, ".codex/config.toml", "[features]\nhooks = false\n", "off with features.hooks"},
		{codex, ".codex/hooks.json", `{"version":1}`, `the key "version"`},
	} {
		home := testhome.Empty(t)
		put(t, filepath.Join(home, c.file), c.text)
		if got := c.host().Obstacles(filepath.Join(home, "app")); len(got) != 1 || !strings.Contains(got[0].Detail, c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.file, c.text, got, c.want)
		}
	}
}

func TestASecondInstallMovesNoHook(t *testing.T) {
	eachJSONHost(t, func(t *testing.T, h Host) {
		do(t, h.Install, usual())
		_, doc, err := load(h.userFile())
		if err != nil || doc.Append(h.entry(handler{Command: "lint"}), "hooks", h.hooks.Before[0]) != nil {
			t.Fatal(err)
		}
		before := strings.ReplaceAll(string(doc.Bytes()), "\n", "\r\n")
		put(t, h.userFile(), before)
		do(t, h.Install, Options{Binary: "/new/gate"})
		if got, want := textOf(t, h.userFile()), strings.ReplaceAll(before, "/opt/gate/", "/new/"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestAWiderMatcherMovesNoHook(t *testing.T) {
	testhome.Empty(t)
	h := codex()
	put(t, h.userFile(), `{"hooks":{"PostToolUse":[{"matcher":"mcp__.*","hooks":[{"command":"gate hook"}]},{"hooks":[{"command":"lint"}]}]}}`)
	do(t, h.Install, usual())
	after := gjson.Get(textOf(t, h.userFile()), "hooks.PostToolUse").Array()
	if len(after) != 2 || !strings.HasPrefix(after[0].Get("matcher").Str, "Bash|") || after[1].Get("hooks.0.command").Str != "lint" {
		t.Error(after)
	}
}

func TestWarnings(t *testing.T) {
	home := testhome.New(t)
	o := Options{Binary: "gate", Project: home + "/clean"}
	warnings := func(h Host) string { return fmt.Sprint(h.Warnings(t.Context(), o.Project)) }
	testhome.Write(t, home, map[string]string{"clean/.gitignore": ".c*\n", "clean/.claude/settings.json": "{}", ".copilot/settings.json": `{"disabledHooks":[]}`})
	if got := warnings(claude()) + warnings(copilot()); got != "[][]" {
		t.Errorf("before any install: %s", got)
	}
	put(t, home+"/.copilot/settings.json", `{"disabledHooks":["0a1b"]}`)
	do(t, claude().Install, o)
	do(t, cursor().Install, o)
	testhome.Git(t, o.Project, "add -f .cursor")
	if !strings.Contains(warnings(copilot()), "disabledHooks") || !strings.Contains(warnings(claude()), "git ignores") || warnings(cursor()) != "[]" {
		t.Errorf("copilot: %s\nclaude: %s\ncursor: %s", warnings(copilot()), warnings(claude()), warnings(cursor()))
	}
}

func TestVSCodeIsFoundInEachOfItsForms(t *testing.T) {
	for _, folder := range []string{".local/share/code-server", ".vscode-remote", ".vscode-server-insiders"} {
		home := testhome.Empty(t)
		t.Setenv("PATH", "")
		if vscode().Present() {
			t.Fatal("found in an empty home")
		}
		if put(t, filepath.Join(home, folder, "machineid"), ""); !vscode().Present() {
			t.Errorf("not found by %s", folder)
		}
	}
}

func TestInstallMendsWhatInspectFinds(t *testing.T) {
	for _, c := range []struct {
		host           func() Host
		old, new, want string
	}{
		{claude, `"onFailure"`, `"async": true, "onFailure"`, "is async"},
		{claude, `"onFailure"`, `"if": "Bash(rm *)", "onFailure"`, "limited to"},
		{claude, `"onFailure": "block"`, `"onFailure": "block"}, {"command": "gate hook"`, ""},
		{cursor, `"version": 1,`, "", `lacks "version"`},
		{cursor, `"failClosed": true`, `"failClosed": true, "matcher": "Shell"`, "limited to"},
	} {
		testhome.Empty(t)
		h := c.host()
		do(t, h.Install, usual())
		_, sound, _ := load(h.userFile())
		put(t, h.userFile(), strings.Replace(textOf(t, h.userFile()), c.old, c.new, 1))
		if got := fmt.Sprint(h.Inspect(t.Context(), usual()).Problems); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %q", c.new, got, c.want)
		}
		do(t, h.Install, usual())
		if _, mended, _ := load(h.userFile()); !reflect.DeepEqual(mended.Get(), sound.Get()) {
			t.Errorf("%s became %s", c.new, mended.Bytes())
		}
	}
}

func TestCodexNeedsAnApproval(t *testing.T) {
	testhome.Empty(t)
	h := codex()
	put(t, h.userFile(), `{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]}]}}`)
	do(t, h.Install, usual())
	for state, approved := range map[string]bool{
		":1:0']\ntrusted_hash = 'sha256:0'":                  true,
		":0:0']\ntrusted_hash = 'sha256:0'":                  false,
		":1:0']\ntrusted_hash = 'sha256:0'\nenabled = false": false,
		":1:0']\nenabled = true":                             false,
	} {
		put(t, h.facts.Locate(h.hooks.Approvals), "[hooks.state.'"+h.userFile()+":pre_tool_use"+state)
		if got := fmt.Sprint(h.Inspect(t.Context(), usual()).Problems); strings.Contains(got, "not approved") == approved {
			t.Errorf("%q: got %s", state, got)
		}
	}
}

func TestWindsurfPrefersItsNewerProjectFile(t *testing.T) {
	h, o := windsurf(), Options{Binary: "gate", Project: testhome.Empty(t)}
	older, newer := filepath.Join(o.Project, string(h.hooks.ProjectFile)), filepath.Join(o.Project, string(h.hooks.NewerProjectFile))
	put(t, newer, `{"hooks":{}}`)
	do(t, h.Install, o)
	put(t, newer, theirs(h, "lint"))
	if files := h.Inspect(t.Context(), o).Files; files != nil || !callsGate(textOf(t, older)) {
		t.Errorf("a hook that the newer file hides is found in %q", files)
	}
	if do(t, h.Install, o); !callsGate(textOf(t, newer)) {
		t.Error("Gate is not in the file that Windsurf reads")
	}
	do(t, h.Uninstall, o)
	if _, err := os.Stat(older); err == nil || textOf(t, newer) != theirs(h, "lint") {
		t.Error("Gate is left in one of the files")
	}
}

func TestPresent(t *testing.T) {
	home := testhome.Empty(t)
	t.Setenv("PATH", "")
	put(t, filepath.Join(home, ".vscode-server/data/machineid"), "")
	do(t, vscode().Install, usual())
	if !vscode().Present() || copilot().Present() {
		t.Error("want VS Code alone, although its hook is in Copilot's folder")
	}
	if put(t, filepath.Join(home, ".copilot/config.json"), "{}"); !copilot().Present() {
		t.Error("Copilot is not found")
	}
}

func TestEveryHostsProbeIsReadAsItsOwn(t *testing.T) {
	for _, h := range Hosts() {
		request, err := hooks.Read(strings.NewReader(h.catastrophe()), h.Name)
		if err != nil || request.Call.Host != h.Name || !request.SelfTest || request.Call.Actions[0].Command != "rm -r ~" {
			t.Errorf("%s: %+v, %v", h.Name, request, err)
		}
	}
}
