package run

import (
	"os"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"agentgate/internal/testkit/testhome"
)

func TestRunsAreKeptApartThenForgotten(t *testing.T) {
	dir, run := testhome.Empty(t)+"/runs", Memory{"/app", "/app/a\nb", Terminals{
		main: []string{Reported, "/a=b"}, others: []string{Unknown}, latest: NewCommand("7", "cd /tmp"), to: []string{"/tmp"}, expected: true,
	}}
	save := func(id string) {
		if err := Save(dir, id, Memory{}, run); err != nil {
			t.Fatal(err)
		}
	}
	for _, id := range []string{"../old", "new", "damaged"} {
		save(id)
	}
	_ = os.WriteFile(file(dir, "damaged"), []byte(version+"\x00/app"), 0o600)
	_ = os.Chtimes(file(dir, "../old"), time.Time{}, time.Now().Add(-2*maxAge))
	for i := range 100 { // some of them tidy up
		save(strconv.Itoa(i))
	}
	for id, want := range map[string]Memory{"new": run, "../old": {}, "damaged": {}, "other": {}} {
		if got := Load(dir, id); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", id, got)
		}
	}
}

func TestTheFirstFormatIsRead(t *testing.T) {
	dir := testhome.Empty(t)
	for stored, want := range map[string]string{dir + "\x00/before": dir, dir + "/missing\x00/before": "/before", "\x00/before": Reported} {
		if err := os.WriteFile(file(dir, "run"), []byte("gate-run 1\x00/app\x00/app/src\x00"+stored), 0o600); err != nil {
			t.Fatal(err)
		}
		m := Load(dir, "run")
		if got := m.Terminals.Start(Command{}, false); m.Project != "/app" || m.Reported != "/app/src" || !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %+v", stored, m)
		}
	}
}

func TestTooManyFoldersCountAsUnknown(t *testing.T) {
	var terminals Terminals
	for i := range 3 * maxFolders {
		c := NewCommand(strconv.Itoa(i), "cd")
		terminals.Start(c, false)
		terminals.Sent(c, []string{"/" + strconv.Itoa(i)})
	}
	if got := terminals.Start(Command{}, false); len(got) > maxFolders || !slices.Contains(got, Unknown) {
		t.Errorf("got %q", got)
	}
}

func TestCallsJudgedAtOnceKeepEachOthersFolders(t *testing.T) {
	dir, folders := t.TempDir(), []string{"/a", "/b", "/c", "/d"}
	var hooks sync.WaitGroup
	for _, folder := range folders {
		hooks.Go(func() {
			var m Memory // as each of them loaded it
			m.Terminals.Sent(NewCommand(folder, "cd"), []string{folder})
			m.Terminals.Expect()
			if err := Save(dir, "run", Memory{}, m); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	m := Load(dir, "run")
	if got := m.Terminals.Start(Command{}, false); !slices.Equal(got, union(folders, []string{Reported})) {
		t.Errorf("got %q", got)
	}
}
