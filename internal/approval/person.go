package approval

import (
	"context"
	"errors"
	"time"

	"agentgate/gate"
)

// killPoll is how often a waiting hook looks for a kill that was set on this machine.
const killPoll = 500 * time.Millisecond

// person asks the phone, unless another firing of the call has just done so.
func (in Inquiry) person(p progress) progress {
	if p.shared || p.wait.Err() != nil {
		return p
	}
	g := gate.Gate{Approver: interruptible{in.Link, p.wait, in.Call.Session}, KillSwitch: in.Link}
	p.Decision, p.waited = g.Settle(in.Clock.Work, in.Call, p.Decision), true
	return p
}

// unlessKilled returns a yes from earlier, after a fresh look at the kill switch.
func (in Inquiry) unlessKilled(yes gate.Decision) gate.Decision {
	g := gate.Gate{KillSwitch: in.Link}
	if d, stopped := g.Stopped(in.Clock.Work, in.Call, true); stopped {
		return d
	}
	return yes
}

// An interruptible approver stops waiting when the host gives up or the run is
// killed. Settle's own context goes on, so that it waits for the question to be withdrawn.
type interruptible struct {
	link    Link
	wait    context.Context
	session string
}

func (i interruptible) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go i.watch(ctx, cancel)
	answer, err := i.link.Ask(ctx, q)
	refused := err == nil && answer.Verdict == gate.Deny
	if errors.Is(i.wait.Err(), context.Canceled) && !refused {
		// The wait was cut short, so silence must not count as a yes.
		return gate.Answer{Why: "the wait for the person was interrupted", SentTo: answer.SentTo, Ending: answer.Ending}, nil
	}
	return answer, err
}

func (i interruptible) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	defer func() { _ = recover() }() // Settle looks at the switch too, and reports its failure
	for {
		select {
		case <-ctx.Done():
			return
		case <-i.wait.Done():
			cancel(i.wait.Err())
			return
		case <-time.After(killPoll):
		}
		if killed, _ := i.link.Killed(ctx, i.session, false); killed {
			cancel(gate.ErrStopped)
		}
	}
}
