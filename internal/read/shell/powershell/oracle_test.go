package powershell

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestAgainstPwsh compares the commands that parse finds, and how many arguments
// each has, with PowerShell's own parser. The scripts are parsed and never run.
func TestAgainstPwsh(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip("pwsh is not installed")
	}
	corpus := corpus(t)
	input, _ := json.Marshal(corpus)
	oracle := exec.Command(pwsh, "-NoProfile", "-NonInteractive", "-File", "testdata/commands.ps1")
	oracle.Env = []string{"HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "PATH=" + os.Getenv("PATH")}
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), os.Stderr
	output, err := oracle.Output()
	var answers []struct {
		Valid    bool
		Commands []string
	}
	if err != nil || json.Unmarshal(output, &answers) != nil || len(answers) != len(corpus) {
		t.Fatalf("pwsh: %v\n%s", err, output)
	}
	for i, script := range corpus {
		block, err := parse(plainText(script))
		got, want := commandsIn(block, map[*node]bool{}), answers[i].Commands
		slices.Sort(got)
		slices.Sort(want)
		if answers[i].Valid && (err != nil || !slices.Equal(got, want)) {
			t.Errorf("%.300s\n got %q (%v)\nwant %q", script, got, err, want)
		}
	}
	t.Logf("compared %d scripts", len(corpus))
}

func corpus(t *testing.T) (all []string) {
	for _, c := range scripts() {
		// Here pwsh counts differently: it cuts -Da.b at the dot, and keeps what follows --% whole.
		if !strings.Contains(c[0], "-Da.b") && !strings.Contains(c[0], "--%") {
			all = append(all, c[0])
		}
	}
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	files, _ := filepath.Glob("../../../../testdata/cases/*.jsonl")
	for _, path := range files {
		for line := range strings.Lines(read(path)) {
			var c struct{ Command, Shell string }
			if json.Unmarshal([]byte(line), &c) == nil && c.Shell == "powershell" {
				all = append(all, c.Command)
			}
		}
	}
	return append(all, read("testdata/commands.ps1"))
}

// commandsIn spells each command as testdata/commands.ps1 does. The
// body of a do loop is in the tree twice, and counts once.
func commandsIn(n *node, seen map[*node]bool) (found []string) {
	if seen[n] {
		return nil
	}
	seen[n] = true
	if n.form == commandForm {
		name, count := "?", 0
		if first := n.kids[0]; first.form == literalForm {
			name = first.text
		}
		for _, element := range n.kids[1:] {
			if element.form != redirectForm {
				count++
			}
		}
		found = append(found, name+" "+strconv.Itoa(count))
	}
	for _, kid := range n.kids {
		found = append(found, commandsIn(kid, seen)...)
	}
	return found
}
