package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
	"agentgate/internal/sys/wire/policy"
)

const (
	unanswered = "nobody answered on the phone in time"
	deferred   = "the person left this to the desk"

	maxPoll = 20 * time.Second
	// pollGap keeps a server that answers at once from being hammered.
	pollGap = 300 * time.Millisecond
)

// A question is one call that has been put to the person.
type question struct {
	*Pushary
	live status // as it was just before
	id   string
}

type pollReply struct {
	Answered    bool
	Value       any
	Message, By string
	Status      string
	Scope       string
	Ending      wire.Ending
	wire.Answerer
}

// put sends q and waits. silent means that it was delivered, that the whole
// window passed, and that the server confirmed that nobody had answered.
func (a *question) put(ctx context.Context, q gate.Question, plan policy.Plan) (_ gate.Answer, silent bool, _ error) {
	window, limit := plan.Wait, waitTime(ctx)
	open, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var asked struct {
		CorrelationID         string
		Suppressed, NoDevices bool
	}
	if err := a.server.callTool(open, "ask_user", askArguments(q, min(window, limit), a.live, wire.Ending{}), &asked, 2); err != nil {
		return gate.Answer{}, false, err
	}
	switch a.id = asked.CorrelationID; {
	case a.id == "":
		return gate.Answer{}, false, fmt.Errorf("%s gave the question no id", a.server.host)
	case asked.Suppressed:
		answer, _ := a.withdraw(ctx, wire.Ending{Status: wire.Deferred, Cause: wire.ByHook}, "the person is at the keyboard")
		return answer, false, nil
	case asked.NoDevices:
		if answer, parked := a.park(ctx, q.Kept); parked { // for a device that signs in later
			answer.Why = "no phone is paired with " + a.server.host
			return answer, false, nil
		}
		answer, _ := a.withdraw(ctx, wire.Ending{Status: wire.Withdrawn, Cause: wire.ByHook}, "no phone is paired with "+a.server.host)
		return answer, false, nil
	}
	wholeWindow := window <= timeLeft(open)
	reply, err := a.await(open, time.Now().Add(window))
	if answer, ended := reply.answer(); ended {
		return answer, false, nil
	}
	ending := unansweredEnding(ctx, reply, err)
	if policyDecides := wholeWindow && a.actsOnSilence(plan); ending.Status == wire.Expired && !policyDecides {
		if answer, parked := a.park(ctx, q.Kept); parked {
			return answer, false, nil
		}
	}
	answer, confirmed := a.withdraw(ctx, ending, unanswered)
	if answer.Why != unanswered {
		return answer, false, nil
	}
	return answer, ending.Status == wire.Expired && err == nil && wholeWindow && confirmed, err
}

// actsOnSilence reports whether the plan ends a question that nobody answers with a yes or a no.
func (a *question) actsOnSilence(plan policy.Plan) bool {
	approves := plan.Then == policy.Approve && a.ApproveOnTimeout
	return approves || plan.Then == policy.Deny
}

// unansweredEnding says why a wait ended with no answer.
func unansweredEnding(ctx context.Context, last pollReply, err error) wire.Ending {
	failed := err != nil && !errors.Is(err, context.DeadlineExceeded)
	switch {
	case errors.Is(context.Cause(ctx), gate.ErrStopped):
		return wire.Ending{Status: wire.Stopped, Cause: wire.ByKill}
	case failed || last.gone():
		return wire.Ending{Status: wire.Withdrawn, Cause: wire.ByHook}
	}
	return wire.Ending{Status: wire.Expired, Cause: wire.BySilence}
}

// afterSilence applies the rule's timeout action to a delivered question, and tells the server what that came to.
func (a *question) afterSilence(ctx context.Context, action, rule string) gate.Answer {
	answer := gate.Answer{Why: unanswered, Ending: string(wire.Expired)}
	switch {
	case action == policy.Deny:
		answer = gate.Answer{Verdict: gate.Deny, Why: "nobody answered in time, and the person's policy then refuses", Ending: string(wire.Denied)}
	case action == policy.Approve && a.ApproveOnTimeout && a.nothingChanged(ctx):
		answer = gate.Answer{Verdict: gate.Allow, Why: "nobody answered in time, and the person's policy then approves", Ending: string(wire.Approved)}
	default:
		return answer
	}
	answer.By, answer.Unattended = "timeout", true
	if a.live.tellsEndings() {
		ctx, cancel := withdrawing(ctx)
		defer cancel()
		_, _ = a.cancel(ctx, wire.Ending{Status: wire.Status(answer.Ending), Cause: wire.BySilence, By: rule}) // the policy stands without it
	}
	return answer
}

// nothingChanged reports whether no kill and no new policy came during the wait.
func (a *question) nothingChanged(ctx context.Context) bool {
	now := a.fetchStatus(ctx, a.live.session)
	return now.err == nil && !now.killed && now.policyVersion == a.live.policyVersion && now.override == a.live.override
}

// await polls until there is an answer or the window ends. It rides out
// failures, so that a server may restart, and reports only the last poll's.
func (a *question) await(ctx context.Context, end time.Time) (reply pollReply, err error) {
	for {
		started := time.Now()
		// A poll must come back before ctx ends, to tell silence from a hang.
		left := timeLeft(ctx)
		length := min(time.Until(end), left-min(time.Second, left/10), maxPoll)
		reply, err = a.poll(ctx, length)
		if reply.Status == "expired" && time.Until(end) > 2*time.Second {
			reply.Status = "missing" // the clocks disagree, and the person did not get the whole window
		}
		if reply.Answered || reply.gone() || refusal(err).Revoked {
			return reply, err
		}
		pause(ctx, min(max(pollGap-time.Since(started), refusal(err).RetryAfter), time.Until(end)))
		if ctx.Err() != nil || time.Until(end) <= 0 || timeLeft(ctx) < time.Second {
			return reply, cmp.Or(err, context.Cause(ctx))
		}
	}
}

func (a *question) poll(ctx context.Context, length time.Duration) (reply pollReply, err error) {
	length = max(length, 100*time.Millisecond)
	ctx, cancel := context.WithTimeout(ctx, length+5*time.Second)
	defer cancel()
	arguments := map[string]any{"correlationId": a.id, "timeoutMs": length.Milliseconds() + 1}
	if err := a.server.callTool(ctx, "wait_for_answer", arguments, &reply, 0); err != nil {
		return pollReply{}, err
	}
	return reply, nil
}

// withdraw takes the question off the phone. An answer or a stop that got there
// first still counts. Confirmed says that the server is sure that neither did.
func (a *question) withdraw(ctx context.Context, ending wire.Ending, why string) (_ gate.Answer, confirmed bool) {
	ctx, cancel := withdrawing(ctx)
	defer cancel()
	if cancelled, err := a.cancel(ctx, ending); err == nil && cancelled {
		return gate.Answer{Why: why, Ending: string(ending.Status)}, true
	}
	late, err := a.poll(ctx, min(time.Second, timeLeft(ctx)/2))
	if answer, ended := late.answer(); ended {
		return answer, false
	}
	return gate.Answer{Why: why, Ending: string(cmp.Or(late.Ending.Status, ending.Status))}, err == nil && !late.lost()
}

func (a *question) cancel(ctx context.Context, ending wire.Ending) (cancelled bool, _ error) {
	arguments := map[string]any{"correlationId": a.id}
	if a.live.tellsEndings() {
		arguments["ending"] = ending
	}
	var result struct{ Cancelled *bool }
	err := a.server.callTool(ctx, "cancel_question", arguments, &result, 0)
	return result.Cancelled == nil || *result.Cancelled, err
}

// gone reports whether the server has dropped the question, so that no answer can come.
func (r pollReply) gone() bool { return r.Status == "cancelled" || r.Status == "stopped" || r.lost() }

// lost reports whether the server cannot say what became of the question.
func (r pollReply) lost() bool { return r.Status == "missing" || r.Status == "unavailable" }

// answer returns what a person made of the question, if anything. It takes exactly
// "yes" for a yes. Pushary lets people type, so other words are a refusal and its message.
func (r pollReply) answer() (_ gate.Answer, ended bool) {
	switch {
	case r.Status == "stopped":
		return stoppedAnswer(wire.Stopped), true
	case r.Ending.Cause == wire.ByRevoked:
		return gate.Answer{Why: "this machine's key was revoked", Ending: string(r.Ending.Status)}, true
	case !r.Answered:
		return gate.Answer{}, false
	}
	answer := gate.Answer{Verdict: gate.Deny, Message: r.Message, By: r.By, Ending: string(wire.Denied)}
	if answer.ByOther = r.ByOther; r.ByOther && r.Person != "" {
		answer.By = r.Person
	}
	switch word, _ := r.Value.(string); word {
	case "yes":
		answer.Verdict, answer.Ending = gate.Allow, string(wire.Approved)
		if r.Scope == gate.ForRun || r.Scope == gate.ForProject {
			answer.Scope = r.Scope
		}
	case "defer":
		answer.Verdict, answer.Why, answer.Ending = gate.Ask, deferred, string(wire.Deferred)
	case "no":
	default:
		answer.Message = cmp.Or(r.Message, word)
	}
	return answer, true
}

func stoppedAnswer(ending wire.Status) gate.Answer {
	return gate.Answer{Verdict: gate.Deny, By: "kill switch", Why: gate.ErrStopped.Error(), Ending: string(ending)}
}
