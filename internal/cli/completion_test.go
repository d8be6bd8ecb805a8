package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestCompletion has each real shell load its script, and complete a command and then a host.
func TestCompletion(t *testing.T) {
	for shell, c := range map[string]struct {
		argv []string
		try  string
	}{
		"bash": {[]string{"bash", "-c"}, `COMP_WORDS=(gate unin) COMP_CWORD=1; _gate; echo $COMPREPLY
			COMP_WORDS=(gate install win) COMP_CWORD=2; _gate; echo $COMPREPLY`},
		// zsh's compadd works only in its line editor, so one that prints stands in.
		"zsh": {[]string{"zsh", "-fc"}, `compadd() { print -l -- ${(M)@:#$words[CURRENT]*} }
			words=(gate unin) CURRENT=2; _gate; words=(gate install win) CURRENT=3; _gate`},
		"fish": {[]string{"fish", "-c"}, `function gate; end; complete -C 'gate unin'; complete -C 'gate install win'`},
		"powershell": {[]string{"pwsh", "-NoProfile", "-NonInteractive", "-Command"},
			`foreach ($l in 'gate unin', 'gate install win') { (TabExpansion2 $l $l.Length).CompletionMatches.CompletionText }`},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(c.argv[0]); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
				t.Skip(err)
			}
			var script strings.Builder
			if code := Main([]string{"completion", shell}, nil, &script, &script); code != 0 {
				t.Fatal(&script)
			}
			cmd := exec.Command(c.argv[0], append(c.argv[1:], script.String()+c.try)...)
			cmd.Dir = t.TempDir()
			cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
			if out, err := cmd.Output(); err != nil || strings.Join(strings.Fields(string(out)), " ") != "uninstall windsurf" {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}
