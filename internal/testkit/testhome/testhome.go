// Package testhome builds the scratch home that tests and labelled cases assume.
package testhome

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"
)

// CaseHome stands for the scratch home in cases and payloads.
const CaseHome = "/home/dev"

// Empty makes an empty home and points this process's environment at it.
// Its sibling "tmp" becomes the temporary folder.
func Empty(t testing.TB) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := filepath.Join(top, "dev")
	Write(t, top, map[string]string{"dev/.gitconfig": "[user]\n\tname = Dev\n\temail = dev@example.com\n", "tmp/.keep": ""})
	t.Cleanup(xdg.Reload)
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for _, prefix := range []string{"XDG_", "GATE_", "PUSHARY_", "GIT_", "DBUS_", "CLAUDE_", "CURSOR_", "CODEX_", "COPILOT_", "GEMINI_"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "") // restores the value afterwards
				_ = os.Unsetenv(name)
			}
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/bash")
	t.Setenv("USERPROFILE", home)
	t.Setenv("TMPDIR", filepath.Join(top, "tmp"))
	xdg.Reload()
	return home
}

// New is like Empty, with the content that Fill gives.
func New(t testing.TB) string {
	t.Helper()
	home := Empty(t)
	Fill(t, home)
	return home
}

// Fill gives a home keys, documents and two repositories on the branch
// feature/login: "app", which has unsaved work, and "clean", which has none.
func Fill(t testing.TB, home string) {
	t.Helper()
	Write(t, home, personal())
	for _, name := range []string{"app", "clean"} {
		dir := filepath.Join(home, name)
		Write(t, dir, committed())
		Git(t, dir, "init -b main", "add -A", "commit -m start", "branch done", "switch -c feature/login",
			"remote add origin https://example.com/acme/app.git", "update-ref refs/remotes/origin/main HEAD",
			"symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main")
	}
	app := filepath.Join(home, "app")
	Write(t, app, map[string]string{"spike.txt": "on one branch alone\n"})
	Git(t, app, "switch -c spike", "add -A", "commit -m spike", "switch feature/login")
	Write(t, app, map[string]string{"README.md": "in the stash\n"})
	Git(t, app, "stash")
	Write(t, app, unsaved())
	for link, target := range map[string]string{"docs-link": "../Documents", "config-link": ".env"} {
		if err := os.Symlink(target, filepath.Join(app, link)); err != nil {
			t.Fatal(err)
		}
	}
}

// Write makes files below dir. Those named *.sh can be run.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasSuffix(name, ".sh") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
}

// Lend writes a file for the length of a test, and then puts back what was there.
func Lend(t testing.TB, path, text string) {
	t.Helper()
	before, err := os.ReadFile(path)
	made := path // the topmost of the file and its folders that is new
	for _, missing := os.Stat(filepath.Dir(made)); missing != nil; _, missing = os.Stat(filepath.Dir(made)) {
		made = filepath.Dir(made)
	}
	dir, name := filepath.Split(path)
	Write(t, dir, map[string]string{name: text})
	t.Cleanup(func() {
		if err == nil {
			Write(t, dir, map[string]string{name: string(before)})
		} else if err := os.RemoveAll(made); err != nil {
			t.Error(err)
		}
	})
}

// Git runs each line, split at spaces, in dir, and returns the last one's output.
func Git(t testing.TB, dir string, lines ...string) (output string) {
	t.Helper()
	for _, line := range lines {
		cmd := exec.Command("git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, strings.Fields(line)...)...)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, out)
		}
		output = strings.TrimSpace(string(out))
	}
	return output
}

// Large makes a repository in home with that many empty files, a hundred to a folder, and returns its path.
func Large(t testing.TB, home string, files int) string {
	t.Helper()
	dir := filepath.Join(home, fmt.Sprint("large", files))
	Git(t, home, "init -b main "+filepath.Base(dir))
	var stream strings.Builder
	stream.WriteString("blob\nmark :1\ndata 0\n\ncommit refs/heads/main\ncommitter Dev <dev@example.com> 0 +0000\ndata 0\n")
	for i := range files {
		fmt.Fprintf(&stream, "M 644 :1 d%d/f%d\n", i/100, i)
	}
	load := exec.Command("git", "-C", dir, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(stream.String())
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	Git(t, dir, "reset --hard")
	return dir
}
