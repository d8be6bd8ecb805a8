package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentgate/internal/testkit/testhome"
)

// A desk is a scratch home in which the real gate binary is connected to the server.
type desk struct {
	t            *testing.T
	gate, folder string
	calls        int
	last         *exec.Cmd // the latest hook
}

var builtGate = sync.OnceValues(func() (string, error) {
	dir := must(os.MkdirTemp("", "gate-build"))
	atExit = append(atExit, func() { _ = os.RemoveAll(dir) })
	path := filepath.Join(dir, "gate")
	if out, err := exec.Command("go", "build", "-o", path, "agentgate/cmd/gate").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

func newDesk(f *fixture, key string) *desk {
	d := &desk{t: f.t, gate: must(builtGate())} // first, while Go still has its own home and cache
	d.folder = filepath.Join(testhome.New(f.t), "app")
	f.t.Setenv("GATE_URL", f.anyone.URL)
	f.t.Setenv("GATE_KEY", key)
	return d
}

// hook has gate hook judge a command, which nothing runs, and yields its output.
func (d *desk) hook(command string) <-chan string {
	d.calls++
	cmd := exec.CommandContext(d.t.Context(), d.gate, "hook", "--host", "claude", "--deadline", "5m")
	cmd.Dir = d.folder
	cmd.Stdin = bytes.NewReader(must(json.Marshal(object{
		"hook_event_name": "PreToolUse", "session_id": "5b1f0c7e-3a42-4d19-9c6e-2f8a7d41e0b3", "cwd": d.folder, "permission_mode": "default",
		"tool_name": "Bash", "tool_input": object{"command": command}, "tool_use_id": fmt.Sprint("toolu_", d.calls),
	})))
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.last = cmd
	output := make(chan string, 1)
	go func() {
		_ = cmd.Wait() // the output tells
		output <- out.String()
	}()
	return output
}

// The decisions in a hook's output.
const (
	hookAllows = `"permissionDecision":"allow"`
	hookAsks   = `"permissionDecision":"ask"`
	hookDenies = `"permissionDecision":"deny"`
)

func (d *desk) stopped() bool { return strings.Contains(<-d.hook("ls"), hookDenies) }

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Fatalf("no %s in %q", want, text)
		}
	}
}
