package snapshot

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
)

// TestMain lets the test binary act as a gate undo that is killed at its nth checkpoint.
func TestMain(m *testing.M) {
	left, err := strconv.Atoi(os.Getenv("KILL_AT_CHECKPOINT"))
	if err != nil {
		os.Exit(m.Run())
	}
	testCheckpoint = func() {
		if left--; left < 0 {
			check(must(os.FindProcess(os.Getpid())).Kill())
			select {}
		}
	}
	if !must(store().Recover()) {
		check(restore(latest()))
	}
}

// killedAt reports whether the undo got as far as its nth checkpoint.
func killedAt(t *testing.T, n int) bool {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), fmt.Sprint("KILL_AT_CHECKPOINT=", n))
	out, err := cmd.CombinedOutput()
	if len(out) > 0 {
		t.Fatalf("%s", out)
	}
	return err != nil
}

// wreck saves a project's work and destroys it in every way that a swap differs by.
func wreck(t *testing.T) (dir string, saved, wrecked map[string]string) {
	dir = project(t, map[string]string{"deleted": "1", "folder/a": "2", "folder/b/c": "3", "overwritten": "4", "was-file": "5"})
	testhome.Git(t, dir, "init -b main", "commit --allow-empty -m start", "switch -c spike", "commit --allow-empty -m spike", "switch main")
	saved = tree(dir)
	d := deletion(dir, "deleted", "folder", "overwritten", "was-file")
	d.Findings = append(d.Findings, gate.Finding{Effect: "git", Files: []string{dir + "/was-absent"},
		Refs: []gate.Ref{{Repo: dir, Name: "refs/heads/spike", Commit: testhome.Git(t, dir, "rev-parse spike")}}})
	before(config.Snapshot{}, d)
	for _, name := range []string{"deleted", "folder", "was-file"} {
		check(os.RemoveAll(filepath.Join(dir, name)))
	}
	testhome.Write(t, dir, map[string]string{"overwritten": "new", "was-file/x": "new", "was-absent": "new"})
	testhome.Git(t, dir, "branch -D spike")
	return dir, saved, tree(dir)
}

func TestKilledUndoIsAllOrNothing(t *testing.T) {
	outcomes := map[bool]int{}
	for n, killed := 0, true; killed && !t.Failed(); n++ {
		dir, saved, wrecked := wreck(t)
		record := latest()
		killed = killedAt(t, n)
		nothing := must(store().Recover())
		outcomes[nothing]++
		if hasBranch := testhome.Git(t, dir, "branch --list spike") != ""; hasBranch == nothing {
			t.Errorf("killed at %d: branch restored = %t, files restored = %t", n, hasBranch, !nothing)
		}
		if nothing {
			sameTree(t, tree(dir), wrecked)
			check(restore(record))
		}
		sameTree(t, tree(dir), saved)
		check(restore(latest())) // the undo's own record
		sameTree(t, tree(dir), wrecked)
	}
	if outcomes[true] < 15 || outcomes[false] < 5 {
		t.Errorf("taken back %d times and finished %d times; the kills miss a phase", outcomes[true], outcomes[false])
	}
}

// The checkpoint by which every file of wreck's has been swapped.
const lastSwap = 17

func TestKilledRecoveryCanBeRepeated(t *testing.T) {
	for n := range 8 {
		dir, _, wrecked := wreck(t)
		if !killedAt(t, lastSwap) || !exists(dir+"/deleted") || !killedAt(t, n) {
			t.Fatal("not killed while swapping")
		}
		must(store().Recover())
		sameTree(t, tree(dir), wrecked)
	}
}

func TestWorkDoneAfterAKillIsKept(t *testing.T) {
	dir, _, _ := wreck(t)
	killedAt(t, lastSwap)
	testhome.Write(t, dir, map[string]string{"overwritten": "written after the kill"})
	must(store().Recover())
	check(restore(latest()))
	if got := string(must(os.ReadFile(dir + "/overwritten"))); got != "written after the kill" {
		t.Errorf("got %q", got)
	}
}
