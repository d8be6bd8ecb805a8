// Package pipeline takes one hook call from stdin to its answer. Every step
// runs under the watchdog, and whatever goes wrong, the answer is on time and
// no softer than what Gate had already seen.
package pipeline

import (
	"context"
	"io"
	"time"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/approval"
	"agentgate/internal/config"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/undo/snapshot"
)

// A Hook is how gate hook was started.
type Hook struct {
	Host     string        // whose shape to answer in if stdin cannot tell
	Deadline time.Duration // from the start of Run
	Misuse   error         // a mistake in the flags or the environment, which makes every call a question

	// NewGate makes the judge from the user's config, or from the failure to read it.
	NewGate func(config.Config, error) *gate.Gate
	// Connect makes the link to the person. The link calls sending just before a question leaves the machine.
	Connect func(cfg config.Config, sending func(host string)) approval.Link
	// Interruptible is called before a wait for a person. Its context ends if the host gives up.
	Interruptible func(context.Context) context.Context
	// CheckpointLater has another process take a checkpoint of a run. It may be nil.
	CheckpointLater func(runID string)
	// SendReport tells the phone that a run has finished, or waits at the desk. It may be nil.
	SendReport func(ctx context.Context, cfg config.Config, session string, waiting bool) error
}

// A passage is one call on its way through.
type passage struct {
	Hook
	clock   deadline.Watchdog
	request *hooks.Request
	config  config.Config
	gate    *gate.Gate
	link    approval.Link
	saved   snapshot.Result
}

// Run is the way of a call. Stops says that the reply keeps the call from simply running.
func (h Hook) Run(stdin io.Reader) (reply hooks.Reply, stops bool) {
	p := &passage{Hook: h, clock: deadline.NewWatchdog(h.Deadline), request: hooks.Unread(h.Host)}
	defer p.clock.Stop()
	defer p.denyOnCrash(&reply, &stops)

	unread := p.read(stdin)
	if p.request.Stage == hooks.After || p.request.Stage == hooks.Unrelated {
		return p.after(unread), false
	}
	d := p.killSwitch()
	if d.Verdict != gate.Deny {
		d = p.judge(unread, d)
	}
	if d.Verdict != gate.Deny && p.acts() {
		d = p.save(d)
	}
	if d.Verdict == gate.Ask {
		d = p.approve(unread, d) // after a wait, this judges and saves again
	}
	if d.Verdict == gate.Deny {
		p.narrowTerminal(hooks.Skipped)
	}
	d = p.settleUndo(d)
	p.checkpoint(d)
	p.record(unread, d)
	if d.Verdict != gate.Deny {
		p.tellNews()
		p.report()
	}
	return p.request.Rewrite(d, p.confine(d.Project)), d.Verdict == gate.Ask || d.Verdict == gate.Deny
}

// acts reports whether this firing may save, ask and record. A self-test does
// not, and the host's own prompt follows a firing that already has.
func (p *passage) acts() bool { return !p.request.SelfTest && p.request.Stage != hooks.Prompting }

func (p *passage) denyOnCrash(reply *hooks.Reply, stops *bool) {
	if cause := recover(); cause != nil {
		*reply, *stops = p.request.Answer(gate.Decision{Verdict: gate.Deny, Reason: "Gate: " + deadline.Crash(cause).Error()}), true
	}
}
