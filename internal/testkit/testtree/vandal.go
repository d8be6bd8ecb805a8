package testtree

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"agentgate/internal/sys/state"
)

// A Vandal mangles, deletes, renames, links, stages, commits and changes modes in a test's work tree, at random.
// A step that the system or git refuses is skipped.
type Vandal struct {
	*rand.Rand
	dir string
}

// NewVandal returns a Vandal that does the same to the same tree for the same seed.
func NewVandal(dir string, seed uint64) Vandal { return Vandal{rand.New(rand.NewPCG(seed, 0)), dir} }

func pick[T any](v Vandal, among ...T) T { return among[v.IntN(len(among))] }

// existing returns a path that is there, and fresh one that may not be. Neither leads through a link.
func (v Vandal) existing() string {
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

func (v Vandal) fresh() string {
	dir := v.existing()
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, pick(v, "a", "b", "src", "data", ".env", "two words", "é", "-n", "x.sh", "app.db"))
}

func (v Vandal) git(args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir = v.dir
	_ = cmd.Run()
}

func (v Vandal) step() {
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

// Steps makes n changes.
func (v Vandal) Steps(n int) {
	for range n {
		v.step()
	}
}
