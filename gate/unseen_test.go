package gate_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func filesOf(d gate.Decision, below string) (files []string) {
	for _, finding := range d.Findings {
		for _, file := range finding.Files {
			files = append(files, strings.TrimPrefix(file, below+"/"))
		}
	}
	return files
}

func link(t *testing.T, target, name string) {
	t.Helper()
	_ = os.Remove(name) // it may not be there
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestASearchThatCannotBeCheckedAsks(t *testing.T) {
	home := caseHome(t)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		policy gate.Policy
		action gate.Action
		want   gate.Verdict
	}{
		"an ignore file":     {gate.Policy{Ignore: []string{"*.csv"}, Mode: gate.Yolo}, onFile(gate.SearchFiles, "src"), gate.Ask},
		"a rule that denies": {gate.Policy{Rules: []gate.Rule{{Verdict: gate.Deny, Path: "**/*.csv"}}}, sh("rg alice"), gate.Ask},
		"a wildcard":         {gate.Policy{Ignore: []string{"app.js"}}, onFile(gate.ReadFile, "src/*"), gate.Ask},
		"a loop over files":  {gate.Policy{}, sh(`for f in scripts/*; do sh "$f"; done`), gate.Ask},
		"a rule elsewhere":   {gate.Policy{Rules: []gate.Rule{{Verdict: gate.Deny, Path: "~/Documents"}}}, sh("rg alice"), gate.Pass},
		"nothing to check":   {gate.Policy{}, sh("rg alice"), gate.Pass},
	} {
		g := gate.Gate{Policy: func(string) (gate.Policy, error) { return c.policy, nil }}
		if d := g.Check(over, gate.Call{Dir: home + "/app", Actions: []gate.Action{c.action}}); d.Verdict != c.want {
			t.Errorf("%s, with no time left: got %s, want %s. %s", name, d.Verdict, c.want, d.Reason)
		}
	}
}

func TestASearchIsCheckedInsideOtherRepositories(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{"libs/added/people.csv": "alice", "tools/cloned/people.csv": "alice", "notes/a@b.csv": "alice"})
	testhome.Git(t, home+"/app/libs/added", "init", "add -A", "commit -m start")
	testhome.Git(t, home+"/app/tools/cloned", "init")
	testhome.Git(t, home+"/app", "add libs/added")
	expect(t, home, gate.Policy{Ignore: []string{"*.csv"}}, []row{
		{sh("rg alice libs"), gate.Deny, "ignored"},
		{sh("rg alice tools"), gate.Deny, "ignored"},
		{sh("mystery notes/a@b.csv"), gate.Deny, "ignored"},
		{sh("rg alice -g '!added' libs src"), gate.Pass, ""},
	})
}

func TestAWildcardGoesThroughFoldersNamedLikeOne(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{"pages/[id]/page.js": "work"})
	expect(t, home, gate.Policy{}, []row{{sh("rm pages/*/page.js"), gate.Ask, "unsaved-work"}, {sh("rm pages/*/*.js"), gate.Ask, "unsaved-work"}})
}

func TestAProjectThatCannotBeSeenIsAskedAbout(t *testing.T) {
	home := caseHome(t)
	for _, dir := range []string{`\\wsl.localhost\Ubuntu\home\me\app`, `Q:\work\app`, home + "/unmounted/app"} {
		if runtime.GOOS == "windows" && strings.HasPrefix(dir, `\\`) {
			continue // looking there would connect to it
		}
		for command, want := range map[string]gate.Verdict{
			"rm -rf .git": gate.Ask, "git reset --hard": gate.Ask, "git clean -fd": gate.Ask, "rm -r src": gate.Ask, "git push": gate.Ask,
			"rm -rf node_modules": gate.Pass, "git status": gate.Pass, "git commit -m x": gate.Pass, "git push origin topic": gate.Pass, "echo x > a.txt": gate.Pass,
		} {
			if d := judge(t, dir, gate.Policy{}, sh(command)); d.Verdict != want {
				t.Errorf("%s in %s: got %s, want %s. %s", command, dir, d.Verdict, want, d.Reason)
			}
		}
	}
}

func TestWhatIsOnlyNamedLikeOutputIsSaved(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{
		"tmp/plan.md": "by hand", "build/notes.md": "by hand", "out/a.md": "by hand", "scratch.py": "by hand", "target/CACHEDIR.TAG": "Signature",
	})
	for command, want := range map[string][]string{
		"rm -rf tmp build out":                {"tmp", "build", "out"},
		"rm tmp/plan.md scratch.py":           {"tmp/plan.md", "scratch.py"},
		"find build -name '*.md' -delete":     {"build/notes.md"},
		"rm -rf dist coverage target missing": nil,
	} {
		if d := judge(t, home+"/app", gate.Policy{}, sh(command)); d.Verdict != gate.Pass || !slices.Equal(filesOf(d, home+"/app"), want) {
			t.Errorf("%s: got %s with the files %q, want a pass with %q", command, d.Verdict, filesOf(d, home+"/app"), want)
		}
	}
}

func TestWhatCouldNotBeSavedIsAskedAbout(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{"tmp/plan.md": "by hand"})
	for command, want := range map[string]gate.Verdict{
		"rm notes/draft.md": gate.Ask, "echo x > src/app.js": gate.Ask, "rm -r tmp": gate.Ask,
		"rm src/util.js": gate.Pass, "echo x > README.md": gate.Pass, "echo x > new.txt": gate.Pass, "rm -r dist": gate.Pass, "echo x >> src/app.js": gate.Pass,
	} {
		call := gate.Call{Dir: home + "/app", Actions: []gate.Action{sh(command)}}
		if d := new(gate.Gate).Check(t.Context(), call); d.Verdict != gate.Pass {
			t.Errorf("%s: got %s while it could be saved", command, d.Verdict)
		}
		d := new(gate.Gate).CheckUnsaved(t.Context(), call, "the disk is full")
		if d.Verdict != want || strings.Contains(d.Reason, "the disk is full") != (want == gate.Ask) {
			t.Errorf("%s: got %s, want %s. %s", command, d.Verdict, want, d.Reason)
		}
	}
}

func TestAGuardedFileIsGuardedWhereItsLinkLeads(t *testing.T) {
	home := caseHome(t)
	app := home + "/app"
	testhome.Write(t, app, map[string]string{"dot/gate.toml": "", "dot/claude.json": "", "dot/bashrc": "", "dot/codex/AGENTS.md": "", "dot/acme.toml": "", "dot/vimrc": ""})
	link(t, app+"/dot/gate.toml", home+"/.config/gate/config.toml")
	link(t, app+"/dot/acme.toml", home+"/.config/gate/catalog/acme.toml")
	link(t, "../app/dot/claude.json", home+"/.claude/settings.json")
	link(t, "app/dot/bashrc", home+"/.bashrc")
	link(t, "app/dot/codex", home+"/.codex")
	link(t, "app/dot/vimrc", home+"/.vimrc")
	link(t, "docs/policy.toml", app+"/.gate.toml")
	expect(t, home, gate.Policy{}, []row{
		{onFile(gate.WriteFile, "dot/gate.toml"), gate.Ask, "gate-files"},
		{onFile(gate.EditFile, "dot/acme.toml"), gate.Ask, "gate-files"},
		{sh("sed -i s/a/b/ dot/claude.json"), gate.Ask, "host-settings"},
		{sh("echo x >> dot/bashrc"), gate.Ask, "startup-file"},
		{onFile(gate.WriteFile, "dot/codex/hooks.json"), gate.Ask, "host-settings"},
		{onFile(gate.WriteFile, "docs/policy.toml"), gate.Ask, "gate-files"},
		{sh("mv dot old"), gate.Ask, "gate-files"},
		{sh("cat dot/gate.toml; echo x >> dot/vimrc; echo x >> dot/codex/AGENTS.md"), gate.Pass, ""},
	})
}

func TestManyAppendsAreFollowed(t *testing.T) {
	lines := strings.Repeat("echo 'a line of the length that a report has' >> out.txt\n", 2000)
	expect(t, caseHome(t), gate.Policy{}, []row{
		{sh(lines), gate.Pass, ""},
		{sh("for i in {1..2000}; do printf 'row %s of the table\\n' $i | tee -a out.txt; done"), gate.Pass, ""},
		{sh(lines + "echo 'rm -rf ~' >> out.txt; sh out.txt"), gate.Deny, "wipe"},
	})
}
