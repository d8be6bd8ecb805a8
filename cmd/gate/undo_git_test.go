//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
)

// everything describes the files of a work tree, and what git says of them.
func (p scratchProject) everything() testtree.Tree {
	tree := testtree.Read(p, p.dir)
	tree["status"] = testhome.Git(p, p.dir, "--no-optional-locks status") + testhome.Git(p, p.dir, "ls-files --stage")
	return tree
}

func TestCanBeUndoneIsTrueOfGitsOwnState(t *testing.T) {
	const (
		conflict  = "git switch -qc other; echo o >README.md; git commit -qam o; git switch -q -; echo m >README.md; git commit -qam m; git merge other || true; "
		submodule = "git -c protocol.file.allow=always submodule -q add ~/app libs/lib; git commit -qm lib; echo mine >libs/lib/README.md; "
		worktree  = "git worktree add -q ../wt; cd ../wt; echo staged >README.md; git add README.md; echo mine >README.md; echo new >new.txt; echo K=1 >.env"
	)
	for _, c := range []struct{ before, command, tree string }{
		{"cp README.md ../was; echo staged >README.md; git add README.md; cp ../was README.md", "git reset --hard && git gc -q --prune=now", ""},
		{"echo new >new.txt; git add new.txt; git mv README.md READ.md; git rm -q docs/guide.md", "git reset --hard", ""},
		{"echo mine >src/app.js; echo b >src/b.js; git add src/b.js; git commit -qm b", "git rm -rf src", ""},
		{"echo mine >src/app.js; echo b >src/b.js; git add src/b.js; git commit -qm b", "git rm -f '*.js'", ""},
		{conflict + "echo resolved >README.md", "git merge --abort", ""},
		{conflict + "echo resolved >README.md; git add README.md", "git reset --hard", ""},
		{worktree, "git worktree remove --force ../wt", "../wt"},
		{worktree, "git -C ../wt reset --hard", "../wt"},
		{submodule + "cd libs/lib; git switch -q --detach; git add README.md", "git reset --hard --recurse-submodules", "libs/lib"},
		{submodule, "rm -rf libs", "libs/lib"},
		{submodule, "git submodule deinit -f libs/lib", "libs/lib"},
	} {
		t.Run(c.command, func(t *testing.T) {
			p := scratchProject{t, filepath.Join(testhome.New(t), "clean")}
			p.run("", "sh", "-ec", c.before)
			tree := scratchProject{t, filepath.Join(p.dir, c.tree)}
			before := tree.everything()
			p.shell(c.command)
			if audit := p.run("", "gate", "audit", "--json"); !strings.Contains(audit, "Can be undone") {
				t.Fatalf("not saved: %s", audit)
			}
			if _, err := os.Stat(tree.dir + "/.git"); err == nil {
				p = tree // the person undoes where the damage is
			}
			p.run("", "gate", "undo", "--yes")
			testtree.Same(t, tree.everything(), before)
		})
	}
}

func TestUndoDoesNotPassOverALossThatWasNotSaved(t *testing.T) {
	for _, command := range []string{"git ls-files -o notes | xargs rm", `for f in $(git ls-files -o notes); do rm "$f"; done`} {
		p := scratchProject{t, filepath.Join(testhome.New(t), "app")}
		p.shell("echo older > src/app.js")
		before := p.everything()
		p.shell(command)
		if out, err := p.command("gate", "undo", "--yes").CombinedOutput(); err == nil || !strings.Contains(string(out), "was not saved") {
			t.Errorf("after %s: %v: %s", command, err, out)
		}
		p.run("", "gate", "rewind", "--yes", "--to", "2") // the checkpoint that such a call gets
		testtree.Same(t, p.everything(), before)
	}
}

// interrupt starts a command and sends it a signal once it shows that much progress.
func (p scratchProject) interrupt(signal syscall.Signal, percent int, args ...string) {
	cmd := p.command(args...)
	progress, err := cmd.StderrPipe()
	p.check(err)
	p.check(cmd.Start())
	lines, seen := bufio.NewScanner(progress), false
	for lines.Scan() {
		if lines.Text() == fmt.Sprintf("Restoring: %d%%", percent) {
			seen, _ = true, cmd.Process.Signal(signal)
		}
	}
	if _ = cmd.Wait(); !seen {
		p.Fatalf("%q showed no progress", args)
	}
	for end := time.Now().Add(2 * time.Minute); time.Now().Before(end); time.Sleep(10 * time.Millisecond) { // until the guard is done
		if _, err := os.Stat(state.Path("undo", "journal.json")); err != nil {
			return
		}
	}
	p.Fatal("nothing took the restore back")
}

const manyFiles = `for i in $(seq 600); do echo $i >many-$i; done`

func TestAKilledRewindIsTakenBackWithoutAnotherCommand(t *testing.T) {
	p := scratchProject{t, filepath.Join(testhome.New(t), "clean")}
	p.run("", "sh", "-c", manyFiles)
	before := p.everything()
	p.shell("true > first")
	p.run("", "sh", "-c", "rm many-*; git add -A; git commit -qm wrecked")
	wrecked := p.everything()
	for _, percent := range []int{10, 70} { // while it stages, and while it swaps
		p.interrupt(syscall.SIGKILL, percent, "gate", "rewind", "--yes")
		if now := p.everything(); now["status"] == before["status"] { // it finished before the signal came
			testtree.Same(t, now, before)
			p.run("", "gate", "undo", "--yes")
		}
		testtree.Same(t, p.everything(), wrecked)
	}
	p.run("", "gate", "rewind", "--yes")
	testtree.Same(t, p.everything(), before)
}

func TestAnInterruptedAcceptIsAllOrNothing(t *testing.T) {
	p := scratchProject{t, filepath.Join(testhome.New(t), "clean")}
	before := p.everything()
	p.interrupt(syscall.SIGINT, 10, "gate", "shadow", "--accept", "--", "sh", "-c", manyFiles)
	if rows := strings.Split(p.run("", "gate", "shadow", "--list"), "\n"); rows[1] != "" { // or it finished before the signal came
		testtree.Same(t, p.everything(), before)
		p.run("", "gate", "shadow", "--accept", "--resume", rows[1][:8])
	}
	if status := testhome.Git(t, p.dir, "status --porcelain"); strings.Count(status, "A  many-") != 600 || strings.Count(status, "\n") != 599 {
		t.Errorf("after resuming: %.200s", status)
	}
}

func TestABackgroundCheckpointDoesNotHoldTheHook(t *testing.T) {
	p := scratchProject{t, filepath.Join(testhome.New(t), "clean")}
	p.shell("echo 1 > first")
	clocks, _ := filepath.Glob(state.Path("snapshots", "checkpoints", "*", "clock"))
	lock, err := os.Open(filepath.Join(filepath.Dir(clocks[0]), "lock"))
	p.check(err)
	defer lock.Close()
	_, err = state.Lock(lock, true) // so the checkpoint cannot end before the hook has
	testtree.Must(t, err, os.Chtimes(clocks[0], time.Time{}, time.Now().Add(-2*time.Minute)))
	p.shell("echo 2 > second")
	p.check(lock.Close())
	for end := time.Now().Add(time.Minute); !strings.Contains(p.run("", "gate", "rewind", "--list"), "during the run"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("no checkpoint was taken in the background")
		}
	}
	writers, err := os.Open(state.Path("snapshots", "writers"))
	p.check(err)
	defer writers.Close()
	_, err = state.Lock(writers, true) // until it has written its last
	p.check(err)
}
