//go:build unix

package rewind

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testtree"
)

// A vandal changes a work tree at random. A step that the system or git refuses is skipped.
type vandal struct {
	*rand.Rand
	dir string
}

func pick[T any](v vandal, among ...T) T { return among[v.IntN(len(among))] }

// existing returns a path that is there, and fresh one that may not be. Neither leads through a link.
func (v vandal) existing() string {
	paths := []string{filepath.Join(v.dir, "a")}
	_ = filepath.WalkDir(v.dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".git" {
			return fs.SkipDir
		} else if path != v.dir {
			paths = append(paths, path)
		}
		return nil
	})
	return pick(v, paths...)
}

func (v vandal) fresh() string {
	dir := v.existing()
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, pick(v, "a", "b", "src", "data", ".env", "two words", "é", "-n", "x.sh", "app.db"))
}

func (v vandal) git(args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir = v.dir
	_ = cmd.Run()
}

func (v vandal) step() {
	path, fresh := v.existing(), v.fresh()
	info, err := os.Lstat(path)
	if err != nil {
		return
	}
	text := []byte(strings.Repeat(pick(v, "a\n", "b\n", "\x00\xff", "line\r\n"), pick(v, 0, 1, 1, 256)))
	switch v.IntN(15) {
	case 0, 1:
		if info.Mode().IsRegular() {
			_ = os.WriteFile(path, text, 0)
			_ = os.Chtimes(path, info.ModTime(), info.ModTime())
		}
	case 2, 3:
		if file, err := os.OpenFile(fresh, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
			_, _ = file.Write(text)
			_ = file.Close()
		}
	case 4:
		_ = state.RemoveAll(path)
	case 5:
		_ = os.Rename(path, fresh)
	case 6:
		if info.IsDir() {
			_ = os.Chmod(path, pick[fs.FileMode](v, 0o700, 0o755, 0o775, 0o555))
		} else if info.Mode().IsRegular() {
			_ = os.Chmod(path, pick[fs.FileMode](v, 0o600, 0o644, 0o755, 0o444))
		}
	case 7:
		_ = os.Symlink(pick(v, "a", "src", "nowhere"), fresh)
	case 8:
		_ = os.Link(path, fresh)
	case 9:
		_ = os.Mkdir(fresh, 0o755)
	case 10, 11:
		v.git("add", pick(v, "-A", "-f", "-N"), "--", pick(v, path, "."))
	case 12:
		v.git("commit", pick(v, "-a", "--amend", "-q"), "-m", "work")
	case 13:
		v.git("rm", "-rf", "--cached", "--", path)
	case 14:
		v.git(pick(v, []string{"switch", "-c", fmt.Sprint("branch", v.IntN(3))}, []string{"switch", "main"}, []string{"switch", "--detach"}, []string{"reset", "--hard"})...)
	}
}

func (v vandal) steps(n int) {
	for range n {
		v.step()
	}
}

func FuzzARewindReturnsWhateverWasDone(f *testing.F) {
	for seed := range uint64(16) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		b := newBench(t, "")
		t.Cleanup(func() { _ = state.RemoveAll(b.dir) }) // it may hold read-only folders
		v := vandal{rand.New(rand.NewPCG(seed, 0)), b.dir}
		v.steps(25) // the person's unsaved work
		before := b.state()
		b.run("s", "true")
		v.steps(20)
		if b.prompt("s"); seed%2 == 0 {
			v.steps(20)
			b.finish("s")
		}
		after := b.state()
		undoID, left := b.rewind("s", 1, false)
		b.want(left, "")
		if testtree.Same(t, b.state(), before); undoID != "" {
			b.undo(undoID)
		}
		testtree.Same(t, b.state(), after)
	})
}
