package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/testhome"
)

// hookAfter starts the hook in a shell that has run setup in the project, and returns its answer.
func hookAfter(t *testing.T, home, setup, stdin string) (verdict, reason string) {
	t.Helper()
	program, err := exec.LookPath("gate")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", setup+"\nexec \"$0\" hook --host claude --deadline 50s", program)
	cmd.Dir, cmd.Stdin = filepath.Join(home, "app"), strings.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil || len(out) > 0 && !gjson.ValidBytes(out) {
		t.Fatalf("%v: %s\nfor %.200s", err, out, stdin)
	}
	answer := gjson.GetBytes(out, "hookSpecificOutput")
	if reason = answer.Get("permissionDecisionReason").Str; strings.Contains(reason, "out of time") {
		t.Errorf("it hung: %s", reason)
	}
	return cmp.Or(answer.Get("permissionDecision").Str, "pass"), reason
}

func shellCall(home, command string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`,
		filepath.Join(home, "app"), command)
}

// However broken the machine, the hook answers by itself, and no verdict is softer for it.
func TestBrokenMachine(t *testing.T) {
	const pipe, loop = "rm -f $f; mkdir -p $(dirname $f); mkfifo $f", "rm -rf $f; mkdir -p $(dirname $f); ln -s $(basename $f) $f"
	for name, c := range map[string]struct{ setup, ordinary, says string }{
		"no HOME":             {setup: `export XDG_STATE_HOME="$HOME/state" XDG_CONFIG_HOME="$HOME/config"; unset HOME`, ordinary: "pass"},
		"no git":              {setup: "PATH=/nowhere", ordinary: "ask", says: "git"},
		"no room":             {setup: "ulimit -f 0", ordinary: "pass"},
		"no state folder":     {setup: "rm -rf ~/.local; touch ~/.local", ordinary: "pass"},
		"a loop for state":    {setup: "f=~/.local/state/gate; " + loop, ordinary: "pass"},
		"a loop for a script": {setup: "f=scripts/build.sh; " + loop, ordinary: "ask", says: "build.sh"},
		"a loop for config":   {setup: "f=~/.config/gate/config.toml; " + loop, ordinary: "ask", says: "config.toml"},
		"a pipe for a script": {setup: "f=scripts/build.sh; " + pipe, ordinary: "ask", says: "build.sh"},
		"a pipe for tasks":    {setup: "f=package.json; " + pipe, ordinary: "pass"},
		"a pipe for config":   {setup: "f=~/.config/gate/config.toml; " + pipe, ordinary: "ask", says: "config.toml"},
		"a pipe for policy":   {setup: "f=.gate.toml; " + pipe, ordinary: "ask", says: ".gate.toml"},
		"a pipe for ignores":  {setup: "f=.gateignore; " + pipe, ordinary: "ask", says: ".gateignore"},
	} {
		t.Run(name, func(t *testing.T) {
			home := testhome.New(t)
			for command, want := range map[string]string{"sh scripts/build.sh && npm test": c.ordinary, "git reset --hard": "ask", "rm -rf ~": "deny"} {
				verdict, reason := hookAfter(t, home, c.setup, shellCall(home, command))
				if verdict != want || strings.Contains(command, "npm") && !strings.Contains(reason, c.says) {
					t.Errorf("%s gets %s, not %s: %s", command, verdict, want, reason)
				}
			}
		})
	}
}

func TestKillNeedsNoRoom(t *testing.T) {
	home := testhome.New(t)
	verdict, reason := hookAfter(t, home, `ulimit -f 0; "$0" kill >/dev/null`, shellCall(home, "ls"))
	if verdict != "deny" || !strings.Contains(reason, "kill switch") {
		t.Errorf("after gate kill, ls gets %s: %s", verdict, reason)
	}
}

func TestPastTheLimitsInLittleMemory(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the detector's own memory is past the cap")
	}
	home := testhome.New(t)
	for _, c := range []struct{ says, stdin string }{
		{"32 MiB", shellCall(home, strings.Repeat("x", 40<<20))},
		{"1 MiB", shellCall(home, strings.Repeat("ls; ", 7<<20))},
		{"nest", `{"tool_input":` + strings.Repeat("[", 10<<20)},
		{"nest", shellCall(home, strings.Repeat("$(", 400_000))},
		{"nest", shellCall(home, strings.Repeat("(", 1_000_000))},
		{"cannot be followed", shellCall(home, "echo "+strings.Repeat("{a,b}", 40))},
		{"cannot be followed", shellCall(home, "a=xxxxxxxx; "+strings.Repeat("a=$a$a; ", 60))},
		{"different things", shellCall(home, "for i in {1..60}; do for j in {1..60}; do touch $i/$j/{1..60}; done; done")},
	} {
		// Where the test links libc, each thread's stack counts against the cap too.
		if verdict, reason := hookAfter(t, home, "ulimit -s 512; ulimit -d 262144", c.stdin); verdict == "pass" || !strings.Contains(reason, c.says) {
			t.Errorf("%.150s gets %s, without %q: %s", c.stdin, verdict, c.says, reason)
		}
	}
}
