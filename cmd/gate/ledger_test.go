package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"agentgate/internal/testkit/testhome"
)

func ledgerHook(ctx context.Context, dir, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "gate", "hook")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s1","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, dir, command))
	return cmd
}

func TestLedgerHoldsEveryAnsweredCall(t *testing.T) {
	home, random := testhome.Empty(t), rand.New(rand.NewPCG(1, 2))
	var answered sync.Map
	for round := range 3 {
		var group sync.WaitGroup
		for i := range 64 {
			life := time.Minute
			if random.IntN(3) == 0 {
				life = time.Duration(random.Int64N(int64(10 * time.Millisecond << (2 * round))))
			}
			group.Go(func() {
				// A denial is printed, so even a hook that is killed later may have answered.
				command := fmt.Sprintf("rm -rf ~ # call %d.%d", round, i)
				var answer strings.Builder
				cmd := ledgerHook(t.Context(), home, command)
				cmd.Stdout = &answer
				if err := cmd.Start(); err != nil {
					t.Error(err)
					return
				}
				defer time.AfterFunc(life, func() { _ = cmd.Process.Kill() }).Stop()
				if err := cmd.Wait(); err == nil || answer.Len() > 0 {
					answered.Store(command, true)
				}
			})
		}
		group.Wait()
	}
	if out, err := exec.Command("gate", "audit", "verify").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	listed, err := exec.Command("gate", "audit", "--json", "--last", "0").Output()
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for command := range answered.Range {
		if count++; !strings.Contains(string(listed), fmt.Sprintf("%q", command)) {
			t.Errorf("%q was answered but not recorded", command)
		}
	}
	if t.Logf("%d of %d answered", count, 3*64); count < 64 {
		t.Error("too few to show anything")
	}
}

func TestAuditFollows(t *testing.T) {
	home := testhome.Empty(t)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	follower := exec.CommandContext(ctx, "gate", "audit", "--follow", "--json")
	out, err := follower.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	events := json.NewDecoder(out)
	for want := 1; want <= 3; want++ {
		if err := ledgerHook(ctx, home, "true").Run(); err != nil {
			t.Fatal(err)
		}
		var event struct{ Seq int }
		if err := events.Decode(&event); err != nil || event.Seq != want {
			t.Errorf("got event %d, want %d: %v", event.Seq, want, err)
		}
	}
	stop()
	_ = follower.Wait() // it was killed
}
