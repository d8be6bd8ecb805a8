package gate

import (
	"testing"

	"agentgate/internal/effect"
)

func TestDecide(t *testing.T) {
	allow, ask, deny := &Rule{Verdict: Allow}, &Rule{Verdict: Ask}, &Rule{Verdict: Deny}
	ignored := fence{kind: ignoredPath}
	for _, c := range []struct {
		name     string
		assessed assessment
		policy   Policy
		verdict  Verdict
		ground   ground
	}{
		{"routine", assessment{}, Policy{}, Pass, byLevel},
		{"notable", assessment{level: effect.Notable}, Policy{}, Pass, byLevel},
		{"risky", assessment{level: effect.Risky}, Policy{}, Ask, byLevel},
		{"nothing lifts a catastrophe", assessment{level: effect.Catastrophic, rule: allow}, Policy{Mode: Yolo}, Deny, byLevel},
		{"nothing lifts a fence", assessment{fence: ignored, rule: allow}, Policy{Mode: Yolo}, Deny, byFence},
		{"a fence is named before a rule", assessment{fence: ignored, rule: deny}, Policy{}, Deny, byFence},
		{"a rule denies in yolo", assessment{rule: deny}, Policy{Mode: Yolo}, Deny, byRule},
		{"a rule denies what is always asked", assessment{level: effect.Risky, concern: effect.Tampers, rule: deny}, Policy{}, Deny, byRule},
		{"a rule asks in yolo", assessment{rule: ask}, Policy{Mode: Yolo}, Ask, byRule},
		{"a rule allows a risk", assessment{level: effect.Risky, rule: allow}, Policy{}, Allow, byRule},
		{"a rule allows in confirm", assessment{rule: allow}, Policy{Mode: Confirm}, Allow, byRule},
		{"no rule allows tampering", assessment{level: effect.Risky, concern: effect.Tampers, rule: allow}, Policy{}, Ask, byLevel},
		{"yolo asks about a failure", assessment{level: effect.Risky, concern: effect.Unjudged}, Policy{Mode: Yolo}, Ask, byLevel},
		{"yolo passes a risk", assessment{level: effect.Risky}, Policy{Mode: Yolo, AskNotable: true}, Pass, byLevel},
		{"nothing silences an unchecked fence", assessment{unchecked: true, rule: allow}, Policy{Mode: Yolo}, Ask, byDoubt},
		{"plan has no shell", assessment{inShell: true, onlyReads: true, rule: allow}, Policy{Mode: Plan}, Deny, byNoShell},
		{"plan reads", assessment{onlyReads: true}, Policy{Mode: Plan}, Pass, byLevel},
		{"plan changes nothing", assessment{}, Policy{Mode: Plan}, Deny, byMode},
		{"readonly reads in a shell", assessment{inShell: true, onlyReads: true}, Policy{Mode: ReadOnly}, Pass, byLevel},
		{"no rule lifts readonly", assessment{rule: allow}, Policy{Mode: ReadOnly}, Deny, byMode},
		{"readonly asks about a risky read", assessment{level: effect.Risky, onlyReads: true}, Policy{Mode: ReadOnly}, Ask, byLevel},
		{"confirm asks", assessment{}, Policy{Mode: Confirm}, Ask, byMode},
		{"confirm reads", assessment{onlyReads: true}, Policy{Mode: Confirm}, Pass, byLevel},
		{"asking at notable", assessment{level: effect.Notable}, Policy{AskNotable: true}, Ask, byLevel},
		{"asking at notable takes in removals", assessment{removes: true}, Policy{AskNotable: true}, Ask, byLevel},
		{"asking at notable leaves routine", assessment{}, Policy{AskNotable: true}, Pass, byLevel},
	} {
		if verdict, ground := decide(c.assessed, c.policy); verdict != c.verdict || ground != c.ground {
			t.Errorf("%s: got %s on ground %d, want %s on ground %d", c.name, verdict, ground, c.verdict, c.ground)
		}
	}
}

func TestWhatWasNotMeasuredIsRisky(t *testing.T) {
	for _, e := range []effect.Effect{{Kind: effect.Delete}, {Kind: effect.Git, Op: &effect.GitOp{Action: effect.Clean}}} {
		f := fact{Effect: &e, stake: effect.Stake{Path: "/app/notes", Zone: effect.Project}}
		if got := rate(&f, "/app"); got.kind != lossNotKnown || got.level != effect.Risky {
			t.Errorf("%s: got %+v", e.Kind, got)
		}
	}
}
