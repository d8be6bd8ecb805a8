//go:build unix

package state_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func TestFilesArePrivateAndWhole(t *testing.T) {
	testhome.Empty(t)
	path := state.KeyPath("key")
	if err := errors.Join(state.CreateFile(path, []byte("1")), state.WriteFile(path, []byte("22"))); err != nil {
		t.Fatal(err)
	}
	if err := state.CreateFile(path, []byte("3")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second CreateFile: %v", err)
	}
	if data, err := state.ReadFile(path, 2); string(data) != "22" || err != nil {
		t.Errorf("read %q, %v", data, err)
	}
	if _, err := state.ReadFile(path, 1); !errors.Is(err, state.ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	for _, p := range []string{path, filepath.Dir(path), state.Path()} {
		if info, err := os.Stat(p); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", p, info, err)
		}
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestPipesAndLinksAreRefused(t *testing.T) {
	home := testhome.Empty(t)
	if err := errors.Join(syscall.Mkfifo(home+"/pipe", 0o600), os.Symlink(home, home+"/link")); err != nil {
		t.Fatal(err)
	}
	if _, err := state.ReadFile(home+"/pipe", 1); err == nil {
		t.Error("read a pipe")
	}
	if state.WriteFile(home+"/link/file", nil) == nil {
		t.Error("wrote through a link")
	}
}

func TestLockLastsUntilClose(t *testing.T) {
	path := testhome.Empty(t) + "/lock"
	first, _ := os.Create(path)
	second, _ := os.Create(path)
	defer second.Close()
	expect := func(file *os.File, want bool) {
		t.Helper()
		if got, err := state.Lock(file, false); got != want || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
	}
	expect(first, true)
	expect(second, false)
	first.Close()
	expect(second, true)
}
