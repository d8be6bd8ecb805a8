package remote

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

// An ntfyTicket finds the answer to a question that was left on the phone. It is
// stored where an agent can read it, so it has each button's digest and not its token.
type ntfyTicket struct {
	ID      string            `json:"id"`
	Buttons map[string]string `json:"buttons"`          // labels by digest
	Tapped  string            `json:"tapped,omitempty"` // the token, once heard; ntfy keeps a reply for hours only
}

func newTicket(id string, buttons []button) ntfyTicket {
	t := ntfyTicket{ID: id, Buttons: map[string]string{}}
	for _, b := range buttons {
		t.Buttons[tokenDigest(b.token)] = b.label
	}
	return t
}

func (t ntfyTicket) String() string { return strings.TrimSpace(string(encode(t))) }

func tokenDigest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}

// firstTap reads replies until one is the token of one of the ticket's buttons.
func (t *ntfyTicket) firstTap(stream io.Reader) bool {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		var event struct{ Event, Message string }
		if json.Unmarshal(lines.Bytes(), &event) == nil && event.Event == "message" && t.Buttons[tokenDigest(event.Message)] != "" {
			t.Tapped = event.Message
			return true
		}
	}
	return false
}

// answer is what the tapped button stands for.
func (t ntfyTicket) answer() gate.Answer {
	switch t.Buttons[tokenDigest(t.Tapped)] {
	case approveLabel:
		return gate.Answer{Verdict: gate.Allow, By: "ntfy", Ending: string(wire.Approved)}
	case forRunLabel:
		return gate.Answer{Verdict: gate.Allow, By: "ntfy", Ending: string(wire.Approved), Scope: gate.ForRun}
	case denyLabel:
		return gate.Answer{Verdict: gate.Deny, By: "ntfy", Ending: string(wire.Denied)}
	case deferLabel:
		return gate.Answer{Why: deferred, Ending: string(wire.Deferred)}
	}
	return gate.Answer{Why: unanswered}
}

// Collect is as [Pushary.Collect].
func (n *Ntfy) Collect(ctx context.Context, ticket string, wait time.Duration) (gate.Answer, error) {
	var t ntfyTicket
	if json.Unmarshal([]byte(ticket), &t) != nil {
		return gate.Answer{}, nil // it is another approver's, so there is no question here
	}
	if t.Tapped == "" {
		if err := n.listen(ctx, &t, wait); err != nil {
			return gate.Answer{}, err
		}
	}
	answer := t.answer()
	if answer.Ending != string(wire.Deferred) {
		answer.Ticket = t.String()
	}
	return answer, nil
}

func (n *Ntfy) listen(ctx context.Context, t *ntfyTicket, wait time.Duration) error {
	path := "/" + n.reply + "/json?since=24h"
	if wait == 0 {
		path, wait = path+"&poll=1", statusTimeout
	}
	open, cancel := briefly(ctx, wait)
	defer cancel()
	stream, err := n.server.open(open, request{method: http.MethodGet, path: path, retries: 1})
	if err != nil {
		return err
	}
	defer stream.Body.Close()
	if t.firstTap(stream.Body) {
		n.remove(ctx, t.ID)
	}
	return nil
}

// Withdraw is as [Pushary.Withdraw].
func (n *Ntfy) Withdraw(ctx context.Context, ticket, _ string) error {
	var t ntfyTicket
	if err := json.Unmarshal([]byte(ticket), &t); err != nil {
		return err
	}
	n.remove(ctx, url.PathEscape(t.ID))
	return nil
}
