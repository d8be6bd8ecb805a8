package pipeline

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/approval"
	"agentgate/internal/approval/away"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/run"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/undo/snapshot"
	"agentgate/redact"
)

const maxBookkeeping = time.Second

// read sets the request, and the config, the judge and the link that go with it.
func (p *passage) read(stdin io.Reader) error {
	request, unread := deadline.Within(p.clock.Work, "reading stdin", func() (*hooks.Request, error) { return hooks.Read(stdin, p.Host) })
	p.request = cmp.Or(request, p.request)

	type setup struct {
		config config.Config
		gate   *gate.Gate
	}
	s, err := deadline.Within(p.clock.Patience, "reading its settings", func() (setup, error) {
		cfg, err := config.Load()
		return setup{cfg, p.NewGate(cfg, err)}, nil
	})
	p.config, p.gate = s.config, s.gate
	if p.request.SelfTest && err == nil {
		p.config.Offline, p.gate.Runs = true, ""
	}
	p.link = p.Connect(p.config, p.recordSending)
	return cmp.Or(unread, err)
}

// killSwitch denies the call if its run is stopped, whatever the call is and
// even if it could not be read. It asks if the switch could not be looked at.
func (p *passage) killSwitch() gate.Decision {
	// Judging needs the other half, to see a deny even if the switch hangs.
	ctx, cancel := deadline.Share(p.clock.Patience, 2, p.Deadline)
	defer cancel()
	call := p.request.Call
	d, err := deadline.Within(ctx, "checking the kill switch", func() (gate.Decision, error) {
		d, _ := (&gate.Gate{KillSwitch: p.link}).Stopped(ctx, call, false)
		return d, nil
	})
	if err != nil {
		return failure(err)
	}
	return d
}

// judge gives the verdict on the call. What has gone wrong so far makes it a question at least.
func (p *passage) judge(unread error, sofar gate.Decision) gate.Decision {
	if unread != nil {
		return failure(unread)
	}
	d := p.check()
	if d.Verdict != gate.Deny && p.unconfine(d.Project) {
		d = p.check()
	}
	if p.Misuse != nil {
		sofar = failure(p.Misuse)
	}
	if sofar.Verdict == gate.Ask && d.Verdict != gate.Deny {
		d.Verdict, d.Rule, d.Reason = sofar.Verdict, sofar.Rule, strings.TrimSpace(sofar.Reason+" "+d.Reason)
		d.Grants = nil // no grant covers a failure
	}
	return d
}

func (p *passage) check() gate.Decision {
	call := p.request.Call
	d, err := deadline.Within(p.clock.Patience, "judging the call", func() (gate.Decision, error) { return p.gate.Check(p.clock.Work, call), nil })
	if err != nil {
		return failure(err)
	}
	return d
}

// approve takes a question to the person, or leaves it to the host's prompt.
func (p *passage) approve(unread error, judged gate.Decision) gate.Decision {
	r := p.request
	holds := !r.CanAsk || approval.Applies(p.config, r.Call.Host)
	isAway, _ := deadline.Within(p.clock.Last, "finding whether the person is away", func() (away.Source, error) { return away.Is(p.config), nil })
	switch {
	case unread != nil || r.SelfTest:
		return approval.Unreleasable(judged, holds || judged.NeedsOther || isAway != away.No)
	case r.Stage == hooks.Prompting:
		return judged
	}
	d := approval.Inquiry{
		Call: r.Call, Digest: r.Digest(), Link: p.link, Clock: p.clock,
		Holds: holds, Away: isAway, WorkIsSaved: p.saved.Outcome == snapshot.Whole, UndoIfHeld: p.saved.WordsIfHeld(),
		Firing:        approval.Firing{Session: r.Call.Session, CallID: r.Call.ID, Stamp: r.Stamp, Event: r.Event, Began: p.clock.Began},
		Interruptible: p.Interruptible,
		KeepSnapshot:  p.keepSnapshot,
		LookAgain:     p.lookAgain,
	}.Settle(judged)
	if d.Verdict != gate.Deny && len(r.Call.Actions) > 0 && r.Call.Actions[0].Kind == gate.UseTool {
		p.briefly(func() error { return approval.NoteForProxy(r.Call) })
	}
	return d
}

// failure is the decision when Gate could not do its job.
func failure(cause error) gate.Decision {
	reason := fmt.Sprintf("Gate cannot vouch for this call: %v.", cause)
	return gate.Decision{Verdict: gate.Ask, Rule: "failure", Reason: redact.Visible(redact.String(reason))}
}

func (p *passage) record(unread error, d gate.Decision) {
	if !p.acts() {
		return
	}
	p.briefly(func() error {
		if unread == nil {
			_ = run.MarkSeen(p.request.Call.Host)
		}
		return ledger.Record(p.config.Ledger, p.request.Call, d)
	})
}

// recordSending leaves a trace of a question even if the hook is killed while it waits.
func (p *passage) recordSending(host string) {
	p.briefly(func() error { return ledger.Sending(p.config.Ledger, p.request.Call, host) })
}

// briefly gives bookkeeping a moment. The verdict stands whatever becomes of it.
func (p *passage) briefly(step func() error) {
	ctx, cancel := deadline.Share(p.clock.Last, 1, maxBookkeeping)
	defer cancel()
	_ = deadline.Do(ctx, "recording", step)
}
