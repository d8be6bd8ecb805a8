package approval

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

// killPoll is how often a waiting hook looks for a kill that was set on this machine.
const killPoll = 500 * time.Millisecond

// person asks the phone, unless the call is already there or another firing has just asked.
func (in Inquiry) person(p progress) progress {
	if p.shared || p.kept != nil || p.wait.Err() != nil {
		return p
	}
	phone := &phone{link: in.Link, wait: p.wait, scopes: p.record.Scopes(), kept: in.Holds || p.away, session: in.Call.Session}
	g := gate.Gate{Approver: phone, KillSwitch: in.Link}
	p.Decision, p.waited = g.Settle(in.Clock.Work, in.Call, p.Decision), true
	answer := phone.answer.Load()
	switch {
	case answer == nil:
	case p.Verdict == gate.Allow && answer.Scope != "":
		if err := p.record.Grant(in.Clock.Work, in.Link, answer.Scope, p.By); err != nil {
			p.Reason += fmt.Sprintf(" That counts only once, since it could not be remembered: %v.", err)
		}
	case answer.Ticket != "":
		// A question is left open on a host that can ask only if the person went away during the wait.
		p.record.Ticket, p.away = answer.Ticket, p.away || !in.Holds
	default:
		p.atDesk = answer.Ending == string(wire.Deferred)
	}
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

// A phone is the link's approver for one question. It stops waiting when the host gives up or the
// run is killed. Settle's own context goes on, so that it waits for the question to be withdrawn.
type phone struct {
	link    Link
	wait    context.Context
	session string
	scopes  []gate.Scope
	kept    bool
	answer  atomic.Pointer[gate.Answer] // Settle may abandon Ask
}

func (p *phone) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go p.watch(ctx, cancel)
	q.Scopes, q.Kept = p.scopes, p.kept
	answer, err := p.link.Ask(ctx, q)
	refused := err == nil && answer.Verdict == gate.Deny
	if errors.Is(p.wait.Err(), context.Canceled) && !refused {
		// The wait was cut short, so silence must not count as a yes.
		return gate.Answer{Why: "the wait for the person was interrupted", SentTo: answer.SentTo, Ending: answer.Ending}, nil
	}
	p.answer.Store(&answer)
	return answer, err
}

func (p *phone) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	defer func() { _ = recover() }() // Settle looks at the switch too, and reports its failure
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.wait.Done():
			cancel(p.wait.Err())
			return
		case <-time.After(killPoll):
		}
		if killed, _ := p.link.Killed(ctx, p.session, false); killed {
			cancel(gate.ErrStopped)
		}
	}
}
