package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/approval/away"
	"agentgate/internal/approval/grant"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/remote"
)

const plainPush = "git push origin feature/login:main"

// whileAway runs test in a project, with the person away and a phone that does not answer.
func whileAway(t *testing.T, test func(b *bench, app string)) {
	t.Helper()
	inProject(t, gate.Ask, func(b *bench, app string) {
		b.t.Setenv("CI", "")
		b.configure("away = true\n")
		b.open = map[string]gate.Answer{}
		test(b, app)
	})
}

func (b *bench) commit(app string) {
	b.t.Helper()
	cmd := exec.Command("git", "commit", "-qam", "more")
	cmd.Dir = app
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("%v: %s", err, out)
	}
}

func (b *bench) inRun(session, command string) string {
	return strings.Replace(b.call(command), `"session_id":"s"`, `"session_id":"`+session+`"`, 1)
}

func TestAParkedCallRingsOnceAndALateYesCountsOnce(t *testing.T) {
	whileAway(t, func(b *bench, _ string) {
		b.want("deny", b.call(plainPush), "parked", "other work")
		b.want("deny", b.call(plainPush), "parked")
		b.want("pass", b.call(ordinary))
		b.wantAsked(1)

		b.answerLate(gate.Answer{Verdict: gate.Allow, By: "Pixel", Message: "go on"})
		b.down = errors.New("unreachable")
		b.want("deny", b.call(plainPush), "parked")
		b.down = nil
		b.want("deny", b.call(plainPush+" --tags"), "parked")
		b.wantAsked(1)
		b.want("allow", b.call(plainPush), "go on")
		b.wantAsked(0)
		b.want("deny", b.call(plainPush), "parked")
		b.wantAsked(1)
	})
}

func TestALateNoIsPassedOn(t *testing.T) {
	whileAway(t, func(b *bench, _ string) {
		b.want("deny", b.call(plainPush), "parked")
		b.answerLate(gate.Answer{Verdict: gate.Deny, Message: "open a pull request"})
		if reply := b.want("deny", b.call(plainPush), "open a pull request"); strings.Contains(reply, "parked") {
			t.Errorf("still parked: %s", reply)
		}
	})
}

func TestALateYesIsVoid(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		change  func(b *bench, app string)
	}{
		"after a new commit":                       {plainPush, func(b *bench, app string) { b.commit(app) }},
		"after an edit that the line would commit": {"git commit -am x && " + plainPush, func(b *bench, app string) { testhome.Write(b.t, app, map[string]string{"src/app.js": "other"}) }},
		"after a script's edit": {"sh scripts/tidy.sh", func(b *bench, app string) {
			testhome.Write(b.t, app, map[string]string{"scripts/tidy.sh": "rm -rf ~/Documents; ./more"})
		}},
		"once the remote has another address": {plainPush, func(b *bench, app string) {
			testhome.Git(b.t, app, "config remote.origin.pushurl git@other.example:company/app.git")
		}},
		"once it lands on another cluster": {"kubectl delete pod web", func(b *bench, app string) {
			testhome.Write(b.t, filepath.Dir(app), map[string]string{".kube/config": "current-context: other\n"})
		}},
		"a day later":  {plainPush, func(*bench, string) { time.Sleep(24 * time.Hour) }},
		"under a kill": {plainPush, func(b *bench, _ string) { b.killed = func(fresh bool) bool { return fresh } }},
		"if its record is damaged": {plainPush, func(*bench, string) {
			held, _ := filepath.Glob(state.Path("*", "*.json"))
			for _, path := range held {
				_ = os.Truncate(path, 100)
			}
		}},
	} {
		for _, from := range []string{"the phone", "the desk"} {
			t.Run(name+" from "+from, func(t *testing.T) {
				whileAway(t, func(b *bench, app string) {
					b.want("deny", b.call(c.command), "parked")
					if b.answerLate(gate.Answer{Verdict: gate.Allow}); from == "the desk" {
						b.release()
					}
					c.change(b, app)
					b.want("deny", b.call(c.command))
				})
			})
		}
	}
}

func TestALateYesOutlivesUnrelatedWork(t *testing.T) {
	whileAway(t, func(b *bench, app string) {
		b.want("deny", b.call("npm test && "+plainPush), "parked")
		b.release()
		testhome.Write(b.t, app, map[string]string{"README.md": "other work"})
		time.Sleep(20 * time.Hour)
		b.want("allow", b.call("npm test && "+plainPush))
	})
}

func TestHooksThatRaceGetOneAllow(t *testing.T) {
	for _, from := range []string{"the phone", "the desk"} {
		whileAway(t, func(b *bench, _ string) {
			b.want("deny", b.call(plainPush), "parked")
			if b.answerLate(gate.Answer{Verdict: gate.Allow}); from == "the desk" {
				b.release()
			}
			time.Sleep(time.Second)
			var allowed atomic.Int32
			var racers sync.WaitGroup
			for i := range 6 {
				racers.Go(func() {
					if reply, _ := b.Run(strings.NewReader(b.inRun(fmt.Sprint("s", i%2), plainPush))); strings.Contains(reply.Stdout, `"allow"`) {
						allowed.Add(1)
					}
				})
			}
			if racers.Wait(); allowed.Load() != 1 {
				t.Errorf("a yes from %s allowed %d calls", from, allowed.Load())
			}
		})
	}
}

func TestWhatTurnsAwayOn(t *testing.T) {
	inProject(t, gate.Ask, func(b *bench, _ string) {
		b.want("ask", b.call(plainPush))
		_ = away.Set(time.Hour)
		b.want("deny", b.call(plainPush), "parked")
		b.want("deny", "not JSON")
		time.Sleep(time.Hour)
		b.want("ask", b.call(plainPush))

		b.standing.Away = true
		b.want("deny", b.call(plainPush), "parked")
		b.standing = remote.Standing{Back: true}
		_ = away.Set(0)
		b.want("ask", b.call(plainPush))

		b.t.Setenv("GATE_AWAY", "1")
		b.want("deny", b.call(plainPush), "parked")
		for _, command := range []string{"gate away", "gate allow --run", "gate allow --list 12", "sh -c 'gate back'"} {
			b.want("deny", b.call(command), "the person's alone")
		}
		b.want("pass", b.call("gate allow --list"))
	})
}

func TestAwaySavedWorkGoesAhead(t *testing.T) {
	whileAway(t, func(b *bench, _ string) {
		for _, command := range []string{"git reset --hard", "rm -rf notes", "git stash drop"} {
			b.want("pass", b.call(command))
		}
		if b.wantAsked(0); b.snapshots() != 3 || b.events()[0].By != approval.ByAway {
			t.Errorf("%d snapshots, and %+v", b.snapshots(), b.events()[0])
		}
		for _, command := range []string{"git reset --hard && " + plainPush, "rm -rf ~/Documents", "git ls-files -o | xargs rm", "rm -rf notes .claude/settings.json"} {
			b.want("deny", b.call(command), "parked")
		}
		b.t.Setenv("CI", "true")
		b.want("deny", b.call("git reset --hard"), "parked")
		b.t.Setenv("CI", "")
		b.configure("away = true\n[snapshot]\noff = true\n")
		b.want("deny", b.call("git clean -fd"), "parked")
	})
}

func TestAGrantIsNoWiderThanItsWords(t *testing.T) {
	inProject(t, gate.Allow, func(b *bench, app string) {
		b.scope = gate.ForRun
		b.want("allow", b.call(plainPush))
		if b.wantAsked(1); b.offered[0].Words != "plain pushes to origin/main, for this run" || b.shown[0].Words != b.offered[0].Words {
			t.Errorf("offered %+v, and listed %+v", b.offered, b.shown)
		}
		b.phone = func(context.Context) gate.Verdict { return gate.Ask }
		b.commit(app)
		b.want("allow", b.call("git push -u origin HEAD:main"), "plain pushes to origin/main")
		b.want("pass", b.call("curl https://example.com; "+plainPush))
		b.wantAsked(0)
		for _, stdin := range []string{
			b.inRun("other", plainPush), b.call(risky), b.call("git push origin +HEAD:main"), b.call("git push origin HEAD:master"), b.call("git push fork HEAD:main"),
			b.call("git push origin :main"), b.call("git push origin HEAD:main HEAD:master"), b.call("git -C ../clean push origin HEAD:main"),
			b.call("git -c remote.origin.url=https://example.net/x push origin HEAD:main"), b.call("GIT_DIR=../clean/.git " + plainPush), b.call(plainPush + "; terraform destroy"),
		} {
			b.want("ask", stdin)
		}

		b.down = errors.New("unreachable")
		b.want("ask", b.call(plainPush))
		b.down, b.killed = nil, func(fresh bool) bool { return fresh }
		b.want("deny", b.call(plainPush), "kill switch")
		b.killed, b.standing.RevokedGrants = nil, []string{b.shown[0].ID}
		if b.want("ask", b.call(plainPush)); len(b.shown) > 0 {
			t.Errorf("still listed: %+v", b.shown)
		}
	})
}

func TestAGrantWithNoTargetCoversTheExactCall(t *testing.T) {
	inProject(t, gate.Allow, func(b *bench, app string) {
		const deploy = "sh deploy.sh"
		testhome.Write(b.t, app, map[string]string{"deploy.sh": "npm publish"})
		b.scope = gate.ForProject
		b.want("allow", b.call(deploy))
		b.want("allow", b.call("echo x > .claude/settings.json"), "only once")
		b.phone = func(context.Context) gate.Verdict { return gate.Ask }
		b.want("ask", b.call("echo x > .claude/settings.json"))
		b.want("allow", b.inRun("other", deploy))
		b.want("ask", b.call(deploy+" now"))
		testhome.Write(b.t, app, map[string]string{"deploy.sh": "npm publish; ./more"})
		b.want("ask", b.call(deploy))
		testhome.Write(b.t, app, map[string]string{"deploy.sh": "npm publish"})
		time.Sleep(grant.Lasts)
		b.want("ask", b.call(deploy))
	})
}

func TestADamagedGrantAllowsNothing(t *testing.T) {
	inProject(t, gate.Allow, func(b *bench, _ string) {
		b.scope = gate.ForProject
		b.want("allow", b.call(plainPush))
		b.phone = func(context.Context) gate.Verdict { return gate.Ask }
		files, _ := filepath.Glob(filepath.Join(grant.Dir(), "*.json"))
		whole, _ := os.ReadFile(files[0])
		for _, damaged := range []string{"", "{}", string(whole[:len(whole)/2]), strings.Replace(string(whole), `"version":1`, `"version":2`, 1), strings.Replace(string(whole), "T00:00", "T00:01", 1)} {
			_ = os.WriteFile(files[0], []byte(damaged), 0o600)
			time.Sleep(time.Hour)
			b.want("ask", b.call(plainPush))
		}
	})
}

func TestTheAgentHearsOfALateYesOnceAtEachMoment(t *testing.T) {
	whileAway(t, func(b *bench, app string) {
		finish := func(again bool) string {
			return fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"s","cwd":%q,"stop_hook_active":%v}`, app, again)
		}
		b.want("deny", b.call(plainPush), "parked")
		if b.want("pass", finish(false)); !b.ended {
			t.Error("the card does not say that the run has ended")
		}
		b.answerLate(gate.Answer{Verdict: gate.Allow})
		b.want("pass", finish(true))
		b.killed = func(bool) bool { return true }
		b.want("pass", finish(false))
		b.killed = nil
		b.want("block", finish(false), "now approved", plainPush)
		b.want("pass", finish(false))

		if reply := b.want("pass", b.inRun("other", ordinary)); reply != "" {
			t.Errorf("another run was told %s", reply)
		}
		b.want("pass", b.call(ordinary), "additionalContext", "now approved")
		if reply := b.want("pass", b.call(ordinary)); reply != "" {
			t.Errorf("told again: %s", reply)
		}
		b.want("allow", b.call(plainPush))
		if approval.HasKeptCalls("s") {
			t.Error("the run still pays for a call that is settled")
		}
	})
}
