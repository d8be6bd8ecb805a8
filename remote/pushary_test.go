package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire/policy"
	"agentgate/internal/testkit/testserver"
	"agentgate/policycache"
)

const risky = "git push --force origin main"

type (
	script = testserver.Script
	faults = map[string]any
	counts = map[string]int
)

func rules(tool, mode string, seconds int, action string) []testserver.Rule {
	return []testserver.Rule{{Tool: tool, Mode: mode, Seconds: seconds, Action: action}}
}

// start gives a server and its client. Call it under synctest.Test, where waits are exact and cost nothing.
func start(t *testing.T, s script) (*testserver.Server, *Pushary) {
	t.Helper()
	server, transport := testserver.StartInMemory(s)
	t.Cleanup(server.Stop)
	p, err := NewPushary(server.URL, testserver.Key)
	if err != nil {
		t.Fatal(err)
	}
	p.server.client.Transport = transport
	p.Cache = &policycache.Cache{Dir: t.TempDir()}
	return server, p
}

// settle takes a line through a Gate, as if each of its commands had been judged risky.
func settle(p *Pushary, line string) gate.Decision {
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Second)
	defer cancel()
	judged := gate.Decision{Project: "/home/dev/app"}
	for command := range strings.SplitSeq(line, " && ") {
		at := strings.Index(line, command)
		judged.Findings = append(judged.Findings, gate.Finding{Summary: "loses work", Command: command, Start: at, End: at + len(command)})
	}
	call := gate.Call{Agent: "VS Code", Session: "s1", Tool: "run_in_terminal", Actions: []gate.Action{{Kind: gate.RunCommand, Command: line}}}
	return (&gate.Gate{Approver: p, KillSwitch: p}).Settle(ctx, call, judged)
}

type scenario struct {
	script script
	line   string
	optIn  bool
	want   gate.Verdict
	reason string
	calls  counts
}

func scenarios() map[string]scenario {
	approve, deny := rules("*", policy.PushOnly, 1, "approve"), rules("*", policy.PushOnly, 1, "deny")
	standing, folder := rules("Bash(git push:*)", policy.PushOnly, 0, "approve"), rules("Bash(rm -r build/*)", policy.PushOnly, 0, "approve")
	return map[string]scenario{
		"yes":                    {script: script{Answer: "yes"}, want: gate.Allow, calls: counts{"mode": 1, "policy": 1, "cancel_question": 0}},
		"yes as a stream":        {script: script{Answer: "yes", Stream: true}, want: gate.Allow},
		"yes as it is taken":     {script: script{Answer: "yes", Late: true}, want: gate.Allow},
		"no, with a message":     {script: script{Answer: "no", Message: "open a pull request"}, want: gate.Deny, reason: "open a pull request"},
		"Yes is not yes":         {script: script{Answer: "Yes"}, want: gate.Deny},
		"true is not yes":        {script: script{Answer: true}, want: gate.Deny},
		"no, and cancel fails":   {script: script{Rules: approve, Answer: "no", Late: true, Broken: faults{"cancel_question": 500}}, optIn: true, want: gate.Deny},
		"defer":                  {script: script{Answer: "defer"}, reason: "left this to the desk"},
		"silence":                {reason: "Nobody answered", calls: counts{"cancel_question": 1}},
		"silence, deny":          {script: script{Rules: deny}, want: gate.Deny},
		"silence, push first":    {script: script{Rules: rules("*", policy.PushFirst, 1, "deny")}},
		"silence, approve":       {script: script{Rules: approve}},
		"silence, opted in":      {script: script{Rules: approve}, optIn: true, want: gate.Allow},
		"window cut short":       {script: script{Rules: rules("*", policy.PushOnly, 600, "approve")}, optIn: true, reason: "Nobody answered", calls: counts{"cancel_question": 1}},
		"terminal only":          {script: script{Rules: rules("Bash", policy.TerminalOnly, 1, "deny")}, calls: counts{"ask_user": 0}},
		"notify only":            {script: script{Rules: rules("*", policy.NotifyOnly, 1, "deny")}, calls: counts{"ask_user": 0, "send_notification": 1}},
		"unknown mode":           {script: script{Rules: rules("*", "telepathy", 1, "deny"), Answer: "yes"}, want: gate.Allow},
		"live override":          {script: script{Override: policy.TerminalOnly, Answer: "yes"}, calls: counts{"ask_user": 0}},
		"standing yes":           {script: script{Rules: standing}, want: gate.Allow, reason: "Bash(git push:*)", calls: counts{"ask_user": 0}},
		"it carries no other":    {script: script{Rules: standing}, line: risky + " && rm -rf notes", calls: counts{"ask_user": 1}},
		"nor one before it":      {script: script{Rules: standing}, line: "rm -rf notes && " + risky, calls: counts{"ask_user": 1}},
		"yes for a folder":       {script: script{Rules: folder}, line: "rm -r build/a", want: gate.Allow},
		"it takes in no other":   {script: script{Rules: folder}, line: "rm -r build/a notes", calls: counts{"ask_user": 1}},
		"a no for a folder does": {script: script{Rules: rules("Bash(rm -r data/*)", policy.PushOnly, 1, "deny")}, line: "rm -r data/a notes", want: gate.Deny},
		"blanket yes":            {script: script{Rules: rules("*", policy.PushOnly, 0, "approve")}, optIn: true, calls: counts{"ask_user": 1}},
		"blanket pattern":        {script: script{Rules: rules("Bash(**)", policy.PushOnly, 0, "approve")}, optIn: true},
		"at the keyboard":        {script: script{Asked: faults{"suppressed": true}}, calls: counts{"cancel_question": 1, "wait_for_answer": 0}},
		"no device, opted in":    {script: script{Rules: approve, Asked: faults{"noDevices": true}}, optIn: true, reason: "No phone is paired"},
		"no id":                  {script: script{Asked: faults{"correlationId": ""}, Answer: "yes"}, reason: "no id"},
		"kill":                   {script: script{Kill: true, Answer: "yes"}, want: gate.Deny, calls: counts{"ask_user": 0}},
		"kill, policy down":      {script: script{Kill: true, Broken: faults{"policy": 500}}, want: gate.Deny},
		"kill unknown, rule":     {script: script{Rules: standing, Broken: faults{"mode": 500}}},
		"kill left out, rule":    {script: script{Rules: standing, Broken: faults{"mode": "{}"}}},
		"kill unknown, timeout":  {script: script{Rules: approve, Broken: faults{"mode": 500}}, optIn: true},
		"kill unknown, yes":      {script: script{Answer: "yes", Broken: faults{"mode": 500}}, want: gate.Allow},
		"key refused":            {script: script{Broken: faults{"*": 401}}, reason: "refused the key"},
		"server errors":          {script: script{Broken: faults{"*": 500}}, reason: "HTTP 500", calls: counts{"policy": 2}},
		"rate limited":           {script: script{Broken: faults{"*": 429}}, reason: "HTTP 429"},
		"redirected":             {script: script{Broken: faults{"*": 307}}, reason: "HTTP 307", calls: counts{"elsewhere": 0}},
		"dropped":                {script: script{Broken: faults{"*": testserver.Drop}}, reason: "cannot reach"},
		"hangs":                  {script: script{Broken: faults{"*": testserver.Hang}}, reason: "did not answer in time"},
		"captive portal":         {script: script{Broken: faults{"*": "<html>Sign in</html>"}}, reason: "policy is not valid"},
		"endless reply":          {script: script{Broken: faults{"*": strings.Repeat(" ", 2*maxReply)}}, reason: "over 1 MiB"},
		"empty policy":           {script: script{Answer: "yes", Broken: faults{"policy": "{}"}}, reason: "policy is not valid"},
		"push fails":             {script: script{Rules: approve, Broken: faults{"ask_user": 500}}, optIn: true, calls: counts{"ask_user": 3}},
		"push refused":           {script: script{Broken: faults{"ask_user": `{"error":{"message":"over quota"}}`}}, reason: "over quota"},
		"wait hangs":             {script: script{Rules: approve, Broken: faults{"wait_for_answer": testserver.Hang}}, optIn: true, calls: counts{"cancel_question": 1}},
		"wait is garbled":        {script: script{Rules: approve, Broken: faults{"wait_for_answer": `{"result":`}}, optIn: true, reason: "not in Pushary's protocol"},
		"question expires early": {script: script{Rules: rules("*", policy.PushOnly, 3, "approve"), Broken: faults{"wait_for_answer": `{"result":{"content":[{"text":"{\"status\":\"expired\"}"}]}}`}}, optIn: true, calls: counts{"wait_for_answer": 1}},
		"stopped as it is taken": {script: script{Rules: approve, Late: true, LateStatus: "stopped"}, optIn: true, want: gate.Deny, reason: "kill switch"},
		"lost as it is taken":    {script: script{Rules: approve, Late: true, LateStatus: "unavailable"}, optIn: true},
		"stopped while it waits": {script: script{Broken: faults{"wait_for_answer": `{"result":{"content":[{"text":"{\"status\":\"stopped\"}"}]}}`}}, want: gate.Deny},
		"told to slow down":      {script: script{Rules: rules("*", policy.PushOnly, 3, "wait"), Broken: faults{"wait_for_answer": 429}}, reason: "HTTP 429", calls: counts{"wait_for_answer": 1}},
		"question is dropped":    {script: script{Rules: approve, Broken: faults{"wait_for_answer": `{"result":{"content":[{"text":"{\"status\":\"missing\"}"}]}}`}}, optIn: true},
	}
}

func TestScenarios(t *testing.T) {
	for name, s := range scenarios() {
		t.Run(name, func(t *testing.T) { synctest.Test(t, s.play) })
	}
}

func (s scenario) play(t *testing.T) {
	server, p := start(t, s.script)
	p.ApproveOnTimeout = s.optIn
	got := settle(p, cmp.Or(s.line, risky))
	if got.Verdict != s.want || !strings.Contains(got.Reason, s.reason) {
		t.Errorf("got %v, %q; want %v, %q", got.Verdict, got.Reason, s.want, s.reason)
	}
	for name, want := range s.calls {
		if got := len(server.Seen(name)); got != want {
			t.Errorf("%s was called %d times, want %d", name, got, want)
		}
	}
}

func TestWhatIsSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, extended := range []bool{false, true} {
			server, p := start(t, script{Answer: "yes", Watchable: extended})
			line := "rm -r " + strings.Repeat("long/", 1000) + "name"
			if got := settle(p, line); got.SentTo != strings.TrimPrefix(server.URL, "http://") {
				t.Errorf("SentTo = %q", got.SentTo)
			}
			var sent struct {
				Question, ActionBody, AgentName, MachineID, ToolName, Context string
				Gate                                                          *struct{ Marks []gate.Span }
			}
			if err := json.Unmarshal([]byte(server.Seen("ask_user")[0]), &sent); err != nil {
				t.Fatal(err)
			}
			if len(sent.Question) > 500 || len(sent.ActionBody) > 4000 || !strings.HasSuffix(sent.Question, "long/name") || !strings.Contains(sent.Context, "Only part") {
				t.Errorf("question %q, context %q, body of %d bytes", sent.Question, sent.Context, len(sent.ActionBody))
			}
			if sent.AgentName != "VS Code - app" || len(sent.MachineID) != 8 || sent.ToolName != "Bash" || (sent.Gate != nil) != extended {
				t.Errorf("sent %+v", sent)
			}
			if all := strings.Join(server.Seen("*"), " "); strings.Contains(all, "/home/dev") {
				t.Errorf("the project's path was sent: %s", all)
			}
		}
	})
}

func TestRetriesAreOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, script{Broken: faults{"ask_user": 503}})
		settle(p, risky)
		if tries := server.Seen("ask_user"); len(tries) != 3 || tries[0] != tries[2] || !strings.Contains(tries[0], `"requestId"`) {
			t.Errorf("tries = %q", tries)
		}
	})
}

func TestWaitOutlivesARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, script{Rules: rules("*", policy.PushOnly, 1, "wait"), Broken: faults{"wait_for_answer": testserver.Drop}})
		done := make(chan gate.Decision)
		go func() { done <- settle(p, risky) }()
		eventually(t, func() bool { return len(server.Seen("wait_for_answer")) > 1 })
		server.Change(func(s *script) { s.Broken, s.Answer = nil, "yes" })
		if got := <-done; got.Verdict != gate.Allow {
			t.Errorf("got %v, %q", got.Verdict, got.Reason)
		}
	})
}

func TestPolicyIsCachedAndAYesIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, script{Answer: "yes"})
		settle(p, risky)
		settle(p, risky)
		if policy, mode, asked := server.Seen("policy"), server.Seen("mode"), server.Seen("ask_user"); len(policy) != 1 || len(mode) != 2 || len(asked) != 2 || asked[0] == asked[1] {
			t.Errorf("%d policies, %d modes, questions %q", len(policy), len(mode), asked)
		}
	})
}

func TestAnAnswerThatWasNotHandedOverIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, late := range []script{{Answer: "no", Late: true}, {Broken: faults{"cancel_question": 500}}} {
			late.Rules, late.LastPollFails = rules("*", policy.PushOnly, 1, "approve"), true
			_, p := start(t, late)
			p.ApproveOnTimeout = true
			if got := settle(p, risky); got.Verdict != gate.Ask {
				t.Errorf("%+v: got %v, %q", late, got.Verdict, got.Reason)
			}
		}
	})
}

// backdate makes the saved policy as old as if the clock had jumped.
func backdate(t *testing.T, cache *policycache.Cache, jump time.Duration) {
	t.Helper()
	rules, _, err := cache.Policy()
	if err == nil {
		saved := fmt.Sprintf(`{"version":1,"fetched":%q,"policy":%s}`, time.Now().Add(-jump).Format(time.RFC3339), rules)
		err = os.WriteFile(filepath.Join(cache.Dir, "policy.json"), []byte(saved), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestStalePolicyNeverAllows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, jump := range []time.Duration{time.Hour, -time.Hour} {
			server, p := start(t, script{Rules: append(rules("Bash(git push:*)", policy.PushOnly, 0, "approve"), rules("*", policy.PushOnly, 1, "deny")...)})
			if got := settle(p, risky); got.Verdict != gate.Allow {
				t.Fatalf("fresh: got %v, %q", got.Verdict, got.Reason)
			}
			server.Change(func(s *script) { s.Broken = faults{"policy": 404} })
			backdate(t, p.Cache, jump)
			if allowed, denied := settle(p, risky), settle(p, "rm -r notes"); allowed.Verdict != gate.Ask || denied.Verdict != gate.Deny {
				t.Errorf("after a jump of %v: got %v and %v, want ask and deny", jump, allowed.Verdict, denied.Verdict)
			}
		}
	})
}

func TestKillStandsUntilLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, script{Sessions: []string{"s1"}})
		expect := func(when, session string, fresh, want bool) {
			t.Helper()
			if got, _ := p.Killed(t.Context(), session, fresh); got != want {
				t.Errorf("%s: Killed(%s) = %v", when, session, got)
			}
		}
		expect("not yet seen", "s1", false, false)
		expect("one run", "s1", true, true)
		expect("one run", "s2", false, false)
		server.Change(func(s *script) { s.Kill = true })
		expect("everything", "s1", false, true)
		expect("everything", "s2", false, true)
		for _, fault := range []any{500, 401, "{}", "<html>"} {
			server.Change(func(s *script) { *s = script{Broken: faults{"*": fault}} })
			expect("server broken", "s2", false, true)
		}
		server.Change(func(s *script) { *s = script{Sessions: []string{"s1"}} })
		expect("lifted", "s2", false, false)
		before := len(server.Seen("*"))
		expect("lifted", "s2", false, false)
		if len(server.Seen("*")) != before {
			t.Error("an ordinary call asked the server with no kill on")
		}
		expect("still on for its run", "s1", false, true)
	})
}

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, p := start(t, script{Watchable: true})
		done := make(chan error)
		go func() { done <- p.Watch(t.Context()) }()
		server.Change(func(s *script) { s.Sessions = []string{"s1"} })
		eventually(t, func() bool { return p.Cache.Killed("s1") && !p.Cache.Killed("s2") })
		server.Change(func(s *script) { s.Broken = faults{"mode": 502} })
		eventually(t, func() bool { return len(server.Seen("mode")) > 2 })
		server.Change(func(s *script) { s.Broken, s.Kill = nil, true })
		eventually(t, func() bool { return p.Cache.Killed("s2") })
		server.Change(func(s *script) { s.Kill, s.Sessions = false, nil })
		eventually(t, func() bool { return !p.Cache.AnyKilled() })
		server.Change(func(s *script) { s.Watchable = false })
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("it never happened")
		}
	}
}
