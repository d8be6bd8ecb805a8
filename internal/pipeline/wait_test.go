package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

// inProject runs test with testhome's project, which has unsaved work.
func inProject(t *testing.T, answer gate.Verdict, test func(b *bench, app string)) {
	t.Helper()
	withBenchIn(t, testhome.New, answer, func(b *bench) { test(b, filepath.Join(b.home, "app")) })
}

func (b *bench) events() (events []ledger.Event) {
	b.t.Helper()
	reader, err := ledger.Open()
	if err == nil {
		err = reader.Rest(func(e ledger.Event) error { events = append(events, e); return nil })
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return events
}

func (b *bench) snapshots() int {
	entries, _ := os.ReadDir(state.Path("snapshots", "calls"))
	return len(entries)
}

func TestAKillComesBeforeEverything(t *testing.T) {
	inProject(t, gate.Allow, func(b *bench, _ string) {
		b.killed = func(bool) bool { return true }
		b.Misuse = errors.New("bad flag")
		for _, stdin := range []string{
			b.call(ordinary), b.call("git reset --hard"), b.call(ordinary, `"gate_self_test":true`), b.sample("claude/permission-request"),
			"", "not JSON", b.call(ordinary)[:60], strings.Replace(b.call(ordinary), `"ls"`, "7", 1),
		} {
			b.want("deny", stdin, "kill switch")
		}
		b.wantAsked(0)
		if b.snapshots() > 0 {
			t.Error("work was saved for a refused call")
		}
	})
}

func TestARefusedCallLeavesNoSnapshot(t *testing.T) {
	inProject(t, gate.Deny, func(b *bench, _ string) {
		const reset = "git reset --hard"
		b.want("deny", b.call(reset), "refused")
		b.phone = func(context.Context) gate.Verdict { return gate.Ask }
		b.want("deny", b.call(reset, `"turn_id":"t"`), "gate approve")
		b.killed = func(fresh bool) bool { return fresh }
		b.want("deny", b.call(reset), "kill switch")
		if b.snapshots() > 0 {
			t.Errorf("%d snapshots are left", b.snapshots())
		}
		b.killed = nil
		if b.want("ask", b.call(reset), "Can be undone"); b.snapshots() != 1 {
			t.Errorf("a call that may still run has %d snapshots", b.snapshots())
		}
	})
}

func TestAKillEndsTheWait(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		var killed atomic.Bool
		var cause error
		b.killed = func(bool) bool { return killed.Load() }
		b.phone = func(ctx context.Context) gate.Verdict {
			killed.Store(true)
			<-ctx.Done()
			cause = context.Cause(ctx)
			return gate.Allow
		}
		if b.want("deny", b.call(risky), "kill switch"); !errors.Is(cause, gate.ErrStopped) {
			t.Errorf("the question ended by %v", cause)
		}
	})
}

func TestWorkDoneDuringTheWaitIsSaved(t *testing.T) {
	for verdict, answer := range map[string]gate.Verdict{"allow": gate.Allow, "ask": gate.Ask} {
		inProject(t, answer, func(b *bench, app string) {
			b.phone = func(context.Context) gate.Verdict {
				testhome.Write(b.t, app, map[string]string{"src/util.js": "new work", "README.md": "more"})
				return answer
			}
			b.want(verdict, b.call("git reset --hard"))
			events := b.events()
			if undo := events[len(events)-1].Undo; !strings.Contains(undo, "3 files") || b.snapshots() != 1 {
				t.Errorf("%d snapshots; %q", b.snapshots(), undo)
			}
		})
	}
}

func TestAYesIsVoidIfTheCallHasBecomeAnother(t *testing.T) {
	for name, c := range map[string]struct {
		command, config, verdict, reason string
		change                           map[string]string
	}{
		"a script is edited":   {command: "sh scripts/tidy.sh", change: map[string]string{"scripts/tidy.sh": "./other"}, verdict: "ask", reason: "tidy.sh has changed"},
		"another branch":       {command: "git push --force", change: map[string]string{".git/HEAD": "ref: refs/heads/main\n"}, verdict: "ask", reason: "history of main"},
		"work with no undo":    {command: "git reset --hard", config: "[snapshot]\noff = true\n", change: map[string]string{"README.md": "x"}, verdict: "ask", reason: "README.md"},
		"a rule now denies it": {command: risky, change: map[string]string{".gate.toml": `rules = [{ verdict = "deny", command = "git push" }]`}, verdict: "deny", reason: "a rule denies"},
		"another database":     {command: "prisma migrate reset", change: map[string]string{".env": "DATABASE_URL=postgres://db.example.com/shop\n"}, verdict: "ask", reason: "db.example.com/shop"},
		"an unrelated edit":    {command: risky, change: map[string]string{"README.md": "x"}, verdict: "allow"},
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, gate.Allow, func(b *bench, app string) {
				b.configure(c.config)
				b.NewGate = func(cfg config.Config, _ error) *gate.Gate { return &gate.Gate{Policy: cfg.For} }
				b.phone = func(context.Context) gate.Verdict { testhome.Write(b.t, app, c.change); return gate.Allow }
				b.want(c.verdict, b.call(c.command), c.reason)
			})
		})
	}
}

func TestAQuestionIsRecordedBeforeItIsAnswered(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		var waiting []ledger.Event
		b.phone = func(context.Context) gate.Verdict { waiting = b.events(); return gate.Allow }
		b.want("allow", b.call(risky))
		if len(waiting) != 1 || waiting[0].Kind != ledger.Sent || waiting[0].SentTo != "phone.example" || waiting[0].Subject() != risky {
			t.Errorf("during the wait the ledger had %+v", waiting)
		}
	})
}

func TestAHeldCallKeepsNoCredentialFile(t *testing.T) {
	for _, name := range []string{".pgpass", ".netrc", ".aws/credentials"} {
		withBench(t, gate.Ask, func(b *bench) {
			b.want("deny", fmt.Sprintf(`{"hook_event_name":"BeforeTool","session_id":"s","cwd":%q,"tool_name":"write_file","tool_input":{"file_path":%q,"content":"db:5432:app:me:plover"}}`,
				filepath.Join(b.home, "app"), filepath.Join(b.home, name)), "gate approve")
			held, err := approval.List()
			if shown := fmt.Sprint(held); err != nil || strings.Contains(shown, "plover") || !strings.Contains(shown, name) {
				t.Errorf("held as %s, %v", shown, err)
			}
		})
	}
}

func TestTheLedgerNamesTheTarget(t *testing.T) {
	withBench(t, gate.Allow, func(b *bench) {
		b.want("allow", b.call("dropdb -h prod.example.com shop"))
		events := b.events()
		if last := events[len(events)-1]; last.Target != "prod.example.com/shop" || last.TargetClass != "production" {
			t.Errorf("%+v", last)
		}
	})
}
