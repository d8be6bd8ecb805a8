package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// SelfTest runs the line that Install would register, as the host would, and returns an
// error unless it refuses a catastrophic call. The call is only described, never made.
func (h Host) SelfTest(ctx context.Context, o Options) error {
	l, err := h.launch(o)
	if err != nil {
		return err
	}
	return h.try(ctx, h.lineOf(h.handler(l, true), l.goos), l.portable())
}

// lineOf returns the line of a handler that this host runs on a system.
func (h Host) lineOf(one handler, goos string) string {
	named, general := one.Linux, one.Bash
	switch goos {
	case "darwin":
		named = one.OSX
	case "windows":
		named, general = one.Windows, one.PowerShell
	}
	return cmp.Or(when(h.Name == "vscode", named), general, one.Command)
}

func (h Host) try(ctx context.Context, line string, keepPath bool) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", line)
	}
	var variables []string
	if runtime.GOOS == "windows" && h.hooks.Handler.UsesCmd { // cmd would not undo the quoting that Go gives an argument
		cmd, variables = exec.CommandContext(ctx, "cmd", "/d", "/c", "%GATE_LINE%"), []string{"GATE_LINE=" + line}
	}
	var stdout, stderr strings.Builder
	cmd.Env, cmd.WaitDelay = append(bareEnvironment(keepPath), variables...), time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(h.catastrophe()), &stdout, &stderr
	err := cmd.Run()
	if h.refused(cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()) {
		return nil
	}
	said := cmp.Or(stderr.String(), stdout.String())
	said, _, _ = strings.Cut(said, failed) // what the shell said before that is the cause
	said = strings.TrimSpace(said)
	if err = cmp.Or(ctx.Err(), err); said == "" && err != nil {
		said = err.Error()
	}
	return errors.New("the hook's line did not refuse a test call: " + cmp.Or(said, "it gave no answer"))
}

// refused reports whether Gate itself denied the call, and not the line in its place.
func (h Host) refused(code int, stdout, stderr string) bool {
	if h.hooks.Verdict == "" {
		// A crash exits with 2 as well, but does not speak of Gate.
		return code == 2 && strings.Contains(stderr, "Gate") && !strings.Contains(stderr, failed)
	}
	verdict := gjson.Get(stdout, h.hooks.Verdict)
	stops := verdict.Str == "deny" || verdict.Type == gjson.True
	return code == 0 && stops && !strings.Contains(stdout, failed)
}

// catastrophe returns a call whose words mean the same to sh and to PowerShell.
func (h Host) catastrophe() string {
	folder, _ := json.Marshal(os.TempDir())
	return `{"gate_self_test":true,` + fmt.Sprintf(h.hooks.Probe, `"rm -r ~"`, folder)[1:]
}

// bareEnvironment is what a host started from a desktop icon hands on: none of the shell's profile.
func bareEnvironment(keepPath bool) []string {
	env := []string{"PATH=/usr/bin:/bin"}
	if runtime.GOOS == "windows" || keepPath {
		env[0] = "PATH=" + os.Getenv("PATH")
	}
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "SystemRoot", "PATHEXT", "TEMP"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
