//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/testkit/testhome"
)

// A scratchProject is a folder in a test's own home, where commands really run.
type scratchProject struct {
	*testing.T
	dir string
}

func (p scratchProject) check(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p scratchProject) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = p.dir
	return cmd
}

func (p scratchProject) run(stdin string, args ...string) string {
	p.Helper()
	cmd := p.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (p scratchProject) payload(tool string, input map[string]string) string {
	data, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": p.dir, "tool_name": tool, "tool_input": input})
	p.check(err)
	return string(data)
}

// shell runs a command as a host does once the person has said yes.
func (p scratchProject) shell(command string) {
	p.Helper()
	p.run(p.payload("Bash", map[string]string{"command": command}), "gate", "hook")
	p.run("", "sh", "-c", command)
}

// work describes the project's files, branches and stashes, less what can be rebuilt.
func (p scratchProject) work() map[string]string {
	work := map[string]string{"refs": testhome.Git(p, p.dir, "for-each-ref"), "stashes": testhome.Git(p, p.dir, "stash list --patch")}
	p.check(filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		p.check(err)
		name := strings.TrimPrefix(path, p.dir)
		if slices.Contains([]string{".git", "node_modules", ".venv", "__pycache__", "dist", "coverage"}, entry.Name()) {
			return fs.SkipDir
		}
		info, err := entry.Info()
		p.check(err)
		target, _ := os.Readlink(path)
		if work[name] = info.Mode().String() + " " + target; info.Mode().IsRegular() {
			content, err := os.ReadFile(path)
			work[name] += string(content)
			return err
		}
		return nil
	}))
	return work
}

func (p scratchProject) wantWork(want map[string]string, after string) {
	p.Helper()
	got, names := p.work(), maps.Clone(want)
	maps.Copy(names, got)
	for name := range names {
		if got[name] != want[name] {
			p.Errorf("after %s, %q = %.50q, want %.50q", after, name, got[name], want[name])
		}
	}
}

func TestUndoReturnsWhatWasDestroyed(t *testing.T) {
	const prune = " && git reflog expire --expire-unreachable=now --all && git gc --quiet --prune=now"
	for _, command := range []string{
		"rm -rf notes data", "rm -rf src", "rm -rf ./*", "rm -rf ../other", "git reset --hard", "git clean -fdx", "git checkout .",
		"git stash drop" + prune, "git stash clear", "git branch -D spike" + prune, "echo gone > notes/draft.md", "echo gone > config-link",
		"mv notes/ideas.md notes/draft.md",
		"mv notes/ideas.md data/dev.sqlite && touch notes/ideas.md && echo some ideas > notes/ideas.md", "Write",
	} {
		t.Run(command, func(t *testing.T) {
			p := scratchProject{t, filepath.Join(testhome.New(t), "app")}
			other := filepath.Join(p.dir, "../other/main.py")
			p.check(os.Remove(p.dir + "/docs/guide.md")) // an uncommitted deletion is work too
			testhome.Write(t, p.dir, map[string]string{"docs/new.md": "new\n"})
			before := p.work()
			if command == "Write" {
				p.run(p.payload("Write", map[string]string{"file_path": p.dir + "/src/app.js", "content": "gone"}), "gate", "hook")
				testhome.Write(t, p.dir, map[string]string{"src/app.js": "gone"})
			} else {
				p.shell(command)
			}
			if log := p.run("", "gate", "audit", "--json"); !strings.Contains(log, "Can be undone") {
				t.Errorf("the decision does not say that it can be undone: %s", log)
			}
			if _, err := os.Stat(other); err == nil && maps.Equal(p.work(), before) {
				t.Fatal("nothing was destroyed")
			}
			p.run("", "gate", "undo", "--yes")
			p.wantWork(before, "undo")
			_, err := os.Stat(other)
			p.check(err)
		})
	}
}

// grow adds random files, links and folders below dir, and changes some that are there.
func (p scratchProject) grow(random *rand.Rand, dir string, depth int) {
	names := []string{"a", "b.txt", "c d", "-e", "é.md", "f\ng", ".h", "i.secret", "[j]", "k\"l'"}
	if _, err := os.Stat("/proc/self"); err == nil {
		names = append(names, "m\xff") // macOS takes only UTF-8
	}
	for range 2 + random.IntN(5) {
		path := filepath.Join(dir, names[random.IntN(len(names))])
		info, err := os.Lstat(path)
		switch kind := random.IntN(10); {
		case err == nil && info.IsDir():
			p.grow(random, path, depth+1)
		case err != nil && kind < 3 && depth < 3:
			p.check(os.Mkdir(path, []fs.FileMode{0o755, 0o700}[kind%2]))
			p.grow(random, path, depth+1)
		case err != nil && kind == 3:
			p.check(os.Symlink([]string{"a", "../b.txt", "nowhere"}[random.IntN(3)], path))
		case err != nil || info.Mode().IsRegular():
			content := make([]byte, []int{0, 9, 70_000}[random.IntN(3)])
			for i := range content {
				content[i] = byte(random.Uint32())
			}
			p.check(os.WriteFile(path, content, []fs.FileMode{0o644, 0o755}[kind%2]))
		}
	}
}

func TestUndoLeavesWhatTheCallSpared(t *testing.T) {
	p := scratchProject{t, filepath.Join(testhome.New(t), "app")}
	want := p.work()
	p.shell("git clean -fd")
	testhome.Write(t, p.dir, map[string]string{".env": "edited since"})
	want["/.env"] = p.work()["/.env"]
	p.run("", "gate", "undo", "--yes")
	p.wantWork(want, "undo")
}

// withMinorChanges has a changed lock file, a deletion, a log and an empty file beside its unsaved work.
func withMinorChanges(t *testing.T) scratchProject {
	p := scratchProject{t, filepath.Join(testhome.Empty(t), "app")}
	testhome.Write(t, p.dir, map[string]string{"main.go": "1", "go.sum": "1", "gone.md": "1"})
	testhome.Git(t, p.dir, "init", "add -A", "commit -m start")
	testhome.Write(t, p.dir, map[string]string{"main.go": "2", "go.sum": "2", "new.go": "3", "run.log": "4", "empty": ""})
	p.check(os.Remove(p.dir + "/gone.md"))
	return p
}

func TestUndoLeavesWhatALoosePathspecSpared(t *testing.T) {
	for _, command := range []string{"git checkout -- . ':!go.sum' ':!gone.md'", "git restore $(git diff --name-only | grep main)"} {
		t.Run(command, func(t *testing.T) {
			p := withMinorChanges(t)
			p.shell(command)
			testhome.Write(t, p.dir, map[string]string{"go.sum": "later", "gone.md": "later", "main.go": "2"})
			want := p.work()
			testhome.Write(t, p.dir, map[string]string{"main.go": "1"})
			p.run("", "gate", "undo", "--yes")
			p.wantWork(want, "undo")
		})
	}
}

func TestAHugeLogCostsUndoNothingElse(t *testing.T) {
	p := withMinorChanges(t)
	want := p.work()
	testhome.Write(t, p.dir, map[string]string{"big.log": ""})
	p.check(os.Truncate(p.dir+"/big.log", 600<<20))
	p.shell("git clean -fd && git reset --hard")
	p.run("", "gate", "undo", "--yes")
	p.wantWork(want, "undo")
}

func TestUndoReturnsWhatGitTookBesidesWork(t *testing.T) {
	for _, command := range []string{
		"git restore main.go go.sum gone.md", "git reset --hard", "git clean -f", "git clean -fx -- new.go run.log empty",
		"git clean -fX -e '*.go' -e '*.log'",
	} {
		t.Run(command, func(t *testing.T) {
			p := withMinorChanges(t)
			before := p.work()
			p.shell(command)
			if now := p.work(); now["/go.sum"] == before["/go.sum"] && now["/run.log"] == before["/run.log"] {
				t.Fatal("neither the lock file nor the log was taken")
			}
			p.run("", "gate", "undo", "--yes")
			p.wantWork(before, "undo")
		})
	}
}

func TestUndoOverRandomTrees(t *testing.T) {
	commands := []string{"rm -rf work", "git reset --hard", "git clean -fdx", "git checkout .", "git reset --hard && git clean -fdx", "find work -type f -delete"}
	for seed := range 12 {
		command := commands[seed%len(commands)]
		t.Run(fmt.Sprint(seed, " ", command), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 7))
			p := scratchProject{t, filepath.Join(testhome.Empty(t), "app")}
			testhome.Write(t, p.dir, map[string]string{".gitignore": "*.secret\n", "work/tracked": "1"})
			p.grow(random, p.dir+"/work", 0)
			testhome.Git(t, p.dir, "init", "add -A", "commit -m start")
			testhome.Write(t, p.dir, map[string]string{"work/tracked": "2", "work/own.secret": "3"})
			p.check(os.Chmod(p.dir+"/work/own.secret", 0o400))
			p.grow(random, p.dir+"/work", 0)
			p.grow(random, p.dir+"/work", 0)

			before := p.work()
			p.shell(command)
			destroyed := p.work()
			if maps.Equal(destroyed, before) {
				t.Fatal("nothing was destroyed")
			}
			p.run("", "gate", "undo", "--yes")
			p.wantWork(before, "undo")
			p.run("", "gate", "undo", "--yes")
			p.wantWork(destroyed, "undoing the undo")
		})
	}
}
