package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Code that calls methods by name, as a template does, makes the linker keep
// every exported method of every type. Each hook call would pay for the larger program.
func TestLinkerDropsUnusedMethods(t *testing.T) {
	program := filepath.Join(t.TempDir(), "gate")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	data, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	for method, used := range map[string]bool{"ExecuteC": true, "GenBashCompletionFile": false} {
		if linked := bytes.Contains(data, []byte("cobra.(*Command)."+method)); linked != used {
			t.Errorf("cobra's %s is linked: %v, want %v; go build -ldflags=-dumpdep marks a caller by name as <ReflectMethod>", method, linked, used)
		}
	}
}
