package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/config"
	"agentgate/internal/run"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

const (
	ordinary     = "ls"
	risky        = "git push --force origin main"
	catastrophic = "rm -rf ~"
)

// A bench is a hook with a scratch home, a phone and a kill switch.
type bench struct {
	Hook
	t      *testing.T
	home   string
	phone  func(context.Context) gate.Verdict
	asked  atomic.Int32
	killed func(fresh bool) bool
	far
}

// withBench runs test on a clock that moves only while every step waits, so
// that only a stuck step runs out of time, however slow the machine is.
func withBench(t *testing.T, answer gate.Verdict, test func(*bench)) {
	t.Helper()
	withBenchIn(t, testhome.Empty, answer, test)
}

func withBenchIn(t *testing.T, home func(testing.TB) string, answer gate.Verdict, test func(*bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, home: home(t), phone: func(context.Context) gate.Verdict { return answer }}
		if err := os.MkdirAll(filepath.Join(b.home, "app"), 0o700); err != nil {
			t.Fatal(err)
		}
		b.Hook = Hook{
			Deadline:      20 * time.Second,
			NewGate:       func(config.Config, error) *gate.Gate { return new(gate.Gate) },
			Connect:       func(_ config.Config, sending func(string)) approval.Link { return phoneLink{b, sending} },
			Interruptible: func(ctx context.Context) context.Context { return ctx },
		}
		t.Cleanup(func() { // abandoned steps end before their home is removed
			time.Sleep(b.Deadline)
			synctest.Wait()
		})
		test(b)
	})
}

type phoneLink struct {
	*bench
	sending func(host string)
}

func (phoneLink) Connected() bool { return true }

func (b phoneLink) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	b.sending("phone.example")
	b.asked.Add(1)
	return b.ask(q, b.phone(ctx)), nil
}

func (b *bench) Killed(_ context.Context, _ string, fresh bool) (bool, error) {
	return b.killed != nil && b.killed(fresh), nil
}

// call is Claude Code's, unless more fields make it another host's.
func (b *bench) call(command string, more ...string) string {
	return fmt.Sprintf(`{%s"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`,
		strings.Join(append(more, ""), ","), filepath.Join(b.home, "app"), command)
}

func (b *bench) sample(name string, replace ...string) string {
	data, err := os.ReadFile("../../testdata/payloads/" + name + ".json")
	if err != nil {
		b.t.Fatal(err)
	}
	return strings.NewReplacer(append(replace, testhome.CaseHome, b.home)...).Replace(string(data))
}

// want runs the hook, and checks its verdict and that the reply holds each phrase.
func (b *bench) want(verdict, stdin string, phrases ...string) string {
	b.t.Helper()
	return b.wantFrom(verdict, strings.NewReader(stdin), phrases...)
}

func (b *bench) wantFrom(verdict string, stdin io.Reader, phrases ...string) string {
	b.t.Helper()
	time.Sleep(time.Millisecond) // so that this call comes after the last
	began := time.Now()
	reply, _ := b.Run(stdin)
	if took := time.Since(began); took >= b.Deadline {
		b.t.Errorf("answered after %v, with a deadline of %v", took, b.Deadline)
	}
	got := "pass"
	for _, path := range []string{"hookSpecificOutput.permissionDecision", "permissionDecision", "permission", "decision", "hookSpecificOutput.decision.behavior"} {
		if value := gjson.Get(reply.Stdout, path); value.Exists() {
			got = value.Str
		}
	}
	if reply.Code == 2 {
		got = "deny"
	}
	if got != verdict {
		b.t.Errorf("got %s, want %s: %+v", got, verdict, reply)
	}
	for _, phrase := range phrases {
		if !strings.Contains(reply.Stdout+reply.Stderr, phrase) {
			b.t.Errorf("no %q in %+v", phrase, reply)
		}
	}
	return reply.Stdout
}

func (b *bench) wantAsked(times int32) {
	b.t.Helper()
	if got := b.asked.Swap(0); got != times {
		b.t.Errorf("the person was asked %d times, want %d", got, times)
	}
}

func (b *bench) release() {
	b.t.Helper()
	calls, err := approval.List()
	if err != nil || len(calls) != 1 {
		b.t.Fatalf("held: %v, %v", calls, err)
	}
	if err := approval.Release(b.t.Context(), phoneLink{bench: b}, calls[0]); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) configure(text string) {
	if err := state.WriteFile(config.Path(), []byte(text)); err != nil {
		b.t.Fatal(err)
	}
}

func TestStdinLeftOpen(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		stuck, writer := io.Pipe()
		defer writer.Close()
		b.wantFrom("deny", io.MultiReader(strings.NewReader("\ufeff"+b.call(catastrophic)), stuck))
		b.wantFrom("ask", io.MultiReader(strings.NewReader(`{"tool`), stuck), "out of time while reading stdin")
		b.Host = "codex"
		b.wantFrom("deny", stuck, "out of time while reading stdin")
	})
}

func TestAFailingStepBecomesAQuestion(t *testing.T) {
	for name, fail := range map[string]func(*bench){
		"internal error": func(*bench) { panic("oops") },
		"out of time":    func(b *bench) { <-b.t.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			withBench(t, gate.Allow, func(b *bench) {
				b.killed = func(bool) bool { fail(b); return false }
				b.want("deny", b.call(catastrophic))
				b.phone = func(context.Context) gate.Verdict { return gate.Ask }
				b.want("ask", b.call(ordinary), name)
				b.want("ask", b.call(risky), name)
				b.want("deny", b.call(risky, `"turn_id":"t"`))
				b.NewGate = func(config.Config, error) *gate.Gate { fail(b); return nil }
				b.want("ask", b.call(ordinary), name)
				b.NewGate = func(config.Config, error) *gate.Gate {
					return &gate.Gate{Policy: func(string) (gate.Policy, error) { fail(b); return gate.Policy{}, nil }}
				}
				b.want("ask", b.call(risky))
			})
		})
	}
}

func TestMisuseAsksButNeverSoftens(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		b.Misuse = errors.New("bad flag")
		b.want("ask", b.call(ordinary), "bad flag")
		b.want("deny", b.call(catastrophic))
	})
}

func TestUnwritableStateChangesNoVerdict(t *testing.T) {
	withBench(t, gate.Allow, func(b *bench) {
		testhome.Write(b.t, filepath.Dir(state.Path()), map[string]string{"gate": "a file in the folder's place"})
		b.want("pass", b.call(ordinary))
		b.want("allow", b.call(risky))
		b.want("deny", b.call(catastrophic))
		b.phone = func(context.Context) gate.Verdict { return gate.Ask }
		b.want("deny", b.call(risky, `"turn_id":"t"`), "could not be held")
	})
}

func TestInterruptionWaitsForTheWithdrawal(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		var giveUp context.CancelFunc
		var withdrawn atomic.Bool
		b.Interruptible = func(ctx context.Context) context.Context {
			ctx, giveUp = context.WithCancel(ctx)
			return ctx
		}
		b.want("pass", b.call(ordinary))
		if giveUp != nil {
			b.t.Error("an ordinary call set up signals")
		}
		b.phone = func(ctx context.Context) gate.Verdict {
			giveUp()
			<-ctx.Done()
			time.Sleep(20 * time.Millisecond)
			withdrawn.Store(true)
			return gate.Ask
		}
		if b.want("ask", b.call(risky)); !withdrawn.Load() {
			b.t.Error("the hook answered before the question was withdrawn")
		}
	})
}

func TestOneQuestionForOneCall(t *testing.T) {
	withBench(t, gate.Allow, func(b *bench) {
		twice := func(first, second string, questions int32) {
			t.Helper()
			b.want("allow", first)
			b.want("allow", second)
			b.wantAsked(questions)
			_ = os.RemoveAll(state.Path("held"))
		}
		byID := func(id string) string { return b.call(risky, `"tool_use_id":"`+id+`"`) }
		stamped := func(at time.Time) string { return b.call(risky, `"timestamp":"`+at.Format(time.RFC3339Nano)+`"`) }
		now := time.Now().Truncate(time.Second).Add(time.Millisecond)
		cursor := func(name string, more ...string) string {
			return b.sample("cursor/"+name, append(more, "go test ./...", risky)...)
		}
		twice(byID("a"), byID("a"), 1)
		twice(byID("a"), byID("b"), 2)
		twice(byID("a"), b.call(risky+" topic", `"tool_use_id":"a"`), 2)
		twice(b.call(risky), b.call(risky), 2)
		twice(stamped(now), stamped(now), 1)
		twice(stamped(now), stamped(now.Add(time.Millisecond)), 2)
		twice(stamped(now.AddDate(0, 0, -1)), stamped(now.AddDate(0, 0, -1)), 2)
		twice(cursor("shell-pretooluse"), cursor("shell"), 1)

		withoutID := cursor("shell", "tool_use_id", "other")
		b.want("allow", cursor("shell-pretooluse"))
		twice(withoutID, withoutID, 2)
	})
}

func TestAPendingQuestionIsShared(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		b.phone = func(context.Context) gate.Verdict { time.Sleep(time.Second); return gate.Allow }
		var done sync.WaitGroup
		for range 4 {
			done.Go(func() { b.want("allow", b.call(risky)) })
		}
		done.Wait()
		b.wantAsked(1)
	})
}

func TestThePermissionPromptIsNotASecondQuestion(t *testing.T) {
	withBench(t, gate.Allow, func(b *bench) {
		b.want("pass", b.sample("claude/permission-request", "go test ./...", risky))
		b.wantAsked(0)
	})
}

func TestHoldAndRelease(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		codex := func(id string) string { return b.call(risky, `"turn_id":"t","tool_use_id":"`+id+`"`) }
		b.want("deny", codex("1"), "gate approve")
		b.wantAsked(1)
		b.release()
		b.want("pass", codex("2"))
		b.want("pass", codex("2")) // a second hook file
		b.wantAsked(0)
		b.want("deny", codex("3"), "gate approve")

		b.release()
		b.killed = func(fresh bool) bool { return fresh }
		b.want("deny", codex("4"), "kill switch")
	})
}

func TestTheSettingChoosesHoldingOrThePrompt(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		for setting, verdicts := range map[string]string{
			"":       "deny deny deny deny ask ask ask",
			"prompt": "deny deny ask ask ask ask ask",
			"hold":   "deny deny deny deny deny deny deny",
		} {
			for i, host := range strings.Fields("codex windsurf cursor gemini claude vscode copilot") {
				b.configure("")
				if setting != "" {
					b.configure(fmt.Sprintf("[hosts]\n%s = %q\n", host, setting))
				}
				b.want(strings.Fields(verdicts)[i], b.sample(host+"/shell", "go test ./...", risky, "echo hi", risky))
			}
		}
	})
}

func TestSelfTestLeavesNoTrace(t *testing.T) {
	withBench(t, gate.Allow, func(b *bench) {
		const selfTest = `"gate_self_test":true`
		b.want("ask", b.call(risky, selfTest))
		b.want("deny", b.call(risky, selfTest, `"turn_id":"t"`))
		b.want("pass", b.sample("claude/post-tool", `"hook_event_name"`, selfTest+`,"hook_event_name"`))
		b.wantAsked(0)
		if _, err := os.Stat(state.Path()); err == nil {
			b.t.Error("the self-test wrote state")
		}
		b.want("pass", b.call(ordinary))
		b.want("pass", b.call(ordinary))
		if at, ok := run.LastSeen("claude"); !ok || time.Since(at) > time.Minute || at.After(time.Now()) {
			b.t.Errorf("last seen %v, %v", at, ok)
		}
		if _, ok := run.LastSeen("codex"); ok {
			b.t.Error("a host that never called was seen")
		}
	})
}

func TestACommandIsConfinedOnce(t *testing.T) {
	withBench(t, gate.Allow, func(b *bench) {
		b.configure("[sandbox]\nwrap = true\n")
		const command, path = risky + ` # it's a \ b`, "hookSpecificOutput.updatedInput.command"
		wrapped := gjson.Get(b.want("allow", b.call(command, `"tool_use_id":"a"`), " run "), path).Str
		if again := gjson.Get(b.want("allow", b.call(wrapped, `"tool_use_id":"a"`)), path).Str; again != wrapped {
			b.t.Errorf("wrapped as %s, then as %s", wrapped, again)
		}
		b.wantAsked(1)
		b.want("pass", b.call(ordinary), "updatedInput")
	})
}

func TestOutputIsScreened(t *testing.T) {
	withBench(t, gate.Ask, func(b *bench) {
		b.want("block", b.sample("codex/post-tool-mcp", "created #7", `crea\u202eted`), "1 invisible character", "created")
		b.want("pass", b.sample("codex/post-tool-mcp", `"type"`, `"text"`), "did not screen")
	})
}
