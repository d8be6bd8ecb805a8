//go:build unix

package review

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

func TestEachKindOfChangeIsShownAndDiscarded(t *testing.T) {
	dir := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, dir, map[string]string{"binary": "\x00a", "folder": "was a file\n", "large": "", "link": "was a file\n", "mode": "", "same": "1", "text": "a\nb\n"})
	before := testtree.Read(t, dir)
	checkpoint.Keeper{}.AtPrompt(t.Context(), gate.Call{Session: "s1", Dir: dir})
	if err := errors.Join(os.Remove(dir+"/folder"), os.Remove(dir+"/link"), os.Symlink("text", dir+"/link"), os.Chmod(dir+"/mode", 0o755)); err != nil {
		t.Fatal(err)
	}
	testhome.Write(t, dir, map[string]string{"binary": "\x00bc", "folder/new": "x\n", "large": strings.Repeat("x", maxDiffSize+1), "same": "1", "text": "a\nc\n"})

	r := latest(t)
	want := []string{"Binary files differ (2 bytes, then 3 bytes)", "+++ /dev/null", "--- /dev/null\n+++ b/folder/new", "Too large to compare",
		"new mode 120000", "old mode 100644\nnew mode 100755", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"}
	if len(r.Changes) != len(want) {
		t.Fatalf("changes: %+v", r.Changes)
	}
	for i, change := range r.Changes {
		if diff, err := r.Diff(change); err != nil || !strings.Contains(diff, want[i]) {
			t.Errorf("%s: %v\n%s\nwant %q", change.Name, err, diff, want[i])
		}
	}
	restoration, left := r.Discard(r.Changes)
	if _, err := r.store.Restore(t.Context(), restoration); err != nil || len(left)+len(latest(t).Changes) > 0 {
		t.Errorf("after discarding: %v, %+v, %+v", err, left, latest(t).Changes)
	}
	testtree.Same(t, testtree.Read(t, dir), before)
}

func TestAKeptChangeIsWhereTheNextReviewStarts(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "clean")
	checkpoint.Keeper{}.AtPrompt(t.Context(), gate.Call{Session: "s1", Dir: dir})
	testhome.Write(t, dir, map[string]string{"README.md": "kept\n", "committed": "kept\n"})
	testhome.Git(t, dir, "add committed", "commit -m kept")
	r := latest(t)
	if testtree.Must(t, r.Keep(t.Context(), r.Changes)); len(latest(t).Changes) > 0 {
		t.Fatalf("after keeping: %+v", latest(t).Changes)
	}
	testhome.Write(t, dir, map[string]string{"README.md": "later\n", "committed": "later\n"})
	if r = latest(t); len(r.Changes) != 2 {
		t.Fatalf("changes: %+v", r.Changes)
	}
	for _, change := range r.Changes {
		if diff, err := r.Diff(change); err != nil || !strings.HasSuffix(diff, "-kept\n+later\n") {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestADamagedNoteOfAnotherRunIsPassedOver(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "clean")
	checkpoint.Keeper{}.AtPrompt(t.Context(), gate.Call{Session: "s1", Dir: dir})
	testhome.Write(t, dir, map[string]string{"README.md": "changed"})
	testhome.Write(t, state.Path("snapshots"), map[string]string{
		"runs/0a1b2c3d/x.json": "", "runs/.DS_Store": "", "runs/stray": "", "checkpoints/0a1b2c0a1b2c/000001.json": "{", "checkpoints/._x": "",
	})
	if r := latest(t); len(Runs(r.store)) != 1 || len(r.Changes) != 1 {
		t.Errorf("%d runs, changes %+v", len(Runs(r.store)), r.Changes)
	}
}

func latest(t *testing.T) *Review {
	t.Helper()
	r, err := Runs(store.Open(config.Snapshot{}))[0].Open(t.Context())
	testtree.Must(t, err)
	t.Cleanup(r.Close)
	return r
}
