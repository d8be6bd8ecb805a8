package remote

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

// A Standing is what gate-server says of this machine beyond its kill switch.
type Standing struct {
	Away          bool     // the person has said so from the phone
	Back          bool     // they have ended, from the phone, an away that was set at the desk
	RevokedGrants []string // the ids of grants that they have ended there
	KeyRevoked    bool     `json:"-"` // they have ended the machine's key, and with it every grant that was given there
}

// Standing asks the server. If that fails, Away is what the server last said.
func (p *Pushary) Standing(ctx context.Context, session string) (Standing, error) {
	live := p.fetchStatus(ctx, session)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unused = &live
	return live.Standing, live.err
}

// A ShownGrant is a grant as the dashboard lists it.
type ShownGrant struct {
	ID        string `json:"id"`
	Words     string `json:"words"`
	Project   string `json:"project"`
	Run       string `json:"run"`
	By        string `json:"by"`
	ExpiresAt int64  `json:"expiresAt"` // in Unix milliseconds
}

// ShowGrants gives gate-server this machine's grants, so that the dashboard can list and revoke them.
func (p *Pushary) ShowGrants(ctx context.Context, grants []ShownGrant) error {
	return p.put(ctx, "/api/mcp/grants", map[string]any{"grants": append([]ShownGrant{}, grants...)})
}

// SetAway tells gate-server that the person has left this machine, for a time or with 0 until further notice, or is back.
func (p *Pushary) SetAway(ctx context.Context, on bool, length time.Duration) error {
	body := map[string]any{"on": on}
	if length > 0 {
		body["forMs"] = length.Milliseconds()
	}
	return p.put(ctx, "/api/mcp/away", body)
}

// SetRunEnded tells gate-server whether a run with parked calls has finished, which their cards then say.
func (p *Pushary) SetRunEnded(ctx context.Context, session string, ended bool) error {
	return p.put(ctx, "/api/mcp/runs/"+url.PathEscape(session), map[string]any{"ended": ended})
}

func (p *Pushary) put(ctx context.Context, path string, body any) error {
	ctx, cancel := briefly(ctx, statusTimeout)
	defer cancel()
	_, err := p.server.fetch(ctx, request{method: http.MethodPut, path: path, body: encode(body)})
	return err
}

// park leaves an unanswered question on the phone, if the call is kept for the person and the server can do that.
func (a *question) park(ctx context.Context, keeps bool) (_ gate.Answer, parked bool) {
	if !a.live.tellsEndings() {
		return gate.Answer{}, false
	}
	ctx, cancel := withdrawing(ctx)
	defer cancel()
	by := "held"
	if a.live.Away || !keeps && a.fetchStatus(ctx, a.live.session).Away { // it may have been turned on during the wait
		by = "away"
	} else if !keeps {
		return gate.Answer{}, false
	}
	cancelled, err := a.cancel(ctx, wire.Ending{Status: wire.Parked, Cause: wire.ByHook, By: by})
	return gate.Answer{Why: unanswered, Ending: string(wire.Parked), Ticket: a.id}, err == nil && cancelled
}

// Collect returns what has become of a question that Ask left open, waiting up
// to wait for an answer. While the question stays open, the Answer has its Ticket and is an Ask.
func (p *Pushary) Collect(ctx context.Context, ticket string, wait time.Duration) (gate.Answer, error) {
	ctx, cancel := briefly(ctx, wait+statusTimeout)
	defer cancel()
	reply, err := (&question{Pushary: p, id: ticket}).poll(ctx, wait)
	answer, ended := reply.answer()
	switch {
	case err != nil && !refusal(err).Revoked:
		return gate.Answer{}, err
	case !ended && err == nil && !reply.gone() && reply.Status != "expired":
		answer.Ticket = ticket
	}
	return answer, nil
}

// Use tells gate-server that a late yes is about to be acted on. It is true once, and only while the yes stands.
func (p *Pushary) Use(ctx context.Context, ticket string) (bool, error) {
	ctx, cancel := briefly(ctx, statusTimeout)
	defer cancel()
	var result struct{ Used bool }
	err := p.server.callTool(ctx, "cancel_question", map[string]any{"correlationId": ticket, "used": true}, &result, 0)
	return result.Used, err
}

// Withdraw takes a question that Ask left open off the phone.
func (p *Pushary) Withdraw(ctx context.Context, ticket, why string) error {
	ctx, cancel := briefly(ctx, statusTimeout)
	defer cancel()
	open := &question{Pushary: p, id: ticket, live: status{protocol: wire.Protocol}}
	_, err := open.cancel(ctx, wire.Ending{Status: wire.Withdrawn, Cause: wire.ByHook, By: why})
	return err
}
