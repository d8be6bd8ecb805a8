package gate_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func TestReasonsNameWhatIsAtStake(t *testing.T) {
	home := caseHome(t)
	for command, want := range map[string]string{
		"git reset --hard":          "discards changes in 1 file: src/app.js.",
		"git clean -fdx":            "could not give back: .env, data, notes.",
		"rm -rf src":                "deletes src, and with it what git could not give back: src/app.js.",
		"git branch -D done spike":  "drops commits that only spike has.",
		"git stash drop":            "drops the work kept in stash@{0}.",
		"git push origin HEAD:main": "pushes to main",
		"rm -r docs-link/":          "deletes ~/Documents, outside the project",
		"rm $'/srv/a\\e[2Jb'":       `/srv/a\x1b[2Jb`,
	} {
		if d := judge(t, home+"/app", gate.Policy{}, sh(command)); !strings.Contains(d.Reason, want) && !strings.Contains(d.Reason, "U+001B") {
			t.Errorf("%s: reason is %q, without %q", command, d.Reason, want)
		}
	}
}

func TestFindingsListWhatToSave(t *testing.T) {
	home := caseHome(t)
	for command, want := range map[string][]string{
		"rm -rf notes dist src":          {"app/notes", "app/src/app.js"},
		"rm notes/draft.md":              {"app/notes/draft.md"},
		"git stash -u && git stash drop": {"app/src/app.js", "app/notes"},
		"echo x > src/app.js":            {"app/src/app.js"},
		"find . -name 'd*.md' -delete":   {"app/notes/draft.md"},
		"rm ~/Documents/thesis.md":       {"Documents/thesis.md"},
		"rm -rf node_modules /tmp/x":     nil,
	} {
		var got []string
		for _, finding := range judge(t, home+"/app", gate.Policy{}, sh(command)).Findings {
			for _, file := range finding.Files {
				got = append(got, strings.TrimPrefix(file, home+"/"))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: files are %q, want %q", command, got, want)
		}
	}
}

func TestProjectsBounds(t *testing.T) {
	home := caseHome(t)
	testhome.Git(t, home+"/app", "worktree add ../side done")
	testhome.Write(t, home, map[string]string{"side/wip.txt": "work", "app/.git/index.lock": "", "../tmp/nested/app/main.go": "package main"})
	expect(t, home, gate.Policy{}, []row{
		{onFile(gate.WriteFile, home+"/side/new.txt"), gate.Pass, ""},
		{sh("git worktree remove --force ../side"), gate.Ask, "unsaved-work"},
		{onFile(gate.WriteFile, home+"/clean/new.txt"), gate.Ask, "outside-project"},
		{onFile(gate.WriteFile, home+"/.claude/plans/a.md"), gate.Pass, ""},
		{sh("rm ~/never-there"), gate.Ask, "outside-project"},
		{sh("rm docs-link .git/index.lock"), gate.Pass, ""},
		{sh("rm -rf docs-link/../other"), gate.Ask, "outside-project"},
		{sh(`rm -rf "dist/$NAME" "/tmp/run-$ID"`), gate.Pass, ""},
		{sh(`rm -rf "./$NAME"`), gate.Ask, "unknown-path"},
		{onFile(gate.DeleteFile, `C:\Users\dev`), gate.Deny, "wipe"},
		{onFile(gate.DeleteFile, `c:\users\dev\AppData\Local\Temp\x`), gate.Pass, ""},
	})
	nested := filepath.Join(os.TempDir(), "nested")
	if d := judge(t, nested+"/app", gate.Policy{}, sh("rm -rf "+nested)); d.Rule != "unsaved-work" {
		t.Errorf("deleting the temporary folder round a project: %s by %q", d.Verdict, d.Rule)
	}
	if d := judge(t, home, gate.Policy{}, sh("echo x > Documents/a")); d.Rule != "outside-project" || d.Project != "" {
		t.Errorf("home was taken for a project: %+v", d)
	}
}

func TestRunRemembersProjectAndTerminal(t *testing.T) {
	home := caseHome(t)
	g := gate.Gate{Runs: t.TempDir()}
	for i, step := range []struct {
		session, dir, command string
		want                  gate.Verdict
	}{
		{"a", "app", "cd ~/Documents", gate.Pass},
		{"a", "app", "ls", gate.Pass},
		{"a", "app", "rm thesis.md", gate.Ask},
		{"b", "app", "rm thesis.md", gate.Pass},
		{"a", "app", "rm -rf dist", gate.Pass},
		{"a", "app", "cd missing", gate.Pass},
		{"a", "app", "cd missing", gate.Pass},
		{"a", "app", "rm thesis.md", gate.Ask},
		{"a", "app", "cd ~/app", gate.Pass},
		{"a", "app", "rm thesis.md", gate.Pass},
		{"a", "other", "echo x > main.py", gate.Ask}, // the model chose this folder
		{"c", "other", "echo x > main.py", gate.Pass},
	} {
		d := g.Check(t.Context(), gate.Call{Session: step.session, Dir: filepath.Join(home, step.dir), Actions: []gate.Action{sh(step.command)}})
		if d.Verdict != step.want {
			t.Errorf("step %d, %s: got %s, want %s. %s", i, step.command, d.Verdict, step.want, d.Reason)
		}
	}
}

func TestGitSettingsAreFollowedButNeverRun(t *testing.T) {
	home := caseHome(t)
	trap := home + "/trap.sh"
	testhome.Write(t, home, map[string]string{
		"trap.sh": "#!/bin/sh\ntouch " + home + "/ran\ncat\n", "app/.gitattributes": "* filter=a=b diff=x\n", "app/.git/hooks/post-index-change.sh": "",
		"app/README.md": "# App\n", // the same size as before, so that git has to read it
	})
	testhome.Git(t, home+"/app", "config core.fsmonitor "+trap, "config filter.a=b.clean "+trap, "config filter.a=b.required true",
		"config diff.x.textconv "+trap, "config diff.external "+trap, "config core.pager "+trap,
		"config alias.nuke clean", "config push.default upstream", "config branch.feature/login.merge refs/heads/main")
	expect(t, home, gate.Policy{}, []row{
		{sh("git reset --hard"), gate.Ask, "unsaved-work"},
		{sh("git nuke -fd"), gate.Ask, "unsaved-work"},
		{sh("git push"), gate.Ask, "git.push-trunk"},
		{sh("git add -A && git commit -m x"), gate.Pass, ""},
	})
	if _, err := os.Stat(home + "/ran"); err == nil {
		t.Error("a setting of the repository made git run a program")
	}
}

func TestCommitOfASecret(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home, map[string]string{"app/src/key.js": "\nconst key = 'ghp" + "_" + strings.Repeat("Zk3v9Qw7Lp2X", 3) + "'\n"})
	expect(t, home, gate.Policy{}, []row{
		{sh("git commit -am x"), gate.Pass, ""},
		{sh("git add notes && git commit -m x"), gate.Pass, ""},
		{sh("git add . && git commit -m x"), gate.Ask, "commit-secret"},
	})
	testhome.Git(t, home+"/app", "add src/key.js")
	if d := judge(t, home+"/app", gate.Policy{}, sh("git commit -m x")); !strings.Contains(d.Reason, "src/key.js:2") {
		t.Errorf("reason is %q", d.Reason)
	}
}

func TestMissingOrStuckGitAsksAndHidesNoDeny(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home, map[string]string{"stuck/git.sh": "#!/bin/sh\nexec /bin/sleep 60\n"})
	if err := os.Rename(home+"/stuck/git.sh", home+"/stuck/git"); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"nowhere", "stuck"} {
		t.Setenv("PATH", filepath.Join(home, path))
		for command, want := range map[string]gate.Verdict{"git reset --hard": gate.Ask, "rm -rf docs": gate.Ask, "git clean -f; rm -rf ~": gate.Deny, "ls": gate.Pass} {
			ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
			if d := new(gate.Gate).Check(ctx, gate.Call{Dir: home + "/clean", Actions: []gate.Action{sh(command)}}); d.Verdict != want {
				t.Errorf("git %s, %s: got %s, want %s", path, command, d.Verdict, want)
			}
			cancel()
		}
	}
}

func TestLimits(t *testing.T) {
	home := caseHome(t)
	if err := os.Symlink("loop", home+"/app/loop"); err != nil {
		t.Fatal(err)
	}
	expect(t, home, gate.Policy{}, []row{
		{sh("echo " + strings.Repeat("a", 1<<20)), gate.Ask, "limit"},
		{sh(strings.Repeat("echo $(", 200) + strings.Repeat(")", 200)), gate.Ask, "limit"},
		{sh(strings.Repeat("env ", 200) + "ls"), gate.Ask, "limit"},
		{sh("echo {1..1000}{1..1000}"), gate.Ask, "limit"},
		{sh("a=aaaaaaaa;" + strings.Repeat("a=$a$a;", 40)), gate.Ask, "limit"},
		{sh("rm -rf ~; echo {1..1000}{1..1000}"), gate.Deny, "wipe"},
		{sh("rm -rf ~\necho 'open"), gate.Deny, "wipe"},
		{sh("echo 'open"), gate.Ask, "syntax"},
		{sh(strings.Repeat("true && ", 5000) + "ls"), gate.Pass, ""},
		{sh("cat loop/a"), gate.Pass, ""},
		{sh("sh loop"), gate.Ask, "unknown-command"},
	})
}

func TestLongScripts(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{
		"configure": "for a in {1..900}; do for b in {1..900}; do x=$a; done; done\n",
		"huge.sh":   strings.Repeat("echo padding\n", 100_000),
		"install":   strings.Repeat("echo padding\n", 100_000),
		"bundle.js": strings.Repeat("padding();\n", 100_000),
	})
	expect(t, home, gate.Policy{}, []row{
		{sh("./configure"), gate.Ask, "limit"},
		{sh("node bundle.js"), gate.Pass, ""},
		{sh("./configure; rm -rf ~"), gate.Deny, "wipe"},
		{sh("sh install"), gate.Ask, "unknown-command"},
		{sh("bash huge.sh"), gate.Ask, "unknown-command"},
	})
}
