package gate_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func TestAnIgnoredFileThatAnotherBranchTracksIsAtStake(t *testing.T) {
	home := caseHome(t)
	dir := home + "/clean"
	testhome.Write(t, dir, map[string]string{".env": "A=shared\n", "dist/app.js": "built", "plan.md": "theirs"})
	testhome.Git(t, dir, "switch -c theirs", "add -f .env dist plan.md", "commit -m theirs", "update-ref refs/remotes/origin/topic HEAD",
		"switch -c untracked", "rm --cached .env", "commit -m untrack", "switch feature/login", "branch -u origin/topic")
	testhome.Write(t, dir, map[string]string{".env": "A=mine\n", "dist/app.js": "rebuilt", "plan.md": "mine"})
	check := func(policy gate.Policy, want gate.Verdict, files []string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			if d := judge(t, dir, policy, sh(command)); d.Verdict != want || !slices.Equal(filesOf(d, dir), files) {
				t.Errorf("%s: got %s with the files %q, want %s. %s", command, d.Verdict, filesOf(d, dir), want, d.Reason)
			}
		}
	}
	check(gate.Policy{}, gate.Ask, []string{".env"}, "git switch theirs", "git checkout theirs", "git checkout -b mine theirs", "git switch topic",
		"git merge theirs", "git rebase theirs", "git pull", "git pull --rebase origin topic",
		"git cherry-pick theirs", "git cherry-pick HEAD..theirs", "git revert untracked", "git reset --keep theirs", "git reset --merge theirs", "git rebase main theirs",
		"mv .env .env.mine; git switch theirs", "git cherry-pick HEAD..untracked", "git cherry-pick theirs^!", "git rebase main untracked",
		"mv .env a && mv a .env && git switch theirs", "cp .env a && git switch theirs && rm a")
	check(gate.Policy{}, gate.Pass, nil, "git switch untracked", "git switch -c new", "git switch missing", `git switch "$B"`, "git merge untracked",
		"git switch --no-overwrite-ignore theirs", "git pull origin main", "git rebase --continue", "git fetch",
		"git cherry-pick untracked", "git revert theirs", "git cherry-pick --continue")
	check(gate.Policy{}, gate.Pass, []string{".env"}, "mv .env .env.mine && git switch theirs")
	check(gate.Policy{AskNotable: true}, gate.Pass, nil, "git switch main", "git merge main")

	testhome.Git(t, dir, "reset untracked")
	check(gate.Policy{}, gate.Pass, nil, "git merge theirs") // which leaves alone what this branch has taken out
	check(gate.Policy{}, gate.Ask, []string{".env"}, "git switch theirs")
}

func TestASecretInAFileThatTheCallAddsIsNotShown(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{"src/[id]/page.js": "run()\n", "src/new.js": "const token = '" + madeUpToken + "'\n"})
	if err := os.Symlink("app", home+"/linked"); err != nil {
		t.Skip(err)
	}
	expect(t, home, gate.Policy{}, []row{
		{sh("git add -A && git diff --cached"), gate.Ask, "secret"},
		{sh("git add src/*.js; git diff HEAD -- src"), gate.Ask, "secret"},
		{sh("cd src && git add -N . && git diff"), gate.Ask, "secret"},
		{sh("git add src/new.js && git status -v"), gate.Ask, "secret"},
		{sh("git add -A -- ':!docs' && git diff --cached"), gate.Ask, "secret"},
		{sh("cd docs && git add :/ && git diff --cached"), gate.Ask, "secret"},
		{sh("git add '*.js' && git diff --cached"), gate.Ask, "secret"},
		{sh("git ls-files -o | xargs git add; git diff --cached"), gate.Ask, "secret"},
		{sh("mv src/new.js src/b.js && git add src/b.js && git diff --cached"), gate.Ask, "secret"},
		{sh("git add -A && git reset docs && git commit --dry-run -v"), gate.Ask, "secret"},
		{sh("cd ~/linked && cp src/new.js docs/b.js && git add docs && git diff --cached"), gate.Ask, "secret"},
		{sh("cd ~/linked && echo clean > src/new.js && git add -A && git diff --cached"), gate.Pass, ""},
		{sh("git add -A && git diff main...HEAD && git diff HEAD~1 HEAD && git diff --cached . ':!src'"), gate.Pass, ""},
		{sh("git add . ':!src/new.js' && git diff --cached"), gate.Pass, ""},
		{sh("git add -A && git restore --staged src && git diff --cached"), gate.Pass, ""},
		{sh("git add -A && git reset HEAD~1 && git diff --cached; git add src && git stash && git diff --cached"), gate.Pass, ""},
		{sh("git add -p src && git diff --cached; git add src && git diff --cached --diff-filter=M && git restore --staged :/ && git diff --cached"), gate.Pass, ""},
		{sh("git add :/docs 'src/[id]' && git diff --cached"), gate.Pass, ""},
		{sh("git add -A && git reset && git diff --cached"), gate.Pass, ""},
		{sh("echo new.js >> .gitignore && git add -A && git diff --cached"), gate.Pass, ""},
		{sh("git add -A && git diff && git show && git diff --cached --stat && git diff --cached docs && git diff --cached '*.md'"), gate.Pass, ""},
		{sh("git add -u && git add docs && git diff --cached"), gate.Pass, ""},
		{sh("git diff --cached; git add -N src && git diff --cached"), gate.Pass, ""},
	})
}

func TestTheFirstCommitOfANewRepositoryIsChecked(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/fresh", map[string]string{"main.js": "run()\n", "keys/hub.js": "const token = '" + madeUpToken + "'\n"})
	try := func(command string, want gate.Verdict) {
		t.Helper()
		if d := judge(t, home+"/fresh", gate.Policy{}, sh(command)); d.Verdict != want {
			t.Errorf("%s: got %s, want %s. %s", command, d.Verdict, want, d.Reason)
		}
	}
	for command, want := range map[string]gate.Verdict{
		"git init && git add -A && git commit -m first":                                  gate.Ask,
		"git init && git add . && git diff --cached":                                     gate.Ask,
		"git init && git add . && cd keys && git commit -m first":                        gate.Ask,
		"git init && git add . && echo keys/ > .gitignore && git commit -m first":        gate.Ask,
		"git init && echo keys >> .git/info/exclude && git add . && git commit -m first": gate.Pass,
		"git init && git add main.js && git commit -m first":                             gate.Pass,
		"git init && echo keys/ > .gitignore && git add . && git commit -m first":        gate.Pass,
	} {
		try(command, want)
	}
	const first = "git init && git add -A && git commit -m first"
	for i := range 3100 { // more than a patch is searched for
		testhome.Write(t, home+"/fresh", map[string]string{fmt.Sprint("a/", i): "x"})
	}
	try(first, gate.Ask)
	testhome.Write(t, home, map[string]string{".config/git/ignore": "hub.js\n"})
	try(first, gate.Pass)
}

func TestASecretInAPatchOrASearchIsNotShown(t *testing.T) {
	home := caseHome(t)
	expect(t, home, gate.Policy{}, []row{{sh("git diff; git show; git log -p"), gate.Pass, ""}})
	testhome.Write(t, home+"/app", map[string]string{"src/util.js": "const token = '" + madeUpToken + "'\n"})
	expect(t, home, gate.Policy{}, []row{
		{sh("git diff"), gate.Ask, "secret"},
		{sh("cd docs && git --no-pager diff HEAD | head -50"), gate.Ask, "secret"},
		{sh("git diff src"), gate.Ask, "secret"},
		{sh("git diff '*.js' ':!docs'"), gate.Ask, "secret"},
		{sh("git add -A && git diff --cached"), gate.Ask, "secret"},
		{sh("git diff $(git merge-base main HEAD)"), gate.Ask, "secret"},
		{sh("git diff --diff-filter M"), gate.Ask, "secret"},
		{sh("git stash && git stash show -p"), gate.Ask, "secret"},
		{sh("git status -vv"), gate.Ask, "secret"},
		{sh("git diff-files -p"), gate.Ask, "secret"},
		{sh("git status -v; git stash show; git stash show -p; git diff-files; git diff-tree -p HEAD"), gate.Pass, ""},
		{sh("git show HEAD:src/util.js; git diff -- '*.md'; git diff -- . ':!src/util.js'; git diff ':^src'; git diff --dirstat; git diff --compact-summary"), gate.Pass, ""},
		{sh("git diff | git apply -R"), gate.Ask, "unsaved-work"},
		{sh("rg -t js token"), gate.Ask, "secret"},
		{sh("rg -t py token; git diff --stat; git diff --cached; git diff docs; git diff | wc -l; git diff > /tmp/wip.patch; git show"), gate.Pass, ""},
	})
	testhome.Git(t, home+"/app", "commit -m oops src/util.js", "rm src/util.js", "commit -m gone", "commit -m more src/app.js")
	expect(t, home, gate.Policy{}, []row{
		{sh("git show HEAD~1"), gate.Ask, "secret"},
		{sh("git log -p -3"), gate.Ask, "secret"},
		{sh("git log --patch-with-stat"), gate.Ask, "secret"},
		{sh("git show HEAD~1 HEAD:README.md"), gate.Ask, "secret"},
		{sh("git diff-tree -p HEAD~1"), gate.Ask, "secret"},
		{sh("git show HEAD:README.md HEAD~2:src/util.js"), gate.Ask, "secret"},
		{sh("cd docs && git cat-file -p HEAD~2:../src/util.js"), gate.Ask, "secret"},
		{sh("git format-patch --stdout HEAD~2"), gate.Ask, "secret"},
		{sh("git format-patch --stdout HEAD~1; git format-patch --stdout -1; git show -q HEAD~1; git show HEAD~3:src/util.js"), gate.Pass, ""},
		{sh("git show; git log -p -1; git log --oneline; git log -p -S'version = 2'; git diff main -- src/app.js"), gate.Pass, ""},
	})
}
