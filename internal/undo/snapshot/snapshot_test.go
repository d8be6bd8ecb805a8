package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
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
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// tree describes all that is below dir but .git, without using the package.
func tree(dir string) map[string]string {
	found := map[string]string{}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		check(err)
		if entry.Name() == ".git" && path != dir {
			return fs.SkipDir
		}
		var content string
		if entry.Type().IsRegular() {
			content = string(must(os.ReadFile(path)))
		} else if !entry.IsDir() {
			content = must(os.Readlink(path))
		}
		found[path] = must(entry.Info()).Mode().String() + " " + content
		return nil
	}))
	return found
}

func sameTree(t *testing.T, got, want map[string]string) {
	t.Helper()
	for path := range got {
		if _, ok := want[path]; !ok {
			t.Errorf("%q should not exist", path)
		}
	}
	for path := range want {
		if got[path] != want[path] {
			t.Errorf("%q = %.40q, want %.40q", path, got[path], want[path])
		}
	}
}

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
	return Before(context.Background(), cfg, gate.Call{Session: "s1", Actions: []gate.Action{{Kind: gate.RunCommand, Command: "rm"}}}, d)
}

func store() *Store { return Open(config.Snapshot{}) }

func latest() Record { return must(store().Calls())[0] }

func restore(record Record) error {
	_, err := store().Restore(context.Background(), record, "gate undo")
	return err
}

func project(t testing.TB, files map[string]string) string {
	dir := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, dir, files)
	return dir
}

func TestHarmlessCallsLeaveNoTrace(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	denied := deletion(dir, "a")
	denied.Verdict = gate.Deny
	reading := gate.Decision{Project: dir, Findings: []gate.Finding{{Effect: "read", Zone: "project", Target: dir + "/a"}, {Effect: "write", Zone: "temp", Target: "/dev/null"}}}
	for _, d := range []gate.Decision{denied, reading} {
		if undo := before(config.Snapshot{}, d); undo != "" || exists(state.Path()) {
			t.Errorf("Before(%+v) = %q; state written: %t", d, undo, exists(state.Path()))
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { Before(context.Background(), config.Snapshot{}, gate.Call{}, reading) }); allocations > 0 {
		t.Errorf("a harmless call allocates %v times", allocations)
	}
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

func TestGivesUpWithinTheDeadline(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	d := deletion(dir, "a")
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		check(store().locked(t.Context(), func() error { // as a stuck process would
			if got := Before(ctx, config.Snapshot{}, gate.Call{}, d); !strings.HasPrefix(got, "Cannot be undone: saving the work took over") || ctx.Err() != nil {
				t.Errorf("got %q, with the deadline %v", got, ctx.Err())
			}
			return nil
		}))
		<-ctx.Done() // by when the abandoned attempt has ended
	})
}

func TestStoreIsPrivateAndDeduplicated(t *testing.T) {
	dir := project(t, map[string]string{"a/1": "same", "a/2": "same", "a/node_modules/x": "installed", "b": "same"})
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { before(config.Snapshot{}, deletion(dir, "a", "b")) })
	}
	calls.Wait()
	if objects, records := len(store().objectSizes()), len(must(store().Calls())); objects != 1 || records != 8 {
		t.Errorf("%d objects and %d records, want 1 and 8", objects, records)
	}
	for path, description := range tree(state.Path()) {
		if description[4:10] != "------" {
			t.Errorf("%s is %s", path, description[:10])
		}
	}
}

func TestStoreIsBounded(t *testing.T) {
	dir := project(t, nil)
	for i := range 30 {
		name := fmt.Sprint("file", i)
		testhome.Write(t, dir, map[string]string{name: strings.Repeat(name, 20<<10)})
		before(config.Snapshot{MaxMB: 1}, deletion(dir, name))
		size := 0
		for _, description := range tree(state.Path()) {
			size += len(description)
		}
		if size > 1<<20 {
			t.Fatalf("after %d calls the store has %d bytes", i+1, size)
		}
		check(os.Remove(filepath.Join(dir, name)))
	}
	s := store()
	for _, record := range must(s.Calls()) {
		check(restore(record)) // what is still listed is whole
	}
	s.maxAge = 0
	var used int64
	check(s.locked(t.Context(), func() error { used = s.prune(); return nil }))
	if used != 0 || len(s.objectSizes()) != 0 || len(must(s.Calls())) != 0 || len(must(s.Runs())) != 0 {
		t.Errorf("%d bytes outlive their age", used)
	}
}

func TestFailedRestoreChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(dir string, record *Record){
		"missing or damaged": func(_ string, record *Record) {
			check(os.WriteFile(store().objectPath(record.Entries[len(record.Entries)-1].Object), []byte("rot"), 0o600))
		},
		"is now a link": func(dir string, record *Record) {
			record.Entries = record.Entries[2:]
			check(os.RemoveAll(dir + "/z"))
			check(os.Symlink(filepath.Dir(dir), dir+"/z"))
		},
		"unpack-objects": func(dir string, record *Record) { // fails after the files are in place
			record.Refs = []Ref{{Repo: dir, Name: "refs/heads/x", Commit: strings.Repeat("1", 40), Pack: record.Entries[0].Object}}
		},
	} {
		dir := project(t, map[string]string{"a": "1", "z/b": "2"})
		before(config.Snapshot{}, deletion(dir, "a", "z/b"))
		testhome.Write(t, dir, map[string]string{"a": "newer", "z/b": "newer"})
		record := latest()
		spoil(dir, &record)
		want := tree(dir)
		if err := restore(record); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("error = %v, want %q", err, name)
		}
		sameTree(t, tree(dir), want)
	}
}

func TestRefsComeBackAfterGC(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "app")
	testhome.Git(t, dir, "stash push -u -m second", "branch twin spike")
	var refs []gate.Ref
	for _, name := range []string{"refs/heads/spike", "refs/heads/twin", "stash@{0}", "stash@{1}"} {
		refs = append(refs, gate.Ref{Repo: dir, Name: name, Commit: testhome.Git(t, dir, "rev-parse "+name)})
	}
	stashes, untouched := testhome.Git(t, dir, "stash list"), tree(dir+"/.git")
	before(config.Snapshot{}, gate.Decision{Project: dir, Findings: []gate.Finding{{Effect: "git", Refs: refs}}})
	sameTree(t, tree(dir+"/.git"), untouched)

	testhome.Git(t, dir, "branch -D spike", "branch -f twin main", "stash clear", "reflog expire --expire=now --all", "gc --prune=now")
	if objects := testhome.Git(t, dir, "cat-file --batch-all-objects --batch-check"); strings.Contains(objects, refs[0].Commit) {
		t.Fatal("gc kept the commit")
	}
	record := latest()
	check(restore(record))
	for query, want := range map[string]string{
		"stash list": stashes, "show spike:spike.txt": "on one branch alone", "show stash@{0}^3:notes/draft.md": "a draft",
		"rev-parse twin": testhome.Git(t, dir, "rev-parse main"), "rev-parse twin-" + refs[0].Commit[:8]: refs[0].Commit, "fsck": "",
	} {
		if got := testhome.Git(t, dir, query); got != want {
			t.Errorf("git %s = %q, want %q", query, got, want)
		}
	}
	if !must(record.Plan()).Empty() {
		t.Error("a second undo would restore the refs again")
	}
}

func TestUnreadableRecordIsRefusedAndKeepsItsContent(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	before(config.Snapshot{}, deletion(dir, "a"))
	s := store()
	objects := s.objectSizes()
	check(os.RemoveAll(filepath.Join(s.dir, "runs")))
	check(os.WriteFile(s.callPath(latest().ID), []byte(`{"version":2,"entries":7}`), 0o600))
	if s.prune(); !strings.Contains(latest().Failure, "a newer Gate") || !maps.Equal(objects, s.objectSizes()) {
		t.Errorf("failure = %q, objects = %v", latest().Failure, s.objectSizes())
	}
}

func FuzzParseRecord(f *testing.F) {
	f.Add(`{"version":1,"entries":[{"path":"/a/\\xff","kind":"link","target":"b"}]}`)
	f.Add(`{"version":1,"entries":[{"path":"/a/../b","kind":"absent"}]}`)
	f.Add(`{"version":1,"entries":[{"path":"/a","kind":"file","object":"../../keys/ledger"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if unescape(escape(text)) != text {
			t.Errorf("%q does not survive escaping", text)
		}
		record, err := parseRecord([]byte(text))
		for _, entry := range record.Entries {
			if err == nil && (strings.Contains(entry.Path+"/", "/../") || entry.Kind == File && !filepath.IsLocal(entry.Object)) {
				t.Errorf("accepted %+v", entry)
			}
		}
	})
}

// A program under gate run can write to the store, which the hook outside then uses.
func TestLinksInTheStoreLeadNowhere(t *testing.T) {
	for name, target := range map[string]string{"objects/new": "b/c", "lock": "b/c", "objects": "b", "calls": "b", "runs": "", "runs/x": "b"} {
		t.Run(name, func(t *testing.T) {
			dir := project(t, map[string]string{"a": "1", "b/c": "2", "b/d.json": "3"})
			link, want := state.Path("snapshots", name), tree(dir)
			check(os.MkdirAll(filepath.Dir(link), 0o700))
			check(os.Symlink(filepath.Join(dir, target), link))
			before(config.Snapshot{}, deletion(dir, "a"))
			sameTree(t, tree(dir), want)
		})
	}
}
