package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentgate/gate"
	"agentgate/internal/approval"
)

// settle takes a judged call past the kill switch and, if it needs one, a person.
func (r *passage) settle(judged gate.Decision) gate.Decision {
	type quick struct {
		gate.Decision
		settled bool
	}
	first, err := within(r.patience, "checking the kill switch", func() (q quick) {
		q.Decision, q.settled = r.settleAlone(judged)
		return q
	})
	switch {
	case err != nil && judged.Verdict != gate.Ask:
		return r.withoutHolding(failure(err))
	case first.settled:
		return r.withoutHolding(first.Decision)
	}
	held, err := within(r.deadline, "describing the call", func() approval.Call {
		return approval.Describe(r.request.Call, r.request.Digest(), judged)
	})
	if err != nil {
		judged.Reason += " " + failure(err).Reason
		return r.withoutHolding(judged)
	}
	wait := r.Interruptible(r.work)
	d, err := within(r.patience, "waiting for an answer", func() gate.Decision { return r.askOnce(wait, held, judged) })
	if err != nil {
		d = judged
		d.Reason += fmt.Sprintf(" Nobody decided: %v.", err)
	}
	if d.Verdict != gate.Ask || !r.holds() {
		return d
	}
	return r.hold(held, d)
}

// settleAlone settles a call that waits for nobody: an ordinary one, or a
// question that has no phone to go to and that the host will put itself.
func (r *passage) settleAlone(judged gate.Decision) (d gate.Decision, settled bool) {
	if judged.Verdict != gate.Ask {
		return r.gate.Settle(r.work, r.request.Call, judged), true
	}
	if phone, tells := r.gate.Approver.(interface{ Absent() bool }); r.holds() || !tells || !phone.Absent() {
		return judged, false
	}
	judged.Reason += " No phone is connected."
	return r.unlessKilled(judged, judged), true
}

// askOnce asks, unless the person has already answered: for another firing of
// the same call, or through gate approve.
func (r *passage) askOnce(wait context.Context, held approval.Call, judged gate.Decision) gate.Decision {
	call := r.request.Call
	firing := approval.Firing{Session: call.Session, CallID: call.ID, Stamp: r.request.Stamp, Event: r.request.Event, Began: r.began}
	turn, err := approval.Await(wait, held, firing)
	if err != nil {
		return judged
	}
	defer turn.End()

	d, shared := turn.Shared(judged)
	switch {
	case d.Verdict == gate.Ask && approval.Take(held):
		d.Verdict, d.By, d.Reason = gate.Allow, "gate approve", "Gate: the person released this call."
		d, shared = r.unlessKilled(judged, d), false
	case !shared:
		asking := *r.gate
		if asking.Approver != nil {
			asking.Approver = interruptible{asking.Approver, wait}
		}
		d = asking.Settle(r.work, call, judged)
	case d.Verdict == gate.Allow:
		d = r.unlessKilled(judged, d)
	}
	if !shared {
		turn.Share(d)
	}
	return d
}

// unlessKilled returns a yes from earlier, after a fresh look at the kill switch.
func (r *passage) unlessKilled(judged, yes gate.Decision) gate.Decision {
	quiet := *r.gate
	quiet.Approver = nil
	if d := quiet.Settle(r.work, r.request.Call, judged); d.Verdict == gate.Deny {
		return d
	}
	return yes
}

// An interruptible approver stops waiting when the host gives up. Settle's own
// context goes on, so that it waits for the question to be withdrawn.
type interruptible struct {
	gate.Approver
	wait context.Context
}

func (i interruptible) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(i.wait, cancel)()
	answer, err := i.Approver.Ask(ctx, q)
	if errors.Is(i.wait.Err(), context.Canceled) && (err != nil || answer.Verdict != gate.Deny) {
		// The wait was cut short, so silence must not count as a yes.
		return gate.Answer{Why: "the wait for the person was interrupted", SentTo: answer.SentTo}, nil
	}
	return answer, err
}

// holds reports whether an unanswered question must not be left to the host.
func (r *passage) holds() bool {
	return !r.request.CanAsk || approval.Applies(r.config, r.request.Call.Host)
}

func (r *passage) hold(held approval.Call, d gate.Decision) gate.Decision {
	keepErr, err := within(r.deadline, "holding the call", func() error { return approval.Keep(held) })
	d.Verdict, d.By = gate.Deny, "held"
	if err = cmp.Or(err, keepErr); err != nil {
		d.Reason += fmt.Sprintf(" The call could not be held for the person (%v). Stop and tell them.", err)
		return d
	}
	d.Reason += fmt.Sprintf(" The call is held for the person. Do not work around it: ask them to run `gate approve %s` "+
		"in their own terminal, wait until they have, then make exactly the same call again.", held.ShortID())
	return d
}

// withoutHolding is for a question that there is no way to release, such as one about unreadable stdin.
func (r *passage) withoutHolding(d gate.Decision) gate.Decision {
	if d.Verdict == gate.Ask && r.holds() {
		d.Verdict = gate.Deny
		d.Reason += " This host cannot be relied on to ask, so the call is stopped. Tell the person."
	}
	return d
}
