package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestCompletion has each real shell load its script and complete a command, a
// host and a flag. Completing after a quoted command line must not run that line.
func TestCompletion(t *testing.T) {
	for shell, c := range map[string]struct {
		argv   []string
		script string
	}{
		"bash": {[]string{"bash", "--norc", "-c"}, `eval "$(gate completion bash)"
			try() { COMP_WORDS=(gate "$@") COMP_CWORD=$#; __start_gate; echo $COMPREPLY; }
			try unin; try install claude win; try undo --ye; try check "'a; mkdir ran'" z`},
		// zsh's _describe works only in its line editor, so one that prints stands in.
		"zsh": {[]string{"zsh", "-fc"}, `compdef() { }; _arguments() { }; eval "$(gate completion zsh)"
			_describe() { print -l -- ${(M)${completions%%:*}:#$words[-1]*} }
			try() { words=(gate "$@"); CURRENT=$#words; _gate }
			try unin; try install claude win; try undo --ye; try check "'a; mkdir ran'" z; true`},
		"fish": {[]string{"fish", "-c"}, `gate completion fish | source
			for line in 'unin' 'install claude win' 'undo --ye' "check 'a; mkdir ran' z"
				complete -C "gate $line" | string split -f1 \t
			end; true`},
		"powershell": {[]string{"pwsh", "-NoProfile", "-NonInteractive", "-Command"}, `gate completion powershell | Out-String | Invoke-Expression
			foreach ($l in 'gate unin', 'gate install claude win', 'gate undo --ye', "gate check 'a; mkdir ran' z") {
				(TabExpansion2 $l $l.Length).CompletionMatches.CompletionText
			}`},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(c.argv[0]); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
				t.Skip(err)
			}
			cmd := exec.Command(c.argv[0], append(c.argv[1:], c.script)...)
			cmd.Dir = t.TempDir()
			cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
			if out, err := cmd.Output(); err != nil || strings.Join(strings.Fields(string(out)), " ") != "uninstall windsurf --yes" {
				t.Errorf("got %q, %v", out, err)
			}
			if _, err := os.Stat(filepath.Join(cmd.Dir, "ran")); err == nil {
				t.Error("completion ran the quoted command")
			}
		})
	}
}
