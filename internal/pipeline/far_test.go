package pipeline

import (
	"context"
	"fmt"
	"sync"
	"time"

	"agentgate/gate"
	"agentgate/remote"
)

// A far is the server's side of a bench: what it remembers between calls.
type far struct {
	mu       sync.Mutex
	scope    string // of the next yes
	offered  []gate.Scope
	open     map[string]gate.Answer // late answers by ticket; an Ask is still open
	asks     int
	standing remote.Standing
	shown    []remote.ShownGrant
	down     error
	ended    bool
}

func (f *far) ask(q gate.Question, verdict gate.Verdict) gate.Answer {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.offered = q.Scopes
	if kept := q.Kept || f.standing.Away; verdict != gate.Ask || !kept || f.open == nil {
		return gate.Answer{Verdict: verdict, Scope: f.scope}
	}
	f.asks++
	ticket := fmt.Sprint("ticket", f.asks)
	f.open[ticket] = gate.Answer{Ticket: ticket}
	return f.open[ticket]
}

// answerLate answers every open question.
func (f *far) answerLate(answer gate.Answer) {
	for ticket := range f.open {
		f.open[ticket] = answer
	}
}

func (f *far) Collect(_ context.Context, ticket string, _ time.Duration) (gate.Answer, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.open[ticket], f.down
}

func (f *far) Withdraw(_ context.Context, ticket, _ string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.open, ticket)
	return nil
}

func (f *far) Standing(context.Context, string) (remote.Standing, error) { return f.standing, f.down }

// Use always agrees, as ntfy does, so that the machine's own mark must keep a yes single.
func (f *far) Use(context.Context, string) (bool, error) { return true, nil }

func (f *far) StartListener() error { return nil }

func (f *far) SetAway(context.Context, bool, time.Duration) error { return nil }

func (f *far) ShowGrants(_ context.Context, grants []remote.ShownGrant) error {
	f.shown = grants
	return nil
}

func (f *far) SetRunEnded(_ context.Context, _ string, ended bool) error {
	f.ended = ended
	return nil
}
