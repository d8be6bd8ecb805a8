package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/denisbrodbeck/machineid"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

const (
	unanswered = "nobody answered on the phone in time"
	deferred   = "the person left this to the desk"

	maxField = 500 // Pushary's limit for question, context and body
	maxPoll  = 20 * time.Second
	// pollGap keeps a server that answers at once from being hammered.
	pollGap = 300 * time.Millisecond
)

type pollReply struct {
	Answered    bool
	Value       any
	Message, By string
	Status      string
}

// question puts q to the person. silent means that it was delivered, that the
// whole window passed, and that the server confirmed that nobody had answered.
func (p *Pushary) question(ctx context.Context, q gate.Question, window time.Duration, extended bool) (_ gate.Answer, silent bool, _ error) {
	limit := waitTime(ctx)
	open, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var asked struct {
		CorrelationID         string
		Suppressed, NoDevices bool
	}
	if err := p.server.callTool(open, "ask_user", askArguments(q, min(window, limit), extended), &asked, 2); err != nil {
		return gate.Answer{}, false, err
	}
	id := asked.CorrelationID
	switch {
	case id == "":
		return gate.Answer{}, false, fmt.Errorf("%s gave the question no id", p.server.host)
	case asked.Suppressed:
		answer, _ := p.withdraw(ctx, id, "the person is at the keyboard")
		return answer, false, nil
	case asked.NoDevices:
		answer, _ := p.withdraw(ctx, id, "no phone is paired with "+p.server.host)
		return answer, false, nil
	}
	wholeWindow := window <= timeLeft(open)
	reply, err := p.await(open, id, time.Now().Add(window))
	if reply.Answered {
		return reply.answer(), false, nil
	}
	answer, unseen := p.withdraw(ctx, id, unanswered)
	if answer.Why != unanswered {
		return answer, false, nil
	}
	return answer, err == nil && wholeWindow && !reply.gone() && !unseen, err
}

// await polls until there is an answer or the window ends. It rides out
// failures, so that a server may restart, and reports only the last poll's.
func (p *Pushary) await(ctx context.Context, id string, end time.Time) (reply pollReply, err error) {
	for {
		started := time.Now()
		// A poll must come back before ctx ends, to tell silence from a hang.
		left := timeLeft(ctx)
		length := min(time.Until(end), left-min(time.Second, left/10), maxPoll)
		reply, err = p.poll(ctx, id, length)
		if reply.Status == "expired" && time.Until(end) > 2*time.Second {
			reply.Status = "missing" // the clocks disagree, and the person did not get the whole window
		}
		if reply.Answered || reply.gone() {
			return reply, nil
		}
		pause(ctx, min(pollGap-time.Since(started), time.Until(end)))
		if ctx.Err() != nil || time.Until(end) <= 0 || timeLeft(ctx) < time.Second {
			return reply, cmp.Or(err, context.Cause(ctx))
		}
	}
}

func (p *Pushary) poll(ctx context.Context, id string, length time.Duration) (reply pollReply, err error) {
	length = max(length, 100*time.Millisecond)
	ctx, cancel := context.WithTimeout(ctx, length+5*time.Second)
	defer cancel()
	arguments := map[string]any{"correlationId": id, "timeoutMs": length.Milliseconds() + 1}
	if err := p.server.callTool(ctx, "wait_for_answer", arguments, &reply, 0); err != nil {
		return pollReply{}, err
	}
	return reply, nil
}

// withdraw takes the question off the phone. An answer that got there first still counts.
// unseen says that there may have been one, which the server did not hand over.
func (p *Pushary) withdraw(ctx context.Context, id, why string) (_ gate.Answer, unseen bool) {
	ctx, cancel := withdrawing(ctx)
	defer cancel()
	var result struct{ Cancelled *bool }
	err := p.server.callTool(ctx, "cancel_question", map[string]any{"correlationId": id}, &result, 0)
	if err == nil && (result.Cancelled == nil || *result.Cancelled) {
		return gate.Answer{Why: why}, false
	}
	late, err := p.poll(ctx, id, min(time.Second, timeLeft(ctx)/2))
	if late.Answered {
		return late.answer(), false
	}
	return gate.Answer{Why: why}, err != nil
}

// gone reports whether the server has dropped the question, so that no answer can come.
func (r pollReply) gone() bool {
	return r.Status == "cancelled" || r.Status == "missing" || r.Status == "stopped" || r.Status == "unavailable"
}

// answer takes exactly "yes" for a yes. Pushary lets people type, so other words are a refusal and its message.
func (r pollReply) answer() gate.Answer {
	answer := gate.Answer{Verdict: gate.Deny, Message: r.Message, By: r.By}
	switch word, _ := r.Value.(string); word {
	case "yes":
		answer.Verdict = gate.Allow
	case "defer":
		answer.Verdict, answer.Why = gate.Ask, deferred
	case "no":
	default:
		answer.Message = cmp.Or(r.Message, word)
	}
	return answer
}

func (p *Pushary) notify(ctx context.Context, q gate.Question) error {
	ctx, cancel := briefly(ctx, 5*time.Second)
	defer cancel()
	arguments := identity(q)
	arguments["title"], arguments["body"] = "Agent needs approval", q.Shortened(maxField).Text
	return p.server.callTool(ctx, "send_notification", arguments, new(any), 0)
}

// askArguments are built once, so that every retry carries the same requestId.
func askArguments(q gate.Question, wait time.Duration, extended bool) map[string]any {
	lead := "Allow this call?\n\n"
	if q.Kind == gate.RunCommand {
		lead = "Allow this command?\n\n"
	}
	arguments := identity(q)
	arguments["question"] = lead + q.Shortened(maxField-len(lead)).Text
	arguments["context"] = clip(strings.Join(consequences(q), "\n"), maxField)
	arguments["type"], arguments["wait"] = "confirm", false
	arguments["toolName"], arguments["actionBody"] = toolName(q), q.Text
	arguments["requestId"] = wire.NewUUID()
	arguments["waitEndsAt"] = time.Now().Add(wait).UTC().Format("2006-01-02T15:04:05.000Z")
	if extended {
		arguments["gate"] = map[string]any{
			"project": q.Project, "tool": q.Tool, "undo": q.Undo, "cut": q.Cut,
			"marks": append([]gate.Span{}, q.Marks...), "stakes": append([]string{}, q.Stakes...),
		}
	}
	return arguments
}

func identity(q gate.Question) map[string]any {
	arguments := map[string]any{"agentName": q.Label(), "machineId": machineID()}
	if q.Session != "" {
		arguments["sessionId"] = q.Session
	}
	return arguments
}

// consequences gives the lines that go with the call where there is only plain text.
func consequences(q gate.Question) (lines []string) {
	if q.Cut {
		lines = append(lines, "Only part of the call is shown.")
	}
	for _, stake := range q.Stakes {
		lines = append(lines, "• "+stake)
	}
	if q.Undo != "" {
		lines = append(lines, q.Undo)
	}
	return lines
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

// machineID returns 8 digits that tell machines apart and cannot be traced back to one.
func machineID() string {
	id, _ := machineid.ProtectedID("gate")
	host, _ := os.Hostname() // containers have no id of their own, or share one
	sum := sha256.Sum256([]byte(id + host))
	return hex.EncodeToString(sum[:4])
}

// toolName gives the name that Pushary's rules use, which is Claude Code's.
func toolName(q gate.Question) string {
	switch q.Kind {
	case gate.RunCommand:
		return "Bash"
	case gate.ReadFile:
		return "Read"
	case gate.WriteFile:
		return "Write"
	case gate.EditFile:
		return "Edit"
	case gate.FetchURL:
		return "WebFetch"
	default:
		return q.Tool
	}
}
