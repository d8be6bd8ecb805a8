package pipeline

import (
	"slices"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/undo/snapshot"
	"agentgate/redact"
)

// save keeps what the call would destroy. Such a call passes only because it can
// be undone, so one whose work could not be saved becomes a question.
func (p *passage) save(d gate.Decision) gate.Decision {
	p.saved = snapshot.Open(p.config.Snapshot).Before(p.clock.Work, p.request.Call, d)
	if p.saved.Outcome == snapshot.Failed && d.Verdict != gate.Ask {
		d = p.checkUnsaved()
	}
	d.Undo = p.saved.Words()
	return d
}

func (p *passage) checkUnsaved() gate.Decision {
	call, cause := p.request.Call, p.saved.Cause
	d, err := deadline.Within(p.clock.Patience, "judging the call", func() (gate.Decision, error) { return p.gate.CheckUnsaved(p.clock.Patience, call, cause), nil })
	if err != nil {
		return failure(err)
	}
	return d
}

func (p *passage) keepSnapshot() error {
	return snapshot.Open(p.config.Snapshot).Keep(p.clock.Work, p.saved)
}

// lookAgain judges and saves the call once more, since work goes on while a
// question waits. A yes stands only if the call risks no more than the person was shown.
func (p *passage) lookAgain(settled gate.Decision) gate.Decision {
	now, before := p.check(), p.saved
	switch {
	case now.Verdict == gate.Deny:
		now.SentTo, now.Ending = settled.SentTo, settled.Ending
		return now
	case now.NeedsOther && !settled.NeedsOther: // a rule of the team's has come, or come to fit, during the wait
		now.Verdict, now.SentTo, now.Ending = gate.Deny, settled.SentTo, settled.Ending
		now.Reason += " Make the same call again, to have them asked."
		return now
	case len(now.Findings) == 0 && settled.Verdict == gate.Ask: // it could not be judged, and the first snapshot is the best there is
		return settled
	case len(now.Findings) == 0:
		return approval.Void(settled, "it could not be judged again")
	}
	p.saved = snapshot.Open(p.config.Snapshot).Again(p.clock.Patience, before, p.request.Call, now)
	shown := settled.Findings
	settled.Findings, settled.Undo = now.Findings, p.saved.Words()
	if settled.Verdict == gate.Ask {
		return settled
	}
	if isKept(before) && p.saved.Outcome == snapshot.Failed {
		return approval.Void(settled, "its work could not be saved again")
	}
	if risk, found := newRisk(shown, now.Findings, isKept(p.saved)); found {
		return approval.Void(settled, "it now "+risk.Summary)
	}
	return settled
}

func isKept(r snapshot.Result) bool { return r.Outcome == snapshot.Whole || r.Outcome == snapshot.Part }

// newRisk finds a risk that was not among those shown. With saved, a loss of local work is none, since undo gives it back.
func newRisk(shown, now []gate.Finding, saved bool) (gate.Finding, bool) {
	type risk struct{ command, rule, target, summary string }
	known := map[risk]bool{}
	for _, f := range shown {
		known[risk{f.Command, f.Rule, f.Target, f.Summary}] = true
	}
	i := slices.IndexFunc(now, func(f gate.Finding) bool {
		undoable := saved && len(f.Files)+len(f.Refs) > 0
		return f.Verdict == gate.Ask && !undoable && !known[risk{f.Command, f.Rule, f.Target, f.Summary}]
	})
	if i < 0 {
		return gate.Finding{}, false
	}
	return now[i], true
}

// settleUndo drops the snapshot of a refused call, which gate undo must not
// offer, and tells the host's prompt whether the call can be undone.
func (p *passage) settleUndo(d gate.Decision) gate.Decision {
	switch saved := p.saved; {
	case d.Verdict == gate.Deny && saved.ID != "":
		p.briefly(func() error { snapshot.Open(p.config.Snapshot).Drop(saved); return nil })
		d.Undo = ""
	case d.Verdict == gate.Ask && d.Undo != "":
		d.Reason += " " + redact.Visible(d.Undo)
	}
	return d
}
