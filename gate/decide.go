package gate

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/effect"
)

// decide is the whole decision for one effect, from top to bottom.
func (j *judge) decide(f *fact) (Verdict, rating) {
	r, mode := j.rate(f), cmp.Or(j.policy.Mode, Auto)
	rule := j.strictestRule(f, r)
	fenced, isFenced := j.fence(f, r)

	switch {
	case r.level == effect.Catastrophic:
		return Deny, r
	case isFenced:
		return Deny, fenced
	case rule != nil && rule.Verdict == Deny:
		return Deny, r.because("rule", "a rule denies that", rule.Reason)
	case mode == Plan && f.action.Kind == RunCommand:
		return Deny, r.because("mode.plan", "plan mode has no shell", "Use the reading tools, and propose the change.")
	case (mode == Plan || mode == ReadOnly) && !f.onlyReads():
		return Deny, r.because("mode."+string(mode), "this is "+string(mode)+" mode", "Only read, and propose the change.")
	case r.level == effect.Risky && alwaysAsked(r.rule):
		return Ask, r
	case rule != nil && rule.Verdict == Ask:
		return Ask, r.because("rule", "a rule asks about that", rule.Reason)
	case rule != nil:
		return Allow, r.because("rule", "a rule allows that", rule.Reason)
	case mode == Yolo:
		return Pass, r
	case r.level == effect.Risky, j.policy.AskNotable && (r.level == effect.Notable || f.removes()):
		return Ask, r
	case mode == Confirm && !f.onlyReads():
		return Ask, r.because("mode.confirm", "this is confirm mode", "")
	}
	return Pass, r
}

// alwaysAsked reports whether a rule is about Gate itself, or about Gate
// failing to judge. No mode and no rule of the person's silences those.
func alwaysAsked(rule string) bool {
	return strings.HasPrefix(rule, "gate") || slices.Contains([]string{"host-settings", "config", "catalogue", "limit", "syntax", "failure"}, rule)
}

// onlyReads reports whether the effect leaves everything as it was. What a
// request does is told by the program that makes it.
func (f *fact) onlyReads() bool {
	return f.Kind == effect.List || f.Kind == effect.Read || f.Kind == effect.Contact || f.Kind == effect.Reveal || f.Kind == effect.Run && f.ReadOnly
}

// removes reports whether the effect deletes or discards, even with nothing to lose.
func (f *fact) removes() bool {
	return f.Kind == effect.Delete || f.Kind == effect.Git && f.Op.Action != effect.Commit ||
		f.Kind.Alters() && slices.Contains([]string{"rmdir", "dd", "truncate"}, f.Rule) || f.Kind == effect.Write && f.Does == "wipes"
}

// combine gives a call the strictest verdict of its effects. An allow switches
// off the host's own prompt, so it must leave nothing else in the call uncovered.
func combine(facts []fact) Verdict {
	has := func(v Verdict) bool { return slices.ContainsFunc(facts, func(f fact) bool { return f.verdict == v }) }
	switch {
	case has(Deny):
		return Deny
	case has(Ask):
		return Ask
	case has(Allow) && !slices.ContainsFunc(facts, func(f fact) bool { return f.verdict == Pass && (!f.onlyReads() || f.Kind == effect.Reveal) }):
		return Allow
	}
	return Pass
}

// because keeps what the effect does, and gives another ground for the verdict.
func (r rating) because(rule, ground, instead string) rating {
	return rating{r.level, rule, r.summary + ", and " + ground, instead}
}
