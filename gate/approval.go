package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agentgate/internal/sys/deadline"
)

// An Approver reaches a person. It should withdraw its question and return
// before ctx ends. With an error, only the Answer's SentTo is read.
type Approver interface {
	Ask(ctx context.Context, q Question) (Answer, error)
}

// An Answer is what came of a Question. Ask means that nobody decided.
type Answer struct {
	Verdict Verdict
	Why     string // how it came about, such as "nobody answered in time"
	Message string // from the person, for the agent
	By      string // who or what decided
	SentTo  string // the approver's host, if the question may have reached it
	Ending  string // how the question ended, as in Decision.Ending
	// Unattended says that a rule or a silence decided, with no person looking at the call.
	Unattended bool
	// ByOther says that the person who answered does not own the machine.
	ByOther bool
	// Scope names the one of the Question's Scopes that the person chose. It is empty for a yes that counts once.
	Scope string
	// Ticket is set if the question stays open after Ask has returned. The approver's Collect takes it.
	Ticket string
}

// ErrNoApprover is an Approver's way to say that it is connected to nobody.
var ErrNoApprover = errors.New("no phone is connected")

// ErrStopped is the cause with which an Approver's context ends when a kill switch is thrown during the wait.
var ErrStopped = errors.New("the kill switch is on")

// A KillSwitch says whether an agent run has been stopped. With fresh it must
// ask at the source; without, it may go by what it last knew. It reports a
// known kill even when it also returns an error, and returns before ctx ends.
type KillSwitch interface {
	Killed(ctx context.Context, session string, fresh bool) (bool, error)
}

// Stopped returns the refusal of a call whose run the kill switch has stopped,
// and otherwise a Pass. It needs no judging. For fresh, see KillSwitch.
func (g *Gate) Stopped(ctx context.Context, call Call, fresh bool) (Decision, bool) {
	killed, unsure := g.killed(ctx, call.Session, fresh)
	if !killed {
		return Decision{Verdict: Pass}, false
	}
	return stopped(Decision{}, unsure), true
}

// Settle applies the kill switch to a judged call and, if it needs a person,
// asks one. It never lifts a Deny, and any failure leaves an Ask as it is,
// with the cause added.
func (g *Gate) Settle(ctx context.Context, call Call, judged Decision) Decision {
	if judged.Verdict == Deny {
		return judged
	}
	killed, unsure := g.killed(ctx, call.Session, judged.Verdict == Ask)
	if killed {
		return stopped(judged, unsure)
	}
	if judged.Verdict != Ask || g.Approver == nil {
		return judged
	}
	answer, err := g.ask(ctx, call, judged, unsure == nil)
	judged.SentTo, judged.Ending = answer.SentTo, answer.Ending
	// The switch may have been thrown while the person was thinking.
	if killed, unsure := g.killed(ctx, call.Session, false); killed {
		return stopped(judged, unsure)
	}
	switch {
	case errors.Is(err, ErrNoApprover):
		return noted(judged, ErrNoApprover.Error())
	case err != nil:
		return noted(judged, "the phone could not be asked: "+err.Error())
	}
	return answered(judged, answer)
}

func (g *Gate) killed(ctx context.Context, session string, fresh bool) (bool, error) {
	if g.KillSwitch == nil {
		return false, nil
	}
	return g.KillSwitch.Killed(ctx, session, fresh)
}

// ask outlives an approver that hangs or panics.
func (g *Gate) ask(ctx context.Context, call Call, judged Decision, rulesMayAllow bool) (Answer, error) {
	return deadline.Within(ctx, "waiting for it", func() (Answer, error) {
		q, err := NewQuestion(call, judged)
		if err != nil {
			return Answer{}, err
		}
		q.Waivable = q.Waivable && rulesMayAllow
		return g.Approver.Ask(ctx, q)
	})
}

// risksCoverAll reports whether the call does nothing of weight beyond the commands that were asked about.
func risksCoverAll(findings []Finding) bool {
	asked := map[string]bool{}
	for _, f := range findings {
		asked[f.Command] = asked[f.Command] || f.Verdict == Ask
	}
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Verdict == Pass && !f.harmless && !asked[f.Command] })
}

func answered(d Decision, answer Answer) Decision {
	if d.NeedsOther && answer.Verdict != Deny && !answer.ByOther {
		if answer.Verdict != Ask {
			answer.Why = "the yes was not from someone other than this machine's owner, so it does not count"
		}
		answer.Verdict = Ask
	}
	switch answer.Verdict {
	case Allow:
		d.Reason = "Gate: " + presentable(cmp.Or(answer.Why, "the person approved this call"), maxNote) + "."
	case Deny:
		d = noted(d, cmp.Or(answer.Why, "the person refused this call"))
		d.Reason += " Do not try it another way."
	default:
		return noted(d, cmp.Or(answer.Why, "nobody decided"))
	}
	if answer.Message != "" {
		d.Reason += " The person says: " + presentable(answer.Message, maxMessage)
	}
	d.Verdict, d.By = answer.Verdict, presentable(cmp.Or(answer.By, "phone"), maxName)
	if d.Verdict == Allow && answer.Unattended && !risksCoverAll(d.Findings) {
		// The rule lifts Gate's question. An allow would lift the host's too, for commands that nobody has approved.
		d.Verdict = Pass
	}
	return d
}

// stopped refuses a call. Unsure says why a remembered kill could not be checked at its source.
func stopped(d Decision, unsure error) Decision {
	d.Verdict, d.Rule, d.By = Deny, "kill", "kill switch"
	d.Reason = "Gate: the person has stopped this agent with the kill switch. Make no more tool calls; say where you got to, and wait."
	if unsure != nil {
		d = noted(d, "whether it is still on could not be checked: "+unsure.Error())
		d.Reason += " If the server or the key is gone for good, the person can run gate logout in a terminal."
	}
	return d
}

// noted adds a sentence to the reason.
func noted(d Decision, note string) Decision {
	note = presentable(strings.TrimSuffix(note, "."), maxNote)
	if note != "" && 'a' <= note[0] && note[0] <= 'z' {
		note = strings.ToUpper(note[:1]) + note[1:]
	}
	d.Reason = strings.TrimSpace(d.Reason + " " + note + ".")
	return d
}
