package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/internal/testkit/testhome"
)

func TestTheManualsGenericExampleRuns(t *testing.T) {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil && os.Getenv("GATE_TEST_ALL") == "" {
		t.Skip("python3 is not installed")
	}
	var example string
	for _, s := range readSections(t, "../../docs/guides/other-agents.md") {
		for _, b := range s.blocks {
			if b.language == "python" {
				example += b.text
			}
		}
	}
	cmd := exec.Command(string(python), "-c", example)
	cmd.Dir = filepath.Join(testhome.New(t), "app")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(example, "assert") {
		t.Errorf("%v: %s", err, out)
	}
}
