package store

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"agentgate/internal/sys/git"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
)

// TestMain lets the test binary act as a restore that is killed at its nth kill point, or once a path is there.
func TestMain(m *testing.M) {
	when, isChild := os.LookupEnv("KILL_AT")
	if !isChild {
		os.Exit(m.Run())
	}
	left, notNumber := strconv.Atoi(when)
	testKillPoint = func() {
		if left--; left == -1 && notNumber == nil || notNumber != nil && Exists(when) {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
	}
	tookBack, err := open().Recover()
	if err == nil && !tookBack {
		err = restore(latest())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// killedAt reports whether the restore got that far.
func killedAt(t *testing.T, when any) bool {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), fmt.Sprint("KILL_AT=", when))
	out, err := cmd.CombinedOutput()
	if len(out) > 0 {
		t.Fatalf("%s", out)
	}
	return err != nil
}

func recovered(t *testing.T) bool {
	tookBack, err := open().Recover()
	testtree.Must(t, err)
	return tookBack
}

// whole describes a work tree's files, index, HEAD and branches, and any spare name or lock in .git.
func whole(t *testing.T, dir string) testtree.Tree {
	tree := testtree.Read(t, dir)
	tree["status"] = testhome.Git(t, dir, "--no-optional-locks status --porcelain=v2 --branch")
	for _, pattern := range []string{"/.git/*.lock", "/.git/.gate*"} {
		found, _ := filepath.Glob(dir + pattern)
		tree[pattern] = fmt.Sprint(found)
	}
	return tree
}

// wreck saves a project's work and destroys it in every way that a restore's steps differ by.
func wreck(t *testing.T) (dir string, saved, wrecked testtree.Tree) {
	dir = project(t, map[string]string{"deleted": "1", "folder/a": "2", "folder/b/c": "3", "overwritten": "4", "was-file": "5", "closed/a": "6"})
	testhome.Git(t, dir, "init -b main", "commit --allow-empty -m start", "switch -c spike", "commit --allow-empty -m spike", "switch main", "add deleted")
	saved = whole(t, dir)
	save(t, open(), dir, func(w *Writer, r *Record) {
		repo := git.Open(t.Context(), dir)
		index, err := repo.Index()
		testtree.Must(t, err)
		checkout, err := w.PutIndex(dir, index)
		testtree.Must(t, err)
		checkout.Heads, _, err = ReadHeads(repo, nil)
		r.Checkouts, r.FolderModes, r.Refs = []Checkout{checkout}, true, []Ref{{Repo: dir, Name: "refs/heads/spike", Commit: testhome.Git(t, dir, "rev-parse spike")}}
		testtree.Must(t, err, w.PutRefs(r.Refs, 1<<20))
	}, "deleted", "folder", "overwritten", "was-file", "was-absent", "closed")
	for _, name := range []string{"deleted", "folder", "was-file"} {
		testtree.Must(t, os.RemoveAll(filepath.Join(dir, name)))
	}
	testhome.Write(t, dir, map[string]string{"overwritten": "new", "was-file/x": "new", "was-absent": "new", "closed/a": "new"})
	testhome.Git(t, dir, "branch -D spike", "add -A", "commit -m wrecked", "switch -c elsewhere")
	testtree.Must(t, os.Chmod(dir+"/closed", 0o555))
	t.Cleanup(func() { _ = os.Chmod(dir+"/closed", 0o755) })
	return dir, saved, whole(t, dir)
}

func TestKilledRestoreIsAllOrNothing(t *testing.T) {
	dir, saved, wrecked := wreck(t)
	record, outcomes := latest(), map[bool]int{}
	for n, killed := 0, true; killed && !t.Failed(); n++ {
		killed = killedAt(t, n)
		nothing := recovered(t)
		outcomes[nothing]++
		if hasBranch := testhome.Git(t, dir, "branch --list spike") != ""; hasBranch == nothing {
			t.Errorf("killed at %d: branch restored = %t, files restored = %t", n, hasBranch, !nothing)
		}
		if !nothing {
			testtree.Same(t, whole(t, dir), saved)
			testtree.Must(t, restore(latest())) // the restore's own record
			testhome.Git(t, dir, "branch -D spike")
		}
		testtree.Same(t, whole(t, dir), wrecked)
		for _, other := range slices.DeleteFunc(calls(), func(r Record) bool { return r.ID == record.ID }) {
			testtree.Must(t, open().Remove(other.Name))
		}
	}
	if outcomes[true] < 25 || outcomes[false] < 5 {
		t.Errorf("taken back %d times and finished %d times; the kills miss a phase", outcomes[true], outcomes[false])
	}
}

func TestKilledRecoveryCanBeRepeated(t *testing.T) {
	dir, _, wrecked := wreck(t)
	for n := range 10 {
		if !killedAt(t, dir+"/.git/refs/heads/spike") || !Exists(dir+"/deleted") || !killedAt(t, n) {
			t.Fatal("not killed while swapping")
		}
		recovered(t)
		testtree.Same(t, whole(t, dir), wrecked)
		for _, aside := range calls()[1:] {
			testtree.Must(t, open().Remove(aside.Name))
		}
	}
}

func TestWorkDoneAfterAKillIsKept(t *testing.T) {
	dir, _, _ := wreck(t)
	killedAt(t, dir+"/.git/refs/heads/spike")
	testhome.Write(t, dir, map[string]string{"overwritten": "written after the kill"})
	recovered(t)
	testtree.Must(t, restore(latest()))
	if got, _ := os.ReadFile(dir + "/overwritten"); string(got) != "written after the kill" {
		t.Errorf("got %q", got)
	}
}
