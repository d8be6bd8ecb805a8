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
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/undo/snapshot"
)

func TestEachKindOfChangeIsShownAndDiscarded(t *testing.T) {
	dir := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, dir, map[string]string{"binary": "\x00a", "folder": "was a file\n", "large": "", "link": "was a file\n", "mode": "", "same": "1", "text": "a\nb\n"})
	d := gate.Decision{Project: dir}
	for _, name := range []string{"binary", "folder", "large", "link", "mode", "same", "text"} {
		d.Findings = append(d.Findings, gate.Finding{Effect: "edit", Zone: "project", Target: filepath.Join(dir, name)})
	}
	snapshot.Before(t.Context(), config.Snapshot{}, gate.Call{Session: "s1"}, d)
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
	if _, err := r.Discard(t.Context(), r.Changes); err != nil || len(latest(t).Changes) > 0 {
		t.Errorf("after discarding: %v, %+v", err, latest(t).Changes)
	}
}

func latest(t *testing.T) *Review {
	t.Helper()
	store := snapshot.Open(config.Snapshot{})
	runs, err := store.Runs()
	if err != nil {
		t.Fatal(err)
	}
	r, err := Open(store, runs[0])
	if err != nil {
		t.Fatal(err)
	}
	return r
}
