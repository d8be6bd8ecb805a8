// Package testtree compares folders in tests, without any of the code that saves and restores them.
package testtree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// A Tree gives the mode and the content, or a link's target, of each path.
type Tree map[string]string

// Read describes all that is below dir, apart from its own .git.
func Read(t testing.TB, dir string) Tree {
	t.Helper()
	found := Tree{}
	Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path == filepath.Join(dir, ".git") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		target, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		found[path] = info.Mode().String() + " " + string(content) + target
		return err
	}))
	return found
}

// Same fails the test for each path that differs.
func Same(t testing.TB, got, want Tree) {
	t.Helper()
	for path := range got {
		if _, ok := want[path]; !ok {
			t.Errorf("%q should not exist", path)
		}
	}
	for path := range want {
		if got[path] != want[path] {
			t.Errorf("%q = %.60q, want %.60q", path, got[path], want[path])
		}
	}
}

// Must ends the test at any error.
func Must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}
