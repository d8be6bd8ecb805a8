package approval

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func held(dir, command string, scripts ...string) Record {
	call := gate.Call{Agent: "Codex", Dir: dir, Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}}}
	record, _ := describe(call, digest(command), gate.Decision{Reason: "why", Scripts: scripts})
	record.Held = time.Now()
	return record
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReleaseCoversOneCallOnce(t *testing.T) {
	testhome.Empty(t)
	call := held("/app", "deploy")
	must(t, release(call))
	if take(held("/other", "deploy")) || take(held("/app", "deploy now")) {
		t.Error("another call took the release")
	}
	saved, err := os.ReadFile(releasePath(call.ID()))
	must(t, err)
	var taken atomic.Int32
	var racers sync.WaitGroup
	for range 16 {
		racers.Go(func() {
			if take(call) {
				taken.Add(1)
			}
		})
	}
	racers.Wait()
	if taken.Load() != 1 {
		t.Errorf("taken %d times", taken.Load())
	}
	must(t, state.WriteFile(releasePath(call.ID()), saved))
	if take(call) {
		t.Error("a release that could not be deleted was taken again")
	}
}

func TestAReleaseExpires(t *testing.T) {
	testhome.Empty(t)
	call := held("/app", "deploy")
	for age, good := range map[time.Duration]bool{9 * time.Minute: true, 11 * time.Minute: false, -time.Hour: false} {
		must(t, save(releasePath(call.ID()), Record{Released: time.Now().Add(-age), Nonce: age.String()}))
		if take(call) != good {
			t.Errorf("a release %v old: want %v", age, good)
		}
	}
}

func TestAChangedScriptVoidsTheRelease(t *testing.T) {
	home := testhome.Empty(t)
	script := filepath.Join(home, "ship.sh")
	testhome.Write(t, home, map[string]string{"ship.sh": "one"})
	call := held(home, "./ship.sh", script)
	must(t, release(call))
	testhome.Write(t, home, map[string]string{"ship.sh": "two"})
	if take(held(home, "./ship.sh", script)) {
		t.Error("the release outlived the script")
	}
	if err := release(call); err == nil || !strings.Contains(err.Error(), "ship.sh has changed") {
		t.Errorf("releasing after the change: %v", err)
	}
}

func TestList(t *testing.T) {
	testhome.Empty(t)
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	kept, doctored, stale := held("/app", "deploy "+secret+"\xff"+strings.Repeat(" x", 9000)), held("/app", "wipe"), held("/app", "old")
	must(t, keep(kept))
	id := doctored.ID()
	doctored.Text, doctored.Held, stale.Held = "ls", time.Now(), time.Now().Add(-25*time.Hour)
	must(t, save(heldPath(id), doctored))
	must(t, save(heldPath(stale.ID()), stale))
	must(t, state.WriteFile(heldPath("newer"), []byte(`{"version":2,"data":[]}`)))

	calls, err := List()
	if err == nil || !strings.Contains(err.Error(), "newer Gate") {
		t.Errorf("a newer file gave %v", err)
	}
	if len(calls) != 1 || calls[0].ID() != kept.ID() {
		t.Fatalf("listed %d calls", len(calls))
	}
	if text := calls[0].Text; strings.Contains(text, secret) || !strings.Contains(text, "[…cut…]") {
		t.Errorf("shown as %.100s", text)
	}
}

func TestAHostsNameMayHaveCapitals(t *testing.T) {
	cfg := config.Config{Hosts: map[string]string{"Claude": "hold", "GEMINI": "prompt", "Codex": "prompt"}}
	for host, want := range map[string]bool{"claude": true, "gemini": false, "codex": true, "cursor": true, "vscode": false} {
		if got := Applies(cfg, host); got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}

func take(record Record) bool { return takeRelease(record) }

func release(record Record) error { return Release(context.Background(), nil, record) }
