package gate

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type approverFunc func(Question) (Answer, error)

func (f approverFunc) Ask(_ context.Context, q Question) (Answer, error) { return f(q) }

type killSwitchFunc func(fresh bool) (bool, error)

func (f killSwitchFunc) Killed(_ context.Context, _ string, fresh bool) (bool, error) {
	return f(fresh)
}

func TestSettleAsksOnlyAboutAnAsk(t *testing.T) {
	for judged, want := range map[Verdict]Verdict{Ask: Allow, Pass: Pass, Deny: Deny} {
		g := Gate{
			Approver: approverFunc(func(Question) (Answer, error) { return Answer{Verdict: Allow}, nil }),
			KillSwitch: killSwitchFunc(func(fresh bool) (bool, error) {
				if fresh && judged != Ask {
					t.Errorf("%v waited for the kill switch's source", judged)
				}
				return false, nil
			}),
		}
		if got := g.Settle(t.Context(), Call{}, Decision{Verdict: judged}); got.Verdict != want {
			t.Errorf("%v became %v", judged, got.Verdict)
		}
	}
}

func TestSettleFailsToAsk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for want, approver := range map[string]approverFunc{
			"could not be asked: broken":             func(Question) (Answer, error) { return Answer{Verdict: Allow}, errors.New("broken") },
			"No phone is connected":                  func(Question) (Answer, error) { return Answer{}, ErrNoApprover },
			"internal error, please report it: oops": func(Question) (Answer, error) { panic("oops") },
			"ran out of time":                        func(Question) (Answer, error) { <-t.Context().Done(); return Answer{Verdict: Allow}, nil },
			"Nobody decided":                         func(Question) (Answer, error) { return Answer{Verdict: Pass}, nil },
		} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			got := (&Gate{Approver: approver}).Settle(ctx, Call{}, Decision{Reason: "Gate: risky."})
			cancel()
			if got.Verdict != Ask || !strings.HasPrefix(got.Reason, "Gate: risky. ") || !strings.Contains(got.Reason, want) {
				t.Errorf("got %v, %q; want ask, %q", got.Verdict, got.Reason, want)
			}
		}
	})
}

func TestKillBeatsAYes(t *testing.T) {
	killed := false
	g := Gate{
		Approver:   approverFunc(func(Question) (Answer, error) { killed = true; return Answer{Verdict: Allow}, nil }),
		KillSwitch: killSwitchFunc(func(bool) (bool, error) { return killed, errors.New("unreachable") }),
	}
	for _, judged := range []Verdict{Ask, Pass, Allow} {
		if got := g.Settle(t.Context(), Call{}, Decision{Verdict: judged}); got.Verdict != Deny || got.Rule != "kill" {
			t.Errorf("%v became %+v", judged, got)
		}
	}
}

func TestWhatARuleMayWaive(t *testing.T) {
	push := Finding{Rule: "git.push", Command: "git push"}
	for name, c := range map[string]struct {
		findings []Finding
		killErr  error
		want     bool
	}{
		"a command":        {findings: []Finding{push, {Verdict: Pass}}, want: true},
		"no finding":       {},
		"no command":       {findings: []Finding{push, {Rule: "write"}}},
		"a broken config":  {findings: []Finding{push, {alwaysAsked: true, Rule: "config", Command: "git push"}}},
		"a limit":          {findings: []Finding{{alwaysAsked: true, Rule: "limit", Command: "git push"}, push}},
		"host settings":    {findings: []Finding{{alwaysAsked: true, Rule: "host-settings", Command: "rm hooks.json"}}},
		"kill is in doubt": {findings: []Finding{push}, killErr: errors.New("unreachable")},
	} {
		got := !c.want
		g := Gate{
			Approver:   approverFunc(func(q Question) (Answer, error) { got = q.Waivable; return Answer{}, nil }),
			KillSwitch: killSwitchFunc(func(bool) (bool, error) { return false, c.killErr }),
		}
		if g.Settle(t.Context(), Call{}, Decision{Findings: c.findings}); got != c.want {
			t.Errorf("%s: Waivable = %v", name, got)
		}
	}
}

func TestMessageStaysText(t *testing.T) {
	got := answered(Decision{}, Answer{Verdict: Deny, Message: "use \x1b[2Ja branch", By: "phone\u202e"})
	if !strings.HasSuffix(got.Reason, "use <U+001B>[2Ja branch") || got.By != "phone<U+202E>" {
		t.Errorf("got %+v", got)
	}
}
