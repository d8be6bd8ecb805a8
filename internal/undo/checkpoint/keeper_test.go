package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
	"agentgate/internal/undo/store"
)

func opaque(project string) gate.Decision {
	return gate.Decision{Project: project, Findings: []gate.Finding{{Effect: "run"}}}
}

func moments(k Keeper) string {
	var all []string
	for _, run := range Runs(store.Open(k.Settings)) {
		for _, record := range run.Checkpoints {
			all = append(all, strings.TrimSpace(string(record.Checkpoint.Moment)+" "+Flaw(record)))
		}
	}
	return strings.Join(all, ", ")
}

func TestWhenCheckpointsAreTaken(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "app")
	var later []string
	k, call := Keeper{Later: func(id string) { later = append(later, id) }}, gate.Call{Session: "s", Dir: dir}
	k.BeforeCall(t.Context(), call, gate.Decision{Project: dir, Findings: []gate.Finding{{Effect: "read", OnlyReads: true}}})
	k.BeforeCall(t.Context(), call, gate.Decision{Project: dir, Verdict: gate.Deny, Findings: opaque(dir).Findings})
	k.AtFinish(t.Context(), call)
	Keeper{Settings: config.Snapshot{Off: true}}.AtPrompt(t.Context(), call)
	if store.Exists(state.Path()) {
		t.Fatal("something was written before any change")
	}
	var parallel sync.WaitGroup
	for range 4 {
		parallel.Go(func() { k.BeforeCall(t.Context(), call, opaque(dir)) })
	}
	parallel.Wait()

	s := store.Open(k.Settings)
	id := Runs(s)[0].ID
	testtree.Must(t, os.Chtimes(s.Path(folderOf(id), clockFile), time.Time{}, time.Now().Add(-interval)))
	for range 3 {
		k.BeforeCall(t.Context(), call, opaque(dir))
	}
	if !slices.Equal(later, []string{id}) {
		t.Errorf("asked for %q in the background, want one", later)
	}
	testhome.Write(t, dir, map[string]string{"new": "1"})
	testtree.Must(t, k.Meanwhile(t.Context(), id), k.Meanwhile(t.Context(), id)) // the second finds nothing new
	k.AtFinish(t.Context(), call)
	testhome.Write(t, dir, map[string]string{"new": "2"})
	testtree.Must(t, k.Meanwhile(t.Context(), id)) // the turn has ended
	k.BeforeCall(t.Context(), call, opaque(dir))   // resumed without a prompt
	k.AtPrompt(t.Context(), call)
	k.BeforeCall(t.Context(), call, opaque(dir))
	if got, want := moments(k), "call, timer, finish, call, prompt"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if session, ok := SessionOf(k.Settings, id[:8]); !ok || session != "s" {
		t.Errorf("SessionOf = %q, %t", session, ok)
	}
}

func TestAWorktreeThatTheAgentEntersHasItsOwn(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "clean")
	testhome.Git(t, dir, "worktree add trees/spike")
	call := gate.Call{Session: "s", Dir: filepath.Join(dir, "trees", "spike", "src")}
	Keeper{}.BeforeCall(t.Context(), call, opaque(dir))
	Keeper{}.AtFinish(t.Context(), gate.Call{Session: "s"})
	if got := moments(Keeper{}); got != "call, finish, call, finish" {
		t.Errorf("got %s", got)
	}
}

func TestTheHomeFolderIsNotCopied(t *testing.T) {
	home := testhome.New(t)
	Keeper{}.BeforeCall(t.Context(), gate.Call{Session: "s", Dir: home}, opaque(home))
	if got := moments(Keeper{}); !strings.Contains(got, "not taken: the agent works in your home folder") || len(store.Open(config.Snapshot{}).Names("objects")) > 0 {
		t.Errorf("got %s", got)
	}
}

func TestTheFirstCheckpointGoesLast(t *testing.T) {
	dir := filepath.Join(testhome.New(t), "clean")
	k, call := Keeper{Settings: config.Snapshot{MaxMB: 1}}, gate.Call{Session: "s", Dir: dir}
	for i := range 8 {
		testhome.Write(t, dir, map[string]string{"dump": strings.Repeat(fmt.Sprint(i), 300_000)})
		k.AtPrompt(t.Context(), call)
	}
	if got := moments(k); !strings.HasPrefix(got, "prompt, prompt pruned") || !strings.HasSuffix(got, ", prompt") {
		t.Errorf("got %s", got)
	}
	s := store.Open(k.Settings)
	first, err := Open(s, Runs(s)[0].Checkpoints[0], nil)
	var dump strings.Builder
	if testtree.Must(t, err, s.Copy(&dump, first.At(filepath.Join(dir, "dump")))); dump.String() != strings.Repeat("0", 300_000) {
		t.Error("the first checkpoint has another content")
	}
}

func TestALaterCheckpointStoresOnlyWhatChanged(t *testing.T) {
	dir := testhome.Large(t, testhome.Empty(t), 100)
	files := map[string]string{}
	for i := range 1500 {
		files[fmt.Sprint("unsaved/", i)] = fmt.Sprint(i)
	}
	testhome.Write(t, dir, files)
	s := store.Open(config.Snapshot{})
	stored := func() int {
		taking := newTaking(s, "0123456789ab", dir, gate.Call{}, store.AtPrompt)
		testtree.Must(t, taking.take(t.Context()))
		return len(s.Names("objects")) + len(s.Names("lists"))
	}
	first := stored()
	testhome.Write(t, dir, map[string]string{"unsaved/700": "changed"})
	if added := stored() - first; added != 2 {
		t.Errorf("one changed file added %d files to the store, want its content and one list", added)
	}
}

func TestMemoryDoesNotGrowWithAFilesSize(t *testing.T) {
	dir := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, dir, map[string]string{"large": ""})
	testtree.Must(t, os.Truncate(filepath.Join(dir, "large"), 48<<20))
	s := store.Open(config.Snapshot{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testtree.Must(t, newTaking(s, "0123456789ab", dir, gate.Call{}, store.AtPrompt).take(t.Context()))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3<<20 || Runs(s)[0].Latest().Checkpoint.Files != 1 {
		t.Errorf("saving 48 MB allocated %d bytes; %s", allocated, moments(Keeper{}))
	}
}
