package policy

import "time"

// UsualWait is about how long a hook can wait for an answer, unless it was installed with --wait.
const UsualWait = 50 * time.Second

// A Plan is what the hook does about a call.
type Plan struct {
	Approves bool          // at once, and nothing else here applies
	Mode     string        // how the person is reached
	Wait     time.Duration // for the phone's answer
	Then     string        // the action after silence
}

// Plan says what follows from the rule while an override, if any, is set. An
// override covers every call, so it also stops approval without asking.
// mayApprove says that the call is one which a rule can approve.
func (r Rule) Plan(override string, mayApprove bool) Plan {
	if r.StandingYes() && mayApprove && override == "" {
		return Plan{Approves: true}
	}
	r = r.Under(override)
	if r.Mode == TerminalOnly || r.Mode == NotifyOnly {
		return Plan{Mode: r.Mode}
	}
	if r.Mode != PushOnly || r.Outright() { // a yes that cannot stand becomes a question, with time to answer it
		r.Mode, r.TimeoutAction = PushFirst, Escalate
	}
	if r.TimeoutAction == Approve && !mayApprove {
		r.TimeoutAction = Escalate
	}
	return Plan{Mode: r.Mode, Wait: r.Window(), Then: r.TimeoutAction}
}
