// Package approval takes a call that needs a person through the steps that can
// answer it. [Inquiry.Settle] gives their order.
package approval

import (
	"context"
	"fmt"

	"agentgate/gate"
	"agentgate/internal/sys/deadline"
)

// A Link is the way to the person's phone and kill switch.
type Link interface {
	gate.Approver
	gate.KillSwitch
	// Connected reports whether there is a phone to ask. It contacts nobody.
	Connected() bool
}

// An Inquiry is one firing of the hook for a call that Gate would ask about.
type Inquiry struct {
	Call   gate.Call
	Digest string // identifies the call exactly, secrets included
	Firing Firing
	Link   Link
	Clock  deadline.Watchdog

	Holds      bool   // an unanswered question must not be left to the host
	UndoIfHeld string // whether the call can be undone, in words that name no snapshot

	// Interruptible is called before a wait. Its context ends if the host gives up.
	Interruptible func(context.Context) context.Context
	// LookAgain is given the outcome of a wait, and checks it against the workspace as it is now.
	LookAgain func(gate.Decision) gate.Decision
}

// A progress is how far the steps have got. Each step takes one and returns the next.
type progress struct {
	gate.Decision
	record Record
	turn   *turn
	wait   context.Context
	shared bool // the decision is another firing's
	waited bool // the workspace may have changed since the call was judged
}

// Settle returns what becomes of the call. The first step that allows or denies it ends the search.
func (in Inquiry) Settle(judged gate.Decision) gate.Decision {
	if in.staysAtDesk() {
		judged.Reason += " No phone is connected."
		return judged
	}
	p, err := deadline.Within(in.Clock.Last, "describing the call", func() (progress, error) { return in.begin(judged) })
	if err != nil {
		judged.Reason += fmt.Sprintf(" Nobody can be asked: %v.", err)
		return Unreleasable(judged, in.Holds)
	}
	for _, step := range []func(progress) progress{
		in.awaitTurn,
		in.sharedAnswer,
		in.release,
		in.person, // or their standing rule, which the approver keeps
	} {
		next, err := deadline.Within(in.Clock.Patience, "waiting for an answer", func() (progress, error) { return step(p), nil })
		if err != nil {
			next = p
			next.Reason += fmt.Sprintf(" Nobody decided: %v.", err)
		}
		if err != nil || next.Verdict != gate.Ask {
			return in.end(next)
		}
		p = next
	}
	return in.end(p)
}

// staysAtDesk spares a question that only the host will put the cost of preparing to wait.
func (in Inquiry) staysAtDesk() bool {
	if in.Holds {
		return false
	}
	connected, err := deadline.Within(in.Clock.Patience, "finding the phone", func() (bool, error) { return in.Link.Connected(), nil })
	return err == nil && !connected
}

func (in Inquiry) begin(judged gate.Decision) (progress, error) {
	record, err := describe(in.Call, in.Digest, judged)
	record.Undo = in.UndoIfHeld
	return progress{Decision: judged, record: record, wait: in.Interruptible(in.Clock.Work)}, err
}

// end checks an answer that took time, hands it to the call's other firings, and holds the call if it is still open.
func (in Inquiry) end(p progress) gate.Decision {
	d := p.Decision
	if p.waited && d.Verdict == gate.Allow {
		d = in.unlessScriptsChanged(p.record, d)
	}
	willBeHeld := in.Holds && d.Verdict == gate.Ask
	if p.waited && d.Verdict != gate.Deny && !willBeHeld {
		d = in.LookAgain(d)
	}
	if p.turn != nil {
		_ = deadline.Do(in.Clock.Last, "sharing the answer", func() error { return p.turn.end(d, !p.shared) }) // at worst the person is asked twice
	}
	if in.Holds && d.Verdict == gate.Ask {
		return in.hold(p.record, d)
	}
	return d
}

func (in Inquiry) unlessScriptsChanged(record Record, yes gate.Decision) gate.Decision {
	if err := deadline.Do(in.Clock.Patience, "reading its scripts again", record.checkScripts); err != nil {
		return Void(yes, err.Error())
	}
	return yes
}

// Void turns a yes back into a question, because the call is no longer what the person was shown.
func Void(yes gate.Decision, cause string) gate.Decision {
	yes.Verdict, yes.By = gate.Ask, ""
	yes.Reason = "Gate: this call was approved, but that no longer counts: " + cause + "."
	return yes
}
