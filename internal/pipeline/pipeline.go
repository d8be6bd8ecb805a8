// Package pipeline takes one hook call from stdin to its answer. Every step
// runs under the watchdog, and whatever goes wrong, the answer is on time and
// no softer than what Gate had already seen.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/run"
	"agentgate/internal/undo/snapshot"
	"agentgate/redact"
)

// A Hook is how gate hook was started.
type Hook struct {
	Host     string        // whose shape to answer in if stdin cannot tell
	Deadline time.Duration // from the start of Run
	Misuse   error         // a mistake in the flags or the environment, which makes every call a question
	SelfTest bool          // judge and answer, but record, hold, save and send nothing

	// NewGate makes the judge from the user's config, or from the failure to read it.
	NewGate func(config.Config, error) *gate.Gate
	// Interruptible is called before a wait for a person. Its context ends if the host gives up.
	Interruptible func(context.Context) context.Context
}

// A passage is one call on its way through.
type passage struct {
	Hook
	watchdog
	request *hooks.Request
	config  config.Config
	gate    *gate.Gate
}

// Run answers the call on stdin. Stops says that the reply keeps the call from simply running.
func (h Hook) Run(stdin io.Reader) (reply hooks.Reply, stops bool) {
	r := &passage{Hook: h, watchdog: newWatchdog(h.Deadline), request: hooks.Unread(h.Host)}
	defer r.stop()
	defer func() {
		if cause := recover(); cause != nil {
			reply, stops = r.request.Answer(gate.Decision{Verdict: gate.Deny, Reason: "Gate: " + crash(cause).Error()}), true
		}
	}()
	err := r.read(stdin)
	if r.request.Stage == hooks.After || r.request.Stage == hooks.Unrelated {
		return r.report(err), false
	}
	d := r.decide(err)
	r.record(d, err == nil)
	return r.request.Rewrite(d, r.confine(d.Project)), d.Verdict == gate.Ask || d.Verdict == gate.Deny
}

// read sets the request, and the config and the judge that go with it.
func (r *passage) read(stdin io.Reader) error {
	type setup struct {
		config config.Config
		gate   *gate.Gate
	}
	type input struct {
		request *hooks.Request
		err     error
	}
	in, err := within(r.work, "reading stdin", func() (in input) {
		in.request, in.err = hooks.Read(stdin, r.Host)
		return in
	})
	r.request = cmp.Or(in.request, r.request)
	s, setupErr := within(r.patience, "reading its settings", func() setup {
		cfg, err := config.Load()
		return setup{cfg, r.NewGate(cfg, err)}
	})
	r.config, r.gate = s.config, s.gate
	return cmp.Or(err, in.err, setupErr)
}

func (r *passage) decide(unread error) gate.Decision {
	if unread != nil {
		return r.withoutHolding(failure(unread))
	}
	d := r.check()
	if d.Verdict != gate.Deny && r.unconfine(d.Project) {
		d = r.check()
	}
	if r.Misuse != nil && d.Verdict != gate.Deny {
		asked := failure(r.Misuse)
		d.Verdict, d.Rule, d.Reason = asked.Verdict, asked.Rule, strings.TrimSpace(asked.Reason+" "+d.Reason)
	}
	switch {
	case d.Verdict == gate.Deny || r.request.Stage == hooks.Prompting:
		return d
	case r.SelfTest:
		return r.withoutHolding(d)
	}
	d.Undo = r.save(d)
	if d = r.settle(d); d.Verdict == gate.Ask && d.Undo != "" {
		d.Reason += " " + redact.Visible(d.Undo) // the host's prompt shows only the reason
	}
	return d
}

func (r *passage) check() gate.Decision {
	call := r.request.Call
	d, err := within(r.patience, "judging the call", func() gate.Decision { return r.gate.Check(r.work, call) })
	if err != nil {
		return failure(err)
	}
	return d
}

// save keeps what the call would destroy. Failing at that makes no call a question.
func (r *passage) save(d gate.Decision) (undo string) {
	undo, _ = within(r.patience, "saving", func() string { return snapshot.Before(r.work, r.config.Snapshot, r.request.Call, d) })
	return undo
}

// failure is the decision when Gate could not do its job.
func failure(cause error) gate.Decision {
	reason := fmt.Sprintf("Gate cannot vouch for this call: %v.", cause)
	return gate.Decision{Verdict: gate.Ask, Rule: "failure", Reason: redact.Visible(redact.String(reason))}
}

// record is best effort: the verdict stands whatever becomes of it.
func (r *passage) record(d gate.Decision, recognised bool) {
	if r.SelfTest || r.request.Stage == hooks.Prompting {
		return
	}
	r.briefly(func() {
		if recognised {
			_ = run.MarkSeen(r.request.Call.Host)
		}
		_ = ledger.Record(r.config.Ledger, r.request.Call, d)
	})
}
