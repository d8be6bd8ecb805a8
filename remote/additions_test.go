package remote

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire/policy"
	"agentgate/internal/testkit/testserver"
	"agentgate/policycache"
)

// own makes a script that of gate-server.
func own(s script) script {
	s.Watchable, s.Version = true, "1"
	return s
}

func TestTheServerAndTheLedgerGetOneEnding(t *testing.T) {
	silence := func(action string) []testserver.Rule { return rules("*", policy.PushOnly, 1, action) }
	for want, c := range map[string]struct {
		script script
		told   string // the request that tells the server, if it does not know by itself
	}{
		"expired":          {script{Rules: silence("escalate")}, "cancel_question"},
		"denied":           {script{Rules: silence("deny")}, "cancel_question"},
		"approved":         {script{Rules: silence("approve")}, "cancel_question"},
		"withdrawn":        {script{Broken: faults{"wait_for_answer": 500}}, "cancel_question"},
		"approved_by_rule": {script{Rules: rules("Bash(git push:*)", policy.PushOnly, 0, "approve")}, "ask_user"},
		"deferred":         {script{Answer: "defer"}, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			server, p := start(t, own(c.script))
			p.ApproveOnTimeout = true
			if got := settle(p, risky); got.Ending != want {
				t.Errorf("ended as %q, want %q", got.Ending, want)
			}
			if told := server.Seen(c.told); c.told != "" && !strings.Contains(told[len(told)-1], `"status":"`+want+`"`) {
				t.Errorf("for %s the server was told %q", want, told)
			}
		})
	}
}

func TestAWaitIsSentAsALength(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, own(script{Rules: rules("*", policy.PushOnly, 2, "escalate")}))
		if settle(p, risky); !strings.Contains(server.Seen("ask_user")[0], `"waitMs":2000`) {
			t.Errorf("sent %s", server.Seen("ask_user"))
		}
	})
}

func TestARemovedRuleStopsApprovingAtOnce(t *testing.T) {
	standing := script{Rules: rules("Bash(git push:*)", policy.PushOnly, 0, "approve")}
	for _, s := range []script{standing, own(standing)} {
		synctest.Test(t, func(t *testing.T) {
			server, p := start(t, s)
			before := settle(p, risky)
			server.Change(func(s *script) { s.Rules, s.Version = nil, strings.Replace(s.Version, "1", "2", 1) })
			if after := settle(p, risky); before.Verdict != gate.Allow || after.Verdict != gate.Ask {
				t.Errorf("version %q: %v, then %v", s.Version, before.Verdict, after.Verdict)
			}
		})
	}
}

func TestAPolicyChangedDuringTheWaitDoesNotApprove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, own(script{Rules: rules("*", policy.PushOnly, 1, "approve")}))
		p.ApproveOnTimeout = true
		time.AfterFunc(time.Second/2, func() { server.Change(func(s *script) { s.Rules, s.Version = nil, "2" }) })
		if got := settle(p, risky); got.Verdict != gate.Ask {
			t.Errorf("got %v, %q", got.Verdict, got.Reason)
		}
	})
}

func TestRevokingAKeyLiftsItsKillAndEndsItsWatcher(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, own(script{Kill: true}))
		done := make(chan error)
		go func() { done <- p.Watch(t.Context()) }()
		eventually(t, p.Cache.AnyKilled)
		server.Change(func(s *script) { s.Revoked = true })
		if err := <-done; err != nil || p.Cache.AnyKilled() || !p.Cache.Unwatchable() {
			t.Errorf("the watcher ended with %v; killed: %v", err, p.Cache.AnyKilled())
		}
		_ = p.Cache.SetKilled(policycache.Everything, true)
		if got := settle(p, risky); got.Verdict != gate.Ask || !strings.Contains(got.Reason, "key was revoked") {
			t.Errorf("with no watcher: %v, %q", got.Verdict, got.Reason)
		}

		// A proxy's refusal lifts nothing, and the reason names the way out.
		server.Change(func(s *script) { s.Revoked, s.Broken = false, faults{"*": 401} })
		_ = p.Cache.SetKilled(policycache.Everything, true)
		if got := settle(p, risky); got.Verdict != gate.Deny || !strings.Contains(got.Reason, "gate logout") {
			t.Errorf("behind a proxy: %v, %q", got.Verdict, got.Reason)
		}
	})
}

func TestTheWatcherNoticesSilenceInSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, own(script{}))
		go func() { _ = p.Watch(t.Context()) }()
		eventually(t, p.Cache.Watchable)
		time.Sleep(time.Second)
		server.Change(func(s *script) { s.Broken = faults{"mode": testserver.Hang} })
		time.Sleep(time.Second) // a poll now hangs, and will never hear of the kill
		server.Change(func(s *script) { s.Broken, s.Kill = nil, true })
		time.Sleep(4 * time.Second)
		if polls := server.Seen("mode"); !p.Cache.AnyKilled() || !strings.Contains(polls[len(polls)-1], "watch=v2") {
			t.Errorf("killed: %v, after %q", p.Cache.AnyKilled(), polls)
		}
	})
}
