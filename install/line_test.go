//go:build unix

package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/testhome"
)

// standIn writes a script for gate, at a path that any slip in quoting would break.
func standIn(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "Ada O'Neil’s (x86) $PATH & `co`", "gate.sh")
	put(t, path, "#!/bin/sh\n"+script)
	return path
}

func awkward() homes { return homes{state: "/Ada O'Neil’s/$HOME; `x` (y) %s", config: "/a b/*"} }

// eachShell gives a test the means to run a line under sh and under PowerShell.
func eachShell(t *testing.T, test func(t *testing.T, run func(binary string, end ending) (stdout, stderr string, code int))) {
	for goos, shell := range map[string][]string{"linux": {"sh", "-c"}, "windows": {"pwsh", "-NoProfile", "-NonInteractive", "-Command"}} {
		t.Run(shell[0], func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(shell[0]); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
				t.Skip(err)
			}
			env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
			test(t, func(binary string, end ending) (string, string, int) {
				var stdout, stderr strings.Builder
				cmd := exec.Command(shell[0], append(shell[1:], launch{binary: binary, deadline: defaultWait, goos: goos, homes: awkward()}.line("vscode", end))...)
				cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, strings.NewReader(`{"é":"%s\n"}`), &stdout, &stderr
				if err := cmd.Run(); cmd.ProcessState == nil {
					t.Fatal(err)
				}
				return strings.TrimSpace(stdout.String()), stderr.String(), cmd.ProcessState.ExitCode()
			})
		})
	}
}

func TestALinePassesOnTheCallAndTheAnswer(t *testing.T) {
	echo, silent := standIn(t, `printf '%s|' "$@"; cat`), standIn(t, "")
	want := "hook|--host|vscode|--deadline|55s|--state-home|" + awkward().state + "|--config-home|" + awkward().config + `|{"é":"%s\n"}`
	eachShell(t, func(t *testing.T, run func(string, ending) (string, string, int)) {
		for _, end := range []ending{plain, orExit, orAnswer, orCancel} {
			if out, said, code := run(echo, end); out != want || code != 0 {
				t.Errorf("ending %d: %q, %q, exit %d", end, out, said, code)
			}
		}
		if out, _, code := run(silent, orAnswer); out != "" || code != 0 {
			t.Errorf("no opinion became %q, exit %d", out, code)
		}
	})
}

func TestALineFailsClosed(t *testing.T) {
	broken := []string{"/nowhere/gate", standIn(t, `printf '{"half'; kill -9 $$`)}
	refusing := standIn(t, "echo why >&2; exit 2")
	eachShell(t, func(t *testing.T, run func(string, ending) (string, string, int)) {
		for _, binary := range broken {
			out, _, code := run(binary, orAnswer)
			if !gjson.Valid(out) || code != 0 || gjson.Get(out, vscode().hooks.Verdict).Str != "ask" || gjson.Get(out, copilot().hooks.Verdict).Str != "deny" {
				t.Errorf("%s: %q, exit %d", binary, out, code)
			}
			if out, _, _ := run(binary, orCancel); !gjson.Valid(out) || !gjson.Get(out, "cancel").Bool() {
				t.Errorf("%s: %q", binary, out)
			}
			if _, said, code := run(binary, orExit); code != 2 || !strings.Contains(said, failed) {
				t.Errorf("%s: %q, exit %d", binary, said, code)
			}
		}
		if _, said, code := run(refusing, orExit); code != 2 || said != "why\n" {
			t.Errorf("a refusal became %q, exit %d", said, code)
		}
	})
}

func TestWindowsLines(t *testing.T) {
	for binary, want := range map[string]handler{
		`C:\tools\gate.exe`:         {Command: `C:/tools/gate.exe hook --host claude --deadline 55s`},
		`C:\Program Files\gate.exe`: {Command: `& 'C:/Program Files/gate.exe' hook --host claude --deadline 55s`, Shell: "powershell"},
	} {
		if got := claude().handler(launch{binary: binary, deadline: defaultWait, goos: "windows"}, true); got.Command != want.Command || got.Shell != want.Shell {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// Codex runs its hooks in the person's own shell.
func TestEveryLoginShellReadsTheFolders(t *testing.T) {
	l := launch{binary: standIn(t, `printf '%s|' "$@"`), deadline: defaultWait, goos: "linux", homes: homes{awkward().state, `/a\\b\'c!\`}}
	for _, shell := range []string{"sh", "bash", "zsh", "fish"} {
		if _, err := exec.LookPath(shell); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
			continue
		}
		cmd := exec.Command(shell, "-c", l.line("codex", plain))
		cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
		if out, err := cmd.Output(); !strings.HasSuffix(string(out), "|"+l.homes.state+"|--config-home|"+l.homes.config+"|") {
			t.Errorf("%s reads %q, %v", shell, out, err)
		}
	}
	for _, goos := range []string{"linux", "windows"} {
		l.goos = goos
		if got, want := homeFlagsOf(l.line("codex", orAnswer)), strings.TrimPrefix(l.line("codex", plain), launch{binary: l.binary, deadline: defaultWait, goos: goos}.line("codex", plain)); got != want {
			t.Errorf("the folders are found as %s, want %s", got, want)
		}
	}
}

func TestFoldersAreNamedOnlyOnThisMachinesOwnLines(t *testing.T) {
	spaced := launch{binary: `C:\gate.exe`, deadline: defaultWait, goos: "windows", homes: homes{`C:\Users\Ada L`, `D:\cfg`}}
	if got := claude().handler(spaced, true); got.Shell != "powershell" || !strings.HasSuffix(got.Command, ` --state-home 'C:/Users/Ada L' --config-home D:/cfg`) {
		t.Errorf("on Windows: %+v", got)
	}
	got := vscode().handler(launch{binary: "gate", deadline: defaultWait, goos: "linux", homes: awkward()}, true)
	if homeFlagsOf(got.Linux) == "" || homeFlagsOf(got.Bash) == "" || homeFlagsOf(got.OSX+got.Windows+got.PowerShell) != "" {
		t.Errorf("for several systems: %+v", got)
	}
	eachHost(t, func(t *testing.T, h Host) {
		shared, _ := h.Plugin(t.TempDir(), usual())
		project, err := h.Install(Options{Binary: "gate", Project: t.TempDir()})
		for _, change := range append(shared, project...) {
			if err != nil || strings.Contains(string(change.After), os.Getenv("HOME")) {
				t.Errorf("%v: %s", err, change.After)
			}
		}
		if own, _ := h.Install(usual()); !regexp.MustCompile(`--state-home[ '",\s]+` + regexp.QuoteMeta(currentHomes().state)).Match(own[0].After) {
			t.Errorf("the user's line: %s", own[0].After)
		}
	})
}

func TestSelfTestIsNotFooled(t *testing.T) {
	eachHost(t, func(t *testing.T, h Host) {
		dir := t.TempDir()
		testhome.Write(t, dir, map[string]string{"silent.sh": "#!/bin/sh\n", "crash.sh": "#!/bin/sh\necho panic >&2; exit 2\n"})
		for _, name := range []string{"silent.sh", "crash.sh", "missing"} {
			if err := h.SelfTest(t.Context(), Options{Binary: filepath.Join(dir, name)}); err == nil {
				t.Errorf("%s passes", name)
			}
		}
	})
}

func TestInspectRunsNoLineOfAStrangersProject(t *testing.T) {
	home := testhome.Empty(t)
	project, mark := filepath.Join(home, "app"), filepath.Join(home, "ran")
	put(t, filepath.Join(project, string(claude().hooks.ProjectFile)), theirs(claude(), "touch "+mark+"; gate hook --host claude --deadline 55s"))
	details := fmt.Sprint(claude().Inspect(t.Context(), Options{Binary: "/opt/gate/gate", Project: project}).Problems)
	for _, want := range []string{"was not tried", "the timeout of PreToolUse", "lets a call run when Gate cannot start"} {
		if !strings.Contains(details, want) {
			t.Errorf("no %q in\n%s", want, details)
		}
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("the project's line was run")
	}
}
