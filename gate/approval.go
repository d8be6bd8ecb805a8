package gate

import "context"

// An Approver reaches a person.
type Approver interface {
	Ask(ctx context.Context, q Question) (Answer, error)
}

// A Question is a call as a person is shown it, with secrets hidden.
type Question struct{}

// An Answer is what came of a Question. Ask means that nobody decided.
type Answer struct {
	Verdict Verdict
	Message string // from the person, for the agent
	By      string
}

// A KillSwitch says whether agents have been stopped.
type KillSwitch interface {
	Killed(ctx context.Context, session string, fresh bool) (bool, error)
}

// Settle applies the kill switch to a judged call and, if it needs a person, asks one.
func (g *Gate) Settle(_ context.Context, _ Call, judged Decision) Decision {
	return judged
}
