package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/tidwall/gjson"

	"agentgate/internal/sandbox"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func needForConfining(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("GATE_TEST_ALL") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func confinedProject(t *testing.T) (p scratchProject, home string) {
	needForConfining(t, sandbox.Supported())
	home = testhome.New(t)
	return scratchProject{t, filepath.Join(home, "app")}, home
}

// confined runs gate run, and returns its exit code and output.
func (p scratchProject) confined(args ...string) (int, string) {
	cmd := p.command(append([]string{"gate", "run"}, args...)...)
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestRunConfinesACompiledProgram(t *testing.T) {
	program := filepath.Join(t.TempDir(), "confined")
	scratchProject{t, "."}.run("", "go", "build", "-o", program, "./testdata/confined")
	p, home := confinedProject(t)
	testhome.Write(t, home, map[string]string{".config/gate/config.toml": "", ".local/state/gate/snapshots/objects/saved": "", ".codex/auth.json": ""})
	p.check(os.Symlink(home+"/.ssh/id_ed25519", p.dir+"/innocent"))
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		p.check(err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().String()
	}
	server := listen("tcp", "127.0.0.1:0")

	allowed := []string{
		"write new.txt", "write " + os.TempDir() + "/x", "write /dev/null", "read ../Documents/thesis.md", "move notes/draft.md", "tcp " + server,
		"write " + state.Path("ledger", "x"), "read " + state.KeyPath("ledger"), "--write=../other write ../other/x", "--agent=codex read ../.codex/auth.json",
		"--no-network unix " + listen("unix", p.dir+"/s"),
	}
	refused := []string{
		"write ../new.txt", "write ../.bashrc", "write docs-link/x", "write ../clean/README.md", "truncate ../.bashrc", "remove ../.bashrc", "move ../.bashrc",
		"read ../.ssh/id_ed25519", "read innocent", "link ../.ssh/id_ed25519", "link ../.bashrc", "read ../.aws/credentials", "read ../.codex/auth.json",
		"write " + state.ConfigPath("config.toml"), "write " + state.Path("releases", "x"), "write " + state.Path("trust", "x"), "write " + state.Path("remote", "x"),
		"write " + state.KeyPath("ledger"), "read " + state.Path("snapshots", "objects", "saved"),
		"--no-hook read " + state.KeyPath("ledger"), "--no-hook write " + state.Path("ledger", "x"),
		"--no-network tcp " + server, "--no-network udp " + server, "--timeout=1m write ../new.txt", "--timeout=1m --no-network tcp " + server,
	}
	if abi, _ := ll.LandlockGetABIVersion(); abi >= 9 {
		refused = append(refused, "unix "+listen("unix", home+"/s"))
	}
	for want, lines := range map[int][]string{0: allowed, 3: refused} {
		for _, line := range lines {
			words := strings.Fields(line)
			flags, args := words[:len(words)-2:len(words)-2], words[len(words)-2:]
			if code, out := p.confined(append(flags, "--", program, args[0], args[1])...); code != want || strings.Contains(out, "no such file") {
				t.Errorf("%s: exit code %d, want %d: %s", line, code, want, out)
			}
		}
	}
}

func TestRunLetsBuildsWork(t *testing.T) {
	_, err := exec.LookPath("npm")
	needForConfining(t, err)
	p, home := confinedProject(t)
	t.Setenv("GOCACHE", "")
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOTOOLCHAIN", "local")
	t.Setenv("npm_config_update_notifier", "false")
	testhome.Write(t, home, map[string]string{
		".npmrc": "fund=false\n", "app/go.mod": "module app\n", "app/app.go": "package app\n\nconst Version = 1\n",
		"app/test/a.test.mjs": "import test from 'node:test'\ntest('runs confined', () => {})\n",
	})
	p.run("", "gate", "run", "--no-network", "--", "go", "build", ".")
	if cached, _ := filepath.Glob(home + "/.cache/go-build/*/*-a"); len(cached) == 0 {
		t.Error("go build left nothing in its cache")
	}
	if out := p.run("", "gate", "run", "--no-network", "--", "npm", "test"); !strings.Contains(out, "runs confined") {
		t.Errorf("npm test ran no test:\n%s", out)
	}
	p.run("", "gate", "run", "--", "git", "commit", "-am", "confined")
}

func TestRunLetsGitWorkInWorktreesAndSubmodules(t *testing.T) {
	_, home := confinedProject(t)
	testhome.Git(t, home+"/app", "pack-refs --all", "worktree add ../linked", "-c protocol.file.allow=always submodule add "+home+"/clean lib")
	const commit = "echo new > new.txt && git add new.txt && git commit -qm new"
	for dir, line := range map[string]string{
		"linked":  commit + " && git branch -D spike && git tag v1 && git tag -d v1 && git pack-refs --all",
		"app/lib": commit + " && git switch -qc side && git stash list",
		"app":     "git -C lib commit -q --allow-empty -m again",
	} {
		if code, out := (scratchProject{t, filepath.Join(home, dir)}).confined("sh", "-c", line); code != 0 || strings.Contains(out, "denied") {
			t.Errorf("in %s: exit code %d: %s", dir, code, out)
		}
	}
	if code, _ := (scratchProject{t, home + "/app/lib"}).confined("touch", "../.git/x"); code == 0 {
		t.Error("the repository round a submodule is writable")
	}
}

func TestRunPassesExitCodesAndSignals(t *testing.T) {
	p, _ := confinedProject(t)
	for want, args := range map[int][]string{
		42: {"sh", "-c", "exit 42"}, 43: {"--timeout=1m", "sh", "-c", "exit 43"}, 137: {"--timeout=1m", "sh", "-c", "kill -9 $$"},
		125: {"--project=..", "true"}, 126: {"./README.md"}, 127: {"no-such-program"}, 2: {},
	} {
		if code, out := p.confined(args...); code != want {
			t.Errorf("%q: exit code %d, want %d: %s", args, code, want, out)
		}
	}
	for _, timeout := range []string{"--timeout=0", "--timeout=1m"} {
		cmd := p.command("gate", "run", timeout, "sh", "-c", "trap 'exit 7' TERM; echo ready; while :; do sleep 0.02; done")
		p.startReady(cmd)
		p.check(cmd.Process.Signal(syscall.SIGTERM))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 7 {
			t.Errorf("%s: %v, want the trap's exit code", timeout, cmd.ProcessState)
		}
	}
}

// startReady starts a command and waits for its first line.
func (p scratchProject) startReady(cmd *exec.Cmd) io.Reader {
	stdout, err := cmd.StdoutPipe()
	p.check(err)
	p.check(cmd.Start())
	lines := bufio.NewReader(stdout)
	_, err = lines.ReadString('\n')
	p.check(err)
	return lines
}

func TestRunTimeoutEndsTheWholeGroup(t *testing.T) {
	p, _ := confinedProject(t)
	// The output ends only once the child that ignores SIGTERM has gone too.
	if code, out := p.confined("--timeout=500ms", "sh", "-c", "(trap '' TERM; sleep 20; echo survived) & wait"); code != 124 || strings.Contains(out, "survived") {
		t.Errorf("exit code %d: %s", code, out)
	}
}

func TestHookWorksInsideRun(t *testing.T) {
	p, _ := confinedProject(t)
	before := p.work()
	payload := p.payload("Bash", map[string]string{"command": "git reset --hard"})
	if answer := p.run(payload, "gate", "run", "sh", "-c", "gate hook && git reset --hard"); !strings.Contains(answer, "discards changes") {
		t.Errorf("answer: %s", answer)
	}
	p.run("", "gate", "undo", "--yes")
	p.wantWork(before, "undo")
	if log := p.run("", "gate", "audit", "--json"); !strings.Contains(log, `"claude"`) {
		t.Errorf("the ledger lacks the call: %s", log)
	}
	p.run("", "gate", "audit", "verify")

	cmd := p.command("gate", "run", "sh", "-c", "echo ready; gate hook")
	stdin, err := cmd.StdinPipe()
	p.check(err)
	stdout := p.startReady(cmd)
	p.run("", "gate", "kill")
	_, err = io.WriteString(stdin, p.payload("Bash", map[string]string{"command": "ls"}))
	p.check(err)
	p.check(stdin.Close())
	if answer, _ := io.ReadAll(stdout); !strings.Contains(string(answer), `"deny"`) {
		t.Errorf("a kill after the start is not seen: %s", answer)
	}
	_ = cmd.Wait()
}

func TestHookWrapsCommands(t *testing.T) {
	p, home := confinedProject(t)
	testhome.Write(t, home, map[string]string{".config/gate/config.toml": "[sandbox]\nwrap = true\n", "app/tool": "#!/bin/sh\necho >inside; echo >../outside\n"})
	p.check(os.Chmod(p.dir+"/tool", 0o755))
	t.Setenv("PATH", p.dir+":"+os.Getenv("PATH"))
	answer := p.run(p.payload("Bash", map[string]string{"command": "tool || echo 'refused'"}), "gate", "hook")
	wrapped := gjson.Get(answer, "hookSpecificOutput.updatedInput.command").String()
	if strings.Contains(answer, `"allow"`) || !strings.Contains(p.run("", "sh", "-c", wrapped), "refused") {
		t.Errorf("answer: %s", answer)
	}
	_, err := os.Stat(p.dir + "/inside")
	p.check(err)
}
