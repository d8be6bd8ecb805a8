package snapshot

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
	"agentgate/internal/undo/store"
)

// deletion is the judge's decision on deleting paths that git does not have.
func deletion(project string, names ...string) gate.Decision {
	d := gate.Decision{Project: project}
	for _, name := range names {
		path := filepath.Join(project, name)
		d.Findings = append(d.Findings, gate.Finding{Effect: "delete", Level: "risky", Zone: "project", Target: path, Files: []string{path}})
	}
	return d
}

func before(cfg config.Snapshot, d gate.Decision) string {
	return Open(cfg).Before(context.Background(), gate.Call{Session: "s1", Actions: []gate.Action{{Kind: gate.RunCommand, Command: "rm"}}}, d).Words()
}

func saved() *store.Store { return store.Open(config.Snapshot{}) }

func calls() []store.Record {
	records, _ := saved().Records(store.Calls)
	return records
}

func latest() store.Record { return calls()[len(calls())-1] }

func restore(t *testing.T, record store.Record) {
	t.Helper()
	if _, err := saved().Restore(t.Context(), store.Restoration{Record: record, As: "gate undo"}); err != nil {
		t.Fatal(err)
	}
}

func project(t testing.TB, files map[string]string) string {
	dir := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, dir, files)
	return dir
}

func TestSaysWhetherACallCanBeUndone(t *testing.T) {
	dir := project(t, map[string]string{"small": "12345", "big": strings.Repeat("x", 600<<10)})
	withPush := deletion(dir, "small")
	withPush.Findings = append(withPush.Findings, gate.Finding{Effect: "git", Level: "risky"})
	for _, c := range []struct {
		cfg        config.Snapshot
		d          gate.Decision
		start, end string
	}{
		{config.Snapshot{}, deletion(dir, "small"), "Can be undone: gate undo ", "restores 1 file (5 bytes)."},
		{config.Snapshot{}, withPush, "Can be undone only in part", "nothing else that the call does."},
		{config.Snapshot{Off: true}, deletion(dir, "small"), "Cannot be undone", "snapshots are off."},
		{config.Snapshot{MaxMB: 1}, deletion(dir, "big"), "Cannot be undone: the work is over the 512.0 kB", "snapshot.max_mb)."},
	} {
		if got := before(c.cfg, c.d); !strings.HasPrefix(got, c.start) || !strings.HasSuffix(got, c.end) {
			t.Errorf("got %q, want %q…%q", got, c.start, c.end)
		}
	}
	if latest().Failure == "" {
		t.Error("an older call passes for the latest, which was not saved")
	}
}

func TestRefsComeBackAfterGC(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "app")
	testhome.Git(t, dir, "stash push -u -m second", "branch twin spike")
	var refs []gate.Ref
	for _, name := range []string{"refs/heads/spike", "refs/heads/twin", "stash@{0}", "stash@{1}"} {
		refs = append(refs, gate.Ref{Repo: dir, Name: name, Commit: testhome.Git(t, dir, "rev-parse "+name)})
	}
	stashes, untouched := testhome.Git(t, dir, "stash list"), testtree.Read(t, dir+"/.git")
	before(config.Snapshot{}, gate.Decision{Project: dir, Findings: []gate.Finding{{Effect: "git", Refs: refs}}})
	testtree.Same(t, testtree.Read(t, dir+"/.git"), untouched)

	testhome.Git(t, dir, "branch -D spike", "branch -f twin main", "stash clear", "reflog expire --expire=now --all", "gc --prune=now")
	if objects := testhome.Git(t, dir, "cat-file --batch-all-objects --batch-check"); strings.Contains(objects, refs[0].Commit) {
		t.Fatal("gc kept the commit")
	}
	record := latest()
	restore(t, record)
	for query, want := range map[string]string{
		"stash list": stashes, "show spike:spike.txt": "on one branch alone", "show stash@{0}^3:notes/draft.md": "a draft",
		"rev-parse twin": testhome.Git(t, dir, "rev-parse main"), "rev-parse twin-" + refs[0].Commit[:8]: refs[0].Commit, "fsck": "",
	} {
		if got := testhome.Git(t, dir, query); got != want {
			t.Errorf("git %s = %q, want %q", query, got, want)
		}
	}
	if plan, err := saved().Plan(record); err != nil || !plan.Empty() {
		t.Error("a second undo would restore the refs again")
	}
}

// A program under gate run can write to the store, which the hook outside then uses.
func TestLinksInTheStoreLeadNowhere(t *testing.T) {
	for name, target := range map[string]string{"writers": "b/c", "lists": "b", "checkpoints": "", "checkpoints/x": "b", "lock": "b/c", "objects": "b", "calls": "b", "runs": "", "runs/x": "b"} {
		t.Run(name, func(t *testing.T) {
			dir := project(t, map[string]string{"a": "1", "b/c": "2", "b/d.json": "3"})
			link, want := state.Path("snapshots", name), testtree.Read(t, dir)
			testtree.Must(t, os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(filepath.Join(dir, target), link))
			before(config.Snapshot{}, deletion(dir, "a"))
			testtree.Same(t, testtree.Read(t, dir), want)
		})
	}
}

func TestHarmlessCallsLeaveNoTrace(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	denied := deletion(dir, "a")
	denied.Verdict = gate.Deny
	editing := gate.Decision{Project: dir, Findings: []gate.Finding{{Effect: "edit", Zone: "project", Target: dir + "/a"}, {Effect: "write", Zone: "temp", Target: "/dev/null"}}}
	for _, d := range []gate.Decision{denied, editing} {
		if undo := before(config.Snapshot{}, d); undo != "" || store.Exists(state.Path()) {
			t.Errorf("Before(%+v) = %q; state written: %t", d, undo, store.Exists(state.Path()))
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { Open(config.Snapshot{}).Before(context.Background(), gate.Call{}, editing) }); allocations > 0 {
		t.Errorf("a harmless call allocates %v times", allocations)
	}
}

func TestGivesUpWithinTheDeadline(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	before(config.Snapshot{}, deletion(dir, "a"))
	stuck, err := os.Open(saved().Path("writers")) // as a process that hangs while it prunes would have it
	testtree.Must(t, err)
	defer stuck.Close()
	if held, err := state.Lock(stuck, false); !held {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got := Open(config.Snapshot{}).Before(ctx, gate.Call{}, deletion(dir, "a"))
		if got.Outcome != Failed || !strings.HasPrefix(got.Cause, "saving the work took over") || ctx.Err() != nil {
			t.Errorf("got %+v, with the deadline %v", got, ctx.Err())
		}
		<-ctx.Done() // by when the abandoned attempt has ended
	})
}

func TestASlowSaverHoldsUpNoOther(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	testtree.Must(t, saved().Write(t.Context(), func(*store.Writer) error {
		if got := before(config.Snapshot{}, deletion(dir, "a")); !strings.HasPrefix(got, "Can be undone:") {
			t.Errorf("beside another saver: %s", got)
		}
		return nil
	}))
}

func TestManySmallFilesCountForTheirBlocks(t *testing.T) {
	files := map[string]string{}
	for i := range 200 {
		files[fmt.Sprint("many/", i)] = fmt.Sprint(i)
	}
	got := before(config.Snapshot{MaxMB: 1}, deletion(project(t, files), "many"))
	if objects := saved().Names("objects"); !strings.HasPrefix(got, "Cannot be undone: the work is over") || len(objects) > 0 {
		t.Errorf("%q, with %d objects written", got, len(objects))
	}
}

func TestStoreIsPrivateSealedAndDeduplicated(t *testing.T) {
	dir := project(t, map[string]string{"a/1": "hunter2", "a/2": "hunter2", "a/node_modules/x": "installed", "payroll": "hunter2"})
	var savers sync.WaitGroup
	for range 8 {
		savers.Go(func() { before(config.Snapshot{}, deletion(dir, "a", "payroll")) })
	}
	savers.Wait()
	if objects := saved().Names("objects"); len(objects) != 1 || len(calls()) != 8 {
		t.Errorf("%d objects and %d records, want 1 and 8", len(objects), len(calls()))
	}
	for path, description := range testtree.Read(t, state.Path()) {
		if description[4:10] != "------" || strings.Contains(description, "hunter2") || strings.Contains(description, "payroll") {
			t.Errorf("%s is %.80q", path, description)
		}
	}
}

func TestSavingAgainKeepsTheIDAndDroppingForgetsIt(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	saver := Open(config.Snapshot{})
	first := saver.Before(t.Context(), gate.Call{}, deletion(dir, "a"))
	testhome.Write(t, dir, map[string]string{"a": "edited while the question waited"})
	want := testtree.Read(t, dir)
	second := saver.Again(t.Context(), first, gate.Call{}, deletion(dir, "a"))
	if second.ID != first.ID || len(calls()) != 1 {
		t.Fatalf("ids %s and %s, %d records", first.ID, second.ID, len(calls()))
	}
	testtree.Must(t, os.Remove(dir+"/a"))
	restore(t, latest())
	testtree.Same(t, testtree.Read(t, dir), want)
	if saver.Drop(second); len(calls()) != 1 || latest().ID == first.ID {
		t.Errorf("after the drop: %+v", calls())
	}
}

func TestAKeptSnapshotOutlastsPruningUntilItIsSeen(t *testing.T) {
	dir, cfg := project(t, nil), config.Snapshot{MaxMB: 1}
	saver, fills := Open(cfg), 0
	save := func() Result {
		fills++
		testhome.Write(t, dir, map[string]string{"dump": strings.Repeat(fmt.Sprintf("%3d", fills), 100<<10)})
		d := deletion(dir, "dump")
		d.Verdict = gate.Ask
		return saver.Before(t.Context(), gate.Call{}, d)
	}
	isWhole := func(r Result) bool {
		for range 5 {
			save()
		}
		record, err := saved().Read(store.CallName(r.ID))
		return err == nil && record.Failure == "" && saved().Copy(io.Discard, record.Entries[0]) == nil
	}
	first := save()
	testtree.Must(t, saver.Keep(t.Context(), first))
	if err := saver.Keep(t.Context(), save()); err == nil || !strings.Contains(err.Error(), "snapshot.max_mb") {
		t.Errorf("a promise past the store's room: %v", err)
	}
	if !isWhole(first) {
		t.Error("it was pruned before it was seen")
	}
	if testtree.Must(t, saver.Seen(t.Context(), saver.Kept())); isWhole(first) {
		t.Error("it is still kept")
	}
}
