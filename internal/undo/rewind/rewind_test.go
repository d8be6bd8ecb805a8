//go:build unix

package rewind

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

// A bench is a folder in which runs and the person work.
type bench struct {
	*testing.T
	dir    string
	keeper checkpoint.Keeper
}

// newBench starts in a repository with a few committed files, after a script of the person's.
func newBench(t *testing.T, script string) *bench {
	b := &bench{T: t, dir: filepath.Join(testhome.Empty(t), "app")}
	testhome.Write(t, b.dir, map[string]string{"a": "a\n", "b": "b\n", "src/c": "c\n", "src/deep/d.sh": "d\n", ".gitignore": ".env\ndata/\ndist/\nnode_modules/\n"})
	b.sh("git init -q -b main; git add .; git commit -qm start; " + script)
	return b
}

// sh runs a script of the test's own in its temporary folder.
func (b *bench) sh(script string) string {
	b.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (b *bench) call(session string) gate.Call { return gate.Call{Session: session, Dir: b.dir} }
func (b *bench) prompt()                       { b.keeper.AtPrompt(b.Context(), b.call("s")) }
func (b *bench) finish()                       { b.keeper.AtFinish(b.Context(), b.call("s")) }

// run has a session make a call that Gate cannot see into.
func (b *bench) run(session, script string) {
	b.Helper()
	b.keeper.BeforeCall(b.Context(), b.call(session), gate.Decision{Project: b.dir, Findings: []gate.Finding{{Effect: "run", Target: "codemod"}}})
	b.sh(script)
}

// write has a session write a file with a tool that names it.
func (b *bench) write(session, name, text string) {
	b.keeper.BeforeCall(b.Context(), b.call(session), gate.Decision{Project: b.dir, Findings: []gate.Finding{{Effect: "write", Target: filepath.Join(b.dir, name)}}})
	testhome.Write(b, b.dir, map[string]string{name: text})
}

func (b *bench) store() *store.Store { return store.Open(b.keeper.Settings) }

// rewind goes back to a checkpoint of the session "s", and returns the id of the undo and, a line each, what was left.
func (b *bench) rewind(to int, all bool) (undoID, left string) {
	b.Helper()
	for _, run := range checkpoint.Runs(b.store()) {
		if run.Session != "s" || run.Root != b.dir {
			continue
		}
		from, err := run.Numbered(to)
		testtree.Must(b, err)
		c, err := Compare(b.Context(), b.store(), run, from, nil)
		testtree.Must(b, err)
		defer c.Close()
		restoration, stays := c.Rewind(all)
		undoID, err = b.store().Restore(b.Context(), restoration)
		testtree.Must(b, err)
		for _, l := range stays {
			reason, _, _ := strings.Cut(l.Reason, ",")
			left += fmt.Sprintf("%s: %s\n", l.Name, reason)
		}
		return undoID, left
	}
	b.Fatal("the session has no run")
	return "", ""
}

func (b *bench) undo(id string) {
	b.Helper()
	record, err := b.store().Read(store.CallName(id))
	testtree.Must(b, err)
	_, err = b.store().Restore(b.Context(), store.Restoration{Record: record})
	testtree.Must(b, err)
}

// state is the files, with what git says of them, of the index and of HEAD.
func (b *bench) state() testtree.Tree {
	b.Helper()
	tree := testtree.Read(b, b.dir)
	if store.Exists(b.dir + "/.git") {
		// With an old index git reads every file. Otherwise it misses, by chance, an edit that keeps a file's size and time.
		copied := filepath.Join(b.TempDir(), "index")
		b.sh(fmt.Sprintf(`index=$(git rev-parse --git-path index); if [ -f "$index" ]; then cp "$index" '%[1]s'; touch -t 198001010000 '%[1]s'; fi`, copied))
		said := b.sh("export GIT_INDEX_FILE='" + copied + "'; git --no-optional-locks status; git --no-optional-locks status --porcelain=v2 --branch --ignored; git ls-files -sv; git stash list")
		for i, line := range strings.Split(said, "\n") {
			tree[fmt.Sprint("git's line ", i)] = line
		}
	}
	return tree
}

func (b *bench) want(got, want string) {
	b.Helper()
	if got != want {
		b.Errorf("got %q, want %q", got, want)
	}
}

func TestARewindGivesAllBackAndAnUndoTakesItBack(t *testing.T) {
	const conflict = "git switch -qc other; echo o >a; git commit -qam o; git switch -q main; echo m >a; git commit -qam m; "
	for name, c := range map[string]struct{ before, run string }{
		"ignored work":           {"echo k >.env; mkdir data; echo 1 >data/db", "rm -r .env data"},
		"staged and then edited": {"echo 1 >a; git add a; echo 2 >a", "git reset -q --hard; git reflog expire --expire=now --all; git gc -q --prune=now"},
		"staged, then pruned":    {"echo 1 >new; git add new", "git reset -q --hard; git gc -q --prune=now"},
		"modes of clean files":   {"chmod 600 a; chmod 700 src/deep", "chmod 644 a; chmod 600 b; chmod 755 src/deep; chmod 750 src"},
		"a deleted private file": {"chmod 600 a", "rm a"},
		"empty folders":          {"mkdir -p empty/er", "rm -r empty; mkdir -p new/er"},
		"a hidden edit":          {"git update-index --skip-worktree a; git update-index --assume-unchanged b; echo 1 >a; echo 2 >b", "echo x >a; echo y >b"},
		"an edit that hides":     {"", "cp -p a ../was; echo z >a; touch -r ../was a"},
		"kinds":                  {"ln -s a link", "rm -r link src b; mkdir b link; echo 1 >b/x; ln -s .. src"},
		"another branch":         {"", "echo 1 >a; git commit -qam one; git switch -qc spike; git rm -qr src; git commit -qm two"},
		"a detached HEAD":        {"git switch -q --detach", "git switch -q main; echo 1 >a; git commit -qam one"},
		"no commit yet":          {"rm -rf .git; git init -q -b main", "git add .; git commit -qm first"},
		"a merge left open":      {conflict, "git merge other || true"},
		"a merge aborted":        {conflict + "git merge other || echo mine >a", "git merge --abort"},
		"a rebase left open":     {conflict, "git rebase other || true"},
		"converted line ends":    {"git config core.autocrlf true; rm a; git checkout -q a; touch -d yesterday a; sleep 0.05; git status", "rm a"},
		"a wrecked ignore file":  {"mkdir lib; echo 1 >lib/x", "echo lib >.gitignore; echo 2 >lib/x"},
		"index format 4":         {"git update-index --index-version 4; git add -N .env -f 2>/dev/null || true; echo 1 >n; git add -N n", "git rm -qrf src n"},
		"a split index":          {"git update-index --split-index; echo 1 >a; git add a", "git commit -qm one; rm b"},
		"SHA-256":                {"rm -rf .git; git init -q -b main --object-format=sha256; git add .; git commit -qm s", "echo 1 >a; git commit -qam one"},
		"a sparse checkout":      {"mkdir far; echo 1 >far/x; git add .; git commit -qm far; git sparse-checkout set --sparse-index src", "rm -r src; echo 1 >a"},
		"no repository":          {"rm -rf .git", "rm -r src; echo 1 >a; echo 2 >new"},
		"odd names":              {`echo 1 >"$(printf 'n\377\nl')"; echo 2 >:-x.log; git add .`, "git rm -qrf ."},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.before)
			before := b.state()
			b.run("s", c.run)
			after := b.state()
			undoID, left := b.rewind(1, false)
			b.want(left, "")
			testtree.Same(t, b.state(), before)
			b.undo(undoID)
			testtree.Same(t, b.state(), after)
		})
	}
}

func TestACheckpointTouchesNothingInTheRepository(t *testing.T) {
	b := newBench(t, "echo 1 >a; git stash -q; echo 2 >a; git add a; echo 3 >b; touch src/c; mkdir dist")
	before := testtree.Read(t, b.dir+"/.git")
	b.prompt()
	b.finish()
	testtree.Same(t, testtree.Read(t, b.dir+"/.git"), before)
}

func TestTheRunsCommitsStayReachable(t *testing.T) {
	for _, start := range []string{"", "git switch -q --detach"} {
		b := newBench(t, start)
		b.run("s", "echo made >a; git commit -qam made")
		commit := strings.TrimSpace(b.sh("git rev-parse HEAD"))
		b.rewind(1, false)
		b.want(b.sh("git reflog expire --expire=now --all; git gc -q --prune=now; git show "+commit+":a"), "made\n")
	}
}

func TestWhatChangedAfterTheFinishIsLeft(t *testing.T) {
	b := newBench(t, "")
	before := b.state()
	b.prompt()
	b.run("s", "echo run >a; echo run >b; mkdir new; echo run >new/x; git add a")
	b.finish()
	b.sh("echo between >src/c")
	b.prompt()
	b.run("s", "echo run >>src/c; echo run >e")
	b.finish()
	b.sh("echo mine >>b; echo mine >new/y; git add new/y")
	_, left := b.rewind(1, false)
	b.want(left, strings.ReplaceAll("b: @\nnew/y: @\nsrc/c: @\nnew/y in git's index: @\n", "@", afterFinish))
	b.want(b.sh("git status --porcelain -uall; cat b"), " M b\nA  new/y\n M src/c\nrun\nmine\n")
	b.rewind(1, true)
	testtree.Same(t, b.state(), before)
}

func TestThePersonsLaterCommitIsLeft(t *testing.T) {
	b := newBench(t, "")
	b.run("s", "echo run >a; git commit -qam run")
	b.finish()
	b.sh("echo mine >b; git commit -qam mine")
	_, left := b.rewind(1, false)
	b.want(left, "b: "+afterFinish+"\nHEAD and git's index: "+afterFinish+"\n")
	b.want(b.sh("git log -1 --format=%s; git status --porcelain"), "mine\n M a\n")
}

func TestRewindsCanGoBackAndForth(t *testing.T) {
	b := newBench(t, "")
	var states []testtree.Tree
	for turn := range 3 {
		states = append(states, b.state())
		b.prompt()
		b.run("s", fmt.Sprintf("echo %[1]d >a; echo %[1]d >new%[1]d; git commit -qam turn", turn))
		b.finish()
	}
	for _, turn := range []int{1, 0, 2} {
		_, left := b.rewind(1+2*turn, false)
		b.want(left, "")
		testtree.Same(t, b.state(), states[turn])
	}
}

func TestAFinishThatWasNotSavedStillSparesLaterWork(t *testing.T) {
	b := newBench(t, "")
	b.run("s", "echo run >a; rm src/c; cp .git/index ../index; echo wrecked >.git/index")
	b.finish()
	time.Sleep(2 * slack)
	b.sh("cp ../index .git/index; echo mine >b")
	_, left := b.rewind(1, false)
	b.want(left, "b: "+afterFinish+"\n")
	b.want(b.sh("git status --porcelain"), " M b\n")
}

func TestWhatAnotherRunTouchedIsLeft(t *testing.T) {
	const other = "changed by another run"
	for name, c := range map[string]struct {
		work         func(b *bench)
		left, status string
	}{
		"it came later": {func(b *bench) { b.run("s", "echo s >a"); b.run("o", "echo o >b") }, "b: " + other + "\n", " M b\n"},
		"it names its files": {func(b *bench) {
			b.run("s", "echo s >a")
			b.write("o", "b", "o")
			b.run("s", "echo s >src/c")
		}, "b: " + other + "\n", " M b\n"},
		"this one names its files": {func(b *bench) {
			b.run("o", "true")
			b.write("s", "a", "s")
			b.run("o", "echo o >b")
		}, "b: " + other + "\n", " M b\n"},
		"both touched one file": {func(b *bench) { b.write("s", "a", "s"); b.write("o", "a", "o") }, "a: " + other + "\n", " M a\n"},
		"either could have": {func(b *bench) {
			b.run("s", "true")
			b.run("o", "true")
			b.run("s", "echo s >a")
		}, "a: may have been " + other + "\n", " M a\n"},
		"it was abandoned before": {func(b *bench) { b.run("o", "echo o >b"); b.run("s", "echo s >a") }, "", " M b\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "")
			c.work(b)
			_, left := b.rewind(1, false)
			b.want(left, c.left)
			b.want(b.sh("git status --porcelain"), c.status)
		})
	}
}

func TestNestedRepositoriesAndOutputAreLeft(t *testing.T) {
	b := newBench(t, "git worktree add -q trees/old; mkdir dist; echo 1 >dist/x")
	b.run("s", "echo 1 >trees/old/a; echo 2 >dist/x; mkdir -p new/node_modules; echo 1 >new/x; git init -q new/repo; echo 1 >new/repo/x; rm a; : >.gitignore")
	_, left := b.rewind(1, true)
	b.want(left, "new/node_modules/: can be rebuilt\nnew/repo/: a repository of its own\n")
	b.want(b.sh("cat a trees/old/a dist/x new/repo/x; ls new"), "a\n1\n2\n1\nnode_modules\nrepo\n")
}

func TestWhatCannotComeBackIsNamedAndLeft(t *testing.T) {
	b := newBench(t, "mkdir data; head -c 700000 /dev/zero >data/app.db; echo 1 >data/small; "+
		"git config filter.x.clean 'sed s/^/sealed/'; echo 'secret filter=x' >.gitattributes; echo s >secret; touch -d yesterday secret; sleep 0.05; git add .")
	b.keeper.Settings = config.Snapshot{MaxMB: 1}
	b.run("s", "echo more >>data/app.db; echo log >data/app.db-wal; rm data/small; echo wrecked >secret")
	if flaw := checkpoint.Flaw(checkpoint.Runs(b.store())[0].Latest()); flaw != "not whole: data/app.db (too large for snapshot.max_mb)" {
		t.Errorf("flaw = %q", flaw)
	}
	_, left := b.rewind(1, true)
	b.want(left, "data/app.db: not in the checkpoint: too large for snapshot.max_mb\ndata/app.db-wal: part of a database whose other files stay\n"+
		"secret: git stores it through a filter\n")
	b.want(b.sh("cat data/small data/app.db-wal secret"), "1\nlog\nwrecked\n")
}

func TestAWreckedRepositoryCostsNoFile(t *testing.T) {
	b := newBench(t, "echo mine >a")
	b.run("s", "echo wrecked >.git/index; rm b")
	b.rewind(1, false)
	b.want(b.sh("git status --porcelain"), " M a\n")

	testtree.Must(t, os.RemoveAll(b.dir+"/.git"), os.Remove(b.dir+"/a"), os.Remove(b.dir+"/b"))
	_, left := b.rewind(1, false)
	b.want(left, "b: git no longer has its content\nHEAD and git's index: the repository is gone or damaged\n")
	b.want(b.sh("cat a src/c"), "mine\nc\n")
}
