package gate

import (
	"cmp"

	"agentgate/internal/effect"
)

// An assessment is all that the decision knows of one effect.
type assessment struct {
	level     effect.Level
	concern   effect.Concern
	inShell   bool  // it comes from a command, not from one of the host's own tools
	onlyReads bool  // it leaves everything as it was
	removes   bool  // it deletes or discards, even if nothing is lost
	fence     fence // the bound of the policy that it crosses, if any
	rule      *Rule // the strictest of the person's rules that fit it, if any
	unchecked bool  // not all that it reaches could be held against the fences and the rules
}

// A ground is what a verdict rests on.
type ground int

const (
	byLevel ground = iota
	byFence
	byRule
	byNoShell // plan mode has none
	byMode
	byDoubt
)

// decide is the whole decision for one effect, from top to bottom.
func decide(a assessment, policy Policy) (Verdict, ground) {
	mode := cmp.Or(policy.Mode, Auto)
	mayOnlyRead := mode == Plan || mode == ReadOnly
	notable := a.level == effect.Notable || a.removes

	switch {
	case a.level == effect.Catastrophic, a.concern == effect.Slip:
		return Deny, byLevel
	case a.fence.kind != unfenced:
		return Deny, byFence
	case a.ruled(Deny):
		return Deny, byRule
	case mode == Plan && a.inShell:
		return Deny, byNoShell
	case mayOnlyRead && !a.onlyReads:
		return Deny, byMode
	case a.alwaysAsked():
		return Ask, byLevel
	case a.unchecked:
		return Ask, byDoubt
	case a.ruled(Ask):
		return Ask, byRule
	case a.ruled(Allow):
		return Allow, byRule
	case a.ruled(Pass), mode == Yolo:
		return Pass, byLevel
	case a.level == effect.Risky, policy.AskNotable && notable:
		return Ask, byLevel
	case mode == Confirm && !a.onlyReads:
		return Ask, byMode
	}
	return Pass, byLevel
}

func (a assessment) ruled(verdict Verdict) bool { return a.rule != nil && a.rule.Verdict == verdict }

// alwaysAsked reports whether the risk is to Gate itself, or is that Gate
// failed to judge. No mode and no rule of the person's silences those.
func (a assessment) alwaysAsked() bool {
	return a.level == effect.Risky && a.concern != effect.Ordinary
}

// combine gives a call the strictest verdict of its effects. An allow switches
// off the host's own prompt, so it must leave nothing in the call uncovered.
func combine(facts []fact) Verdict {
	var has [Deny + 1]bool
	uncovered := false
	for i := range facts {
		has[facts[i].verdict] = true
		if facts[i].verdict == Pass && !facts[i].harmless {
			uncovered = true
		}
	}
	switch {
	case has[Deny]:
		return Deny
	case has[Ask]:
		return Ask
	case has[Allow] && !uncovered:
		return Allow
	}
	return Pass
}
