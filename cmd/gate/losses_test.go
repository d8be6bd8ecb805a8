//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"agentgate/internal/testkit/testhome"
)

// Each command really runs, in a home of the test's own.
func TestWorkThatGitStatusDoesNotShow(t *testing.T) {
	const (
		other = "git switch -qc other && echo theirs | tee plan.md docs/plan.md .env && git add -f . && git commit -qm plan && git switch -q - && "
		lib   = "git init -q ../lib && echo one > ../lib/a.c && echo .env > ../lib/.gitignore && git -C ../lib add . && git -C ../lib commit -qm a && " +
			"git -c protocol.file.allow=always submodule add -q \"$PWD/../lib\" libs/lib && git commit -qm lib && "
		tree     = "git worktree add -q ../fy && "
		conflict = "git switch -qc other && echo theirs > README.md && git commit -qam a && git switch -q - && echo ours > README.md && git commit -qam b && "
		packed   = "mkdir -p ../pack/top/src && echo theirs | tee ../pack/top/src/app.js ../pack/top/src/new.js && "
		zipped   = packed + "git -C ../pack init -q && git -C ../pack add . && git -C ../pack archive -o ../pack.zip $(git -C ../pack write-tree):top && "
	)
	for _, c := range []struct {
		setup, work, command string
		asks                 bool
	}{
		{other, "plan.md", "git reset --hard other", true},
		{other, ".env", "git checkout -f other", true},
		{other, "docs/plan.md", "git checkout other -- docs", true},
		{other, "docs/plan.md", "git restore --source other .", true},
		{other + "mkdir plan.md && ", "plan.md/a.md", "git reset --hard other", true},
		{other, "plan.md", "git stash && git reset --hard other", true},
		{"git rm -q --cached README.md && ", "README.md", "git reset --hard", true},
		{tree, "../fy/.env", "git worktree remove ../fy", true},
		{tree + "mkdir ../fy/data && ", "../fy/data/dev.sqlite", "git worktree remove fy", true},
		{"", ".env", "rm .gitignore && git clean -fd", true},
		{"echo /plan.md >> .gitignore && ", "plan.md", "git stash && git clean -fd", true},
		{lib, "libs/lib/a.c", "rm -rf libs", true},
		{lib, "libs/lib/new.c", "rm -rf libs", true},
		{lib, "libs/lib/a.c", "git submodule update --force", true},
		{lib, "libs/lib/a.c", "git reset --hard --recurse-submodules", true},
		{lib + "git config submodule.recurse true && ", "libs/lib/a.c", "git reset --hard", true},
		{lib, "libs/lib/a.c", "git submodule deinit -f libs/lib", true},
		{lib, "libs/lib/.env", "git submodule deinit --all", true},
		{lib, "libs/lib/new.c", "git rm -f libs/lib", true},
		{conflict + "! git merge other && ", "README.md", "git merge --abort", false},
		{conflict + "! git rebase other && ", "README.md", "git rebase --abort", false},
		{packed, "src/app.js", "cp -r ../pack/top/* .", false},
		{packed + "tar cf ../pack.tar -C ../pack/top src && ", "src/app.js", "tar xf ../pack.tar", false},
		{packed + "tar czf ../pack.tgz -C ../pack top && ", "src/new.js", "tar xzf ../pack.tgz --strip-components 1", false},
		{packed + "tar cf ../pack.tar -C ../pack/top src && ", "src/app.js", "cat ../pack.tar | tar xf -", false},
		{zipped, "src/app.js", "unzip -o ../pack.zip", false},
		{"echo mine > README.md && git diff > ../my.patch && ", "README.md", "git apply -R ../my.patch", false},
		{"git update-index --skip-worktree src/app.js && ", "src/app.js", "rm -rf src", true},
		{"git update-index --assume-unchanged src/app.js && ", "src/app.js", "git checkout -- src", true},
		{"git config -f ../settings alias.wipe 'reset --hard' && ", "README.md", "git wipe", true},
	} {
		t.Run(c.command, func(t *testing.T) {
			home := testhome.New(t)
			t.Setenv("GIT_CONFIG_SYSTEM", home+"/settings")
			p := scratchProject{t, home + "/clean"}
			if _, err := exec.LookPath(strings.Fields(c.command)[0]); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
				t.Skip(err)
			}
			p.run("", "sh", "-c", c.setup+"echo mine > "+c.work)
			isThere := func() bool {
				text, _ := os.ReadFile(p.dir + "/" + c.work)
				return string(text) == "mine\n"
			}
			if answer := p.answer(c.command); strings.Contains(answer, `"ask"`) != c.asks {
				t.Errorf("the hook answers %q", answer)
			}
			if p.run("", "sh", "-c", c.command); isThere() {
				t.Fatal("the command loses nothing")
			}
			if said := p.run("", "gate", "undo", "--yes"); !isThere() {
				t.Errorf("%s is not back: %s", c.work, said)
			}
		})
	}
}

func (p scratchProject) answer(command string) string {
	return p.run(p.payload("Bash", map[string]string{"command": command}), "gate", "hook")
}

func TestNoQuestionWhereNothingIsLost(t *testing.T) {
	const other = "git switch -qc other && echo theirs > plan.md && git add . && git commit -qm plan && git switch -q - && "
	content := "a large film\n"
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	stored := ".git/lfs/objects/" + sum[:2] + "/" + sum[2:4]
	lfs := fmt.Sprintf("echo 'oid sha256:%s' > film.mov && git add . && git commit -qm film && mkdir -p %s && printf '%s' | tee film.mov %[2]s/%[1]s", sum, stored, content)
	for _, c := range [][2]string{
		{other + "echo theirs > plan.md", "git reset --hard other"},
		{other + "echo mine > notes.md", "git reset --hard other"},
		{other + "echo mine > plan.md", "git checkout other -- docs"},
		{"git worktree add -q ../fy && mkdir ../fy/node_modules && echo x > ../fy/node_modules/a.js", "git worktree remove ../fy"},
		{"echo KEY=1 > .env", "echo tmp >> .gitignore && git clean -fd"},
		{"git update-index --skip-worktree src/app.js", "rm -rf src"},
		{"true", "git worktree add ../fy && cp .env.example ../fy/.env"},
		{lfs, "git reset --hard"},
	} {
		t.Run(c[1], func(t *testing.T) {
			p := scratchProject{t, testhome.New(t) + "/clean"}
			p.run("", "sh", "-c", c[0])
			if answer := p.answer(c[1]); strings.Contains(answer, "permissionDecision") {
				t.Errorf("the hook answers %q", answer)
			}
		})
	}
}

func TestSafeDirectoryFromTheEnvironment(t *testing.T) {
	p := scratchProject{t, testhome.New(t) + "/app"}
	if os.Lchown(p.dir, 12345, 12345) != nil {
		t.Skip("only root can give a folder to another user")
	}
	if answer := p.answer("git commit -am wip"); !strings.Contains(answer, "dubious ownership") {
		t.Errorf("the hook answers %q", answer)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", p.dir+"/../settings")
	p.run("", "git", "config", "--global", "safe.directory", "*")
	if answer := p.answer("git commit -am wip"); strings.Contains(answer, "permissionDecision") {
		t.Errorf("the hook answers %q", answer)
	}
}
