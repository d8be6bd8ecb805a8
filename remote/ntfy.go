package remote

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
)

// Ntfy asks through an ntfy server. A question goes to one topic, and each of
// its buttons posts a one-time token to another.
//
// Whoever can read the first topic can approve, since the tokens are in the
// message. [Ntfy.Exposed] says whether the asking side itself could.
type Ntfy struct {
	server     server
	ask, reply string
}

// NewNtfy returns an approver on those topics. The access token may be empty. It contacts nobody.
func NewNtfy(address, token, askTopic, replyTopic string) (*Ntfy, error) {
	s, err := newServer(address, token)
	switch {
	case err != nil:
		return nil, err
	case !isTopic(askTopic) || !isTopic(replyTopic):
		return nil, errors.New("an ntfy topic is 1 to 64 letters, digits, - and _")
	case askTopic == replyTopic:
		return nil, errors.New("questions and replies need separate ntfy topics")
	}
	return &Ntfy{server: s, ask: askTopic, reply: replyTopic}, nil
}

func isTopic(name string) bool {
	const allowed = "-_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return name != "" && len(name) <= 64 && strings.Trim(name, allowed) == ""
}

// A button is one answer, and the token that stands for it. Tokens live only in this process.
type button struct {
	label, token string
	answer       gate.Answer
}

// Ask shows q with three buttons and waits for a tap.
func (n *Ntfy) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	open, cancel := context.WithTimeout(ctx, waitTime(ctx))
	defer cancel()
	// Listen first, or a quick tap could be missed.
	stream, err := n.server.open(open, request{method: http.MethodGet, path: "/" + n.reply + "/json?since=1m", retries: 1})
	if err != nil {
		return gate.Answer{}, err
	}
	defer stream.Body.Close()
	id := rand.Text()
	buttons := []button{
		{"Approve", rand.Text(), gate.Answer{Verdict: gate.Allow, By: "ntfy"}},
		{"Deny", rand.Text(), gate.Answer{Verdict: gate.Deny, By: "ntfy"}},
		{"Leave to desk", rand.Text(), gate.Answer{Why: deferred}},
	}
	defer n.remove(ctx, id) // a message whose reply was lost is on the phone all the same
	if err := n.publish(open, n.message(id, q, buttons)); err != nil {
		return gate.Answer{SentTo: n.server.host}, err
	}
	answer := n.await(open, stream.Body, buttons)
	answer.SentTo = n.server.host
	return answer, nil
}

// await reads replies, reconnecting when the stream breaks. A new stream
// replays older replies, whose tokens match nothing.
func (n *Ntfy) await(ctx context.Context, stream io.Reader, buttons []button) gate.Answer {
	answer, ok := firstTap(stream, buttons)
	for rest := pollGap; !ok; rest = min(2*rest, 5*time.Second) {
		if pause(ctx, rest); ctx.Err() != nil {
			return gate.Answer{Why: unanswered}
		}
		if again, err := n.server.open(ctx, request{method: http.MethodGet, path: "/" + n.reply + "/json?since=10m"}); err == nil {
			answer, ok = firstTap(again.Body, buttons)
			again.Body.Close()
		}
	}
	return answer
}

func firstTap(stream io.Reader, buttons []button) (gate.Answer, bool) {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		var event struct{ Event, Message string }
		if json.Unmarshal(lines.Bytes(), &event) != nil || event.Event != "message" {
			continue
		}
		for _, b := range buttons {
			if subtle.ConstantTimeCompare([]byte(event.Message), []byte(b.token)) == 1 {
				return b.answer, true
			}
		}
	}
	return gate.Answer{}, false
}

// message stays well under 4000 bytes, past which the route to a phone cuts it unannounced.
func (n *Ntfy) message(id string, q gate.Question, buttons []button) map[string]any {
	q = q.Shortened(1400)
	parts := []string{q.Text, clip(strings.Join(consequences(q), "\n"), 800)}
	if len(q.Text) > 120 || strings.Contains(q.Text, "\n") {
		slices.Reverse(parts) // a notification shows its first lines alone
	}
	var actions []map[string]any
	for _, b := range buttons {
		actions = append(actions, map[string]any{
			"action": "http", "label": b.label, "method": http.MethodPost, "url": n.server.base + "/" + n.reply, "body": b.token, "clear": true,
		})
	}
	return map[string]any{
		"topic": n.ask, "sequence_id": id, "priority": 4, "title": q.Label(), "actions": actions,
		"message": strings.TrimSpace(strings.Join(parts, "\n\n")),
	}
}

// publish may retry, because a repeated sequence id replaces the notification.
func (n *Ntfy) publish(ctx context.Context, message map[string]any) error {
	_, err := n.server.fetch(ctx, request{method: http.MethodPost, path: "/", body: encode(message), retries: 2})
	return err
}

// remove clears the notification where ntfy can. Its buttons are dead either way.
func (n *Ntfy) remove(ctx context.Context, id string) {
	ctx, cancel := withdrawing(ctx)
	defer cancel()
	_, _ = n.server.fetch(ctx, request{method: http.MethodDelete, path: "/" + n.ask + "/" + id})
}

// Exposed checks that replies can be read, and reports whether questions can
// be too, with this token or with none. If so, an agent that finds these
// settings can approve itself. It publishes nothing.
func (n *Ntfy) Exposed(ctx context.Context) (bool, error) {
	ctx, cancel := briefly(ctx, 10*time.Second)
	defer cancel()
	read := func(s server, topic string) error {
		_, err := s.fetch(ctx, request{method: http.MethodGet, path: "/" + topic + "/json?poll=1&since=1s"})
		return err
	}
	if err := read(n.server, n.reply); err != nil {
		return false, err
	}
	anyone := n.server
	anyone.key = ""
	for _, s := range []server{n.server, anyone} {
		err := read(s, n.ask)
		if refusal, ok := errors.AsType[*StatusError](err); !ok || refusal.Code != http.StatusForbidden {
			return err == nil, err
		}
	}
	return false, nil
}
