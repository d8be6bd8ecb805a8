// Package approval takes a call that needs a person through the steps that can
// answer it. [Inquiry.Settle] gives their order.
package approval

import (
	"context"
	"fmt"
	"time"

	"agentgate/gate"
	"agentgate/internal/approval/away"
	"agentgate/internal/approval/grant"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/state"
	"agentgate/remote"
)

// A Link is the way to the person's phone and kill switch.
type Link interface {
	gate.Approver
	gate.KillSwitch
	// Connected reports whether there is a phone to ask. It contacts nobody.
	Connected() bool

	// Standing returns what the person has set on their server, and ShowGrants tells it of the grants here.
	Standing(ctx context.Context, session string) (remote.Standing, error)
	ShowGrants(ctx context.Context, grants []remote.ShownGrant) error
	SetAway(ctx context.Context, on bool, length time.Duration) error

	// These follow a question that stays open after its hook has ended. See remote.Pushary.
	Collect(ctx context.Context, ticket string, wait time.Duration) (gate.Answer, error)
	Use(ctx context.Context, ticket string) (bool, error)
	Withdraw(ctx context.Context, ticket, why string) error
	SetRunEnded(ctx context.Context, session string, ended bool) error
	StartListener() error
}

// An Inquiry is one firing of the hook for a call that Gate would ask about.
type Inquiry struct {
	Call   gate.Call
	Digest string // identifies the call exactly, secrets included
	Firing Firing
	Link   Link
	Clock  deadline.Watchdog

	Holds       bool        // an unanswered question must not be left to the host
	Away        away.Source // what says so on this machine, if anything
	WorkIsSaved bool        // a snapshot holds all the work that the call would lose, and it risks nothing else
	UndoIfHeld  string      // whether the call can be undone, in words that name no snapshot

	// Interruptible is called before a wait. Its context ends if the host gives up.
	Interruptible func(context.Context) context.Context
	// KeepSnapshot saves the call's snapshot from pruning until the person has seen the run's report.
	KeepSnapshot func() error
	// LookAgain is given the outcome of a wait, and checks it against the workspace as it is now.
	LookAgain func(gate.Decision) gate.Decision
}

// A progress is how far the steps have got. Each step takes one and returns the next.
type progress struct {
	gate.Decision
	record Record
	turn   *turn
	wait   context.Context

	kept   *Record // the call is already with the person, who is not asked again
	away   bool    // by this machine's word or the server's
	unsure bool    // the server could not say which grants are revoked
	shared bool    // the decision is another firing's
	once   bool    // it is a yes for one use, which another call must not share
	atDesk bool    // the person has left the question to whoever is there
	waited bool    // the workspace may have changed since the call was judged
}

// Settle returns what becomes of the call. The first step that decides it ends the search.
func (in Inquiry) Settle(judged gate.Decision) gate.Decision {
	in.Holds = in.Holds || judged.NeedsOther // whoever is at the desk cannot answer it
	if in.staysAtDesk() {
		judged.Reason += " No phone is connected."
		return judged
	}
	p, err := deadline.Within(in.Clock.Last, "describing the call", func() (progress, error) { return in.begin(judged) })
	if err != nil {
		judged.Reason += fmt.Sprintf(" Nobody can be asked: %v.", err)
		return Unreleasable(judged, in.Holds || in.Away != away.No)
	}
	for _, step := range []func(progress) progress{
		in.awaitTurn,
		in.sharedAnswer,
		in.askedByHost,
		in.standing,
		in.release,
		in.lateAnswer,
		in.granted,
		in.savedWork,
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
	if in.Holds || in.Away != away.No {
		return false
	}
	alone, _ := deadline.Within(in.Clock.Patience, "finding the phone", func() (bool, error) {
		return !in.Link.Connected() && !exists(grant.Dir()) && !exists(state.Path("releases")), nil
	})
	return alone
}

func (in Inquiry) begin(judged gate.Decision) (progress, error) {
	record, err := describe(in.Call, in.Digest, judged)
	record.Undo, record.Binds = in.UndoIfHeld, bind(in.Clock.Work, judged, in.WorkIsSaved)
	return progress{Decision: judged, record: record, away: in.Away != away.No, wait: in.Interruptible(in.Clock.Work)}, err
}

// end checks an answer that took time, hands it to the call's other firings, and keeps the call if it is still open.
func (in Inquiry) end(p progress) gate.Decision {
	d := p.Decision
	parks := p.away && !p.atDesk
	keeps := parks || in.Holds
	if isYes := d.Verdict == gate.Allow || d.Verdict == gate.Pass; isYes && p.waited {
		d = in.unlessScriptsChanged(p.record, d)
	}
	willBeKept := keeps && d.Verdict == gate.Ask
	if p.waited && d.Verdict != gate.Deny && !willBeKept {
		d = in.LookAgain(d)
	}
	shared := d
	if keeps && d.Verdict == gate.Ask {
		d = in.keep(p, d, parks)
	}
	if p.turn != nil {
		_ = deadline.Do(in.Clock.Last, "sharing the answer", func() error { return p.turn.end(shared, p) }) // at worst the person is asked twice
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
