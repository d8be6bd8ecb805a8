package gate_test

import (
	"strings"
	"testing"

	"agentgate/gate"
)

func TestZshIsReadWhereItRuns(t *testing.T) {
	// Arrays start at 1 in zsh and at 0 in bash.
	const command = "a=(~ dist); rm -rf ${a[1]}"
	home := caseHome(t)
	for _, c := range []struct {
		host, shell, claudeShell string
		named                    gate.Shell
		zsh                      bool
	}{
		{"claude", "/bin/zsh", "", gate.POSIX, true},
		{"claude", "/bin/zsh", "/bin/bash", gate.POSIX, false},
		{"claude", "/bin/bash", "", gate.POSIX, false},
		{"codex", "/opt/homebrew/bin/zsh-5.9", "", gate.AnyShell, true},
		{"gemini", "/bin/zsh", "", gate.AnyShell, false},
		{"", "/bin/zsh", "", gate.AnyShell, true},
		{"", "/bin/zsh", "", gate.POSIX, false},
		{"", "/bin/bash", "", gate.Zsh, true},
	} {
		t.Setenv("SHELL", c.shell)
		t.Setenv("CLAUDE_CODE_SHELL", c.claudeShell)
		call := gate.Call{Host: c.host, Dir: home + "/app", Actions: []gate.Action{{Kind: gate.RunCommand, Command: command, Shell: c.named}}}
		if d := new(gate.Gate).Check(t.Context(), call); (d.Verdict == gate.Deny) != c.zsh {
			t.Errorf("%+v: got %s", c, d.Verdict)
		}
	}
}

func TestBackticksInProseAreRefusedWithTheMend(t *testing.T) {
	home := caseHome(t)
	const comment = "gh issue comment 3 --body \"Fixed in `parse()` and `load()`\""
	for _, mode := range []gate.Mode{gate.Auto, gate.Yolo} {
		expect(t, home, gate.Policy{Mode: mode}, []row{
			{sh(comment), gate.Deny, "backticks"},
			{sh("git commit -m \"Guard `items.map(render)`\""), gate.Deny, "backticks"},
			{sh("git commit -F - <<EOF\nRename `<Button>`\nEOF"), gate.Deny, "backticks"},
			{sh("echo `if`"), gate.Ask, "syntax"},
			{sh(strings.ReplaceAll(comment, `"`, "'")), gate.Pass, ""},
			{sh(strings.ReplaceAll(comment, "`", "\\`")), gate.Pass, ""},
		})
	}
	if d := judge(t, home+"/app", gate.Policy{}, sh(comment)); !strings.Contains(d.Reason, "single quotes") {
		t.Errorf("no mend in %q", d.Reason)
	}
}
