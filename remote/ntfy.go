package remote

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

// Ntfy asks through an ntfy server. A question goes to one topic, and each of
// its buttons posts a one-time token to another.
//
// Whoever can read the first topic can approve, since the tokens are in the
// message. [Ntfy.Exposed] says whether the asking side itself could.
type Ntfy struct {
	// Sending, if set, is told the server's host just before a call is sent there.
	Sending func(host string)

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

// A button is one answer, and the token that stands for it. Tokens live only in this process and on the phone.
type button struct{ label, token string }

// The labels of the buttons.
const (
	approveLabel = "Approve"
	denyLabel    = "Deny"
	deferLabel   = "Leave to desk"
	forRunLabel  = "Approve for this run"
)

// runScope returns the words of a yes for the run, if that is the third button. ntfy
// has room for three, and with nobody at the desk there is no use in leaving it there.
func runScope(q gate.Question) (words string) {
	const room = 160
	if i := slices.IndexFunc(q.Scopes, func(s gate.Scope) bool { return s.Name == gate.ForRun }); q.Kept && i >= 0 && len(q.Scopes[i].Words) <= room {
		return q.Scopes[i].Words
	}
	return ""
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
	buttons := []button{{approveLabel, rand.Text()}, {denyLabel, rand.Text()}, {deferLabel, rand.Text()}}
	if runScope(q) != "" {
		buttons[2].label = forRunLabel
	}
	ticket := newTicket(rand.Text(), buttons)
	if n.Sending != nil {
		n.Sending(n.server.host)
	}
	var answer gate.Answer
	if err = n.publish(open, n.message(ticket.ID, q, buttons)); err == nil {
		answer = n.await(open, stream.Body, ticket)
	}
	if q.Kept && answer.Ending == string(wire.Expired) {
		answer.Ending, answer.Ticket = string(wire.Parked), ticket.String()
	} else {
		n.remove(ctx, ticket.ID) // a message whose reply was lost is on the phone all the same
	}
	answer.SentTo = n.server.host
	return answer, err
}

// await reads replies, reconnecting when the stream breaks. A new stream
// replays older replies, whose tokens match nothing.
func (n *Ntfy) await(ctx context.Context, stream io.Reader, ticket ntfyTicket) gate.Answer {
	tapped := ticket.firstTap(stream)
	for rest := pollGap; !tapped; rest = min(2*rest, 5*time.Second) {
		if pause(ctx, rest); ctx.Err() != nil {
			return gate.Answer{Why: unanswered, Ending: string(unansweredEnding(ctx, pollReply{}, ctx.Err()).Status)}
		}
		again, err := n.server.open(ctx, request{method: http.MethodGet, path: "/" + n.reply + "/json?since=10m"})
		if err != nil {
			pause(ctx, refusal(err).RetryAfter)
			continue
		}
		tapped = ticket.firstTap(again.Body)
		again.Body.Close()
	}
	return ticket.answer()
}

// firebaseLimit is where ntfy cuts a message on its way to a phone, unannounced and with its buttons left on.
const firebaseLimit = 4000

// message shortens the question until it reaches a phone whole.
func (n *Ntfy) message(id string, q gate.Question, buttons []button) map[string]any {
	var actions []map[string]any
	for _, b := range buttons {
		actions = append(actions, map[string]any{
			"action": "http", "label": b.label, "method": http.MethodPost, "url": n.server.base + "/" + n.reply, "body": b.token, "clear": true,
		})
	}
	message := map[string]any{"topic": n.ask, "sequence_id": id, "priority": 4, "title": clip(q.Label(), 60), "actions": actions}
	for room := 1000; room >= 150; room -= 50 {
		if message["message"] = messageText(q, room); firebaseSize(message) <= firebaseLimit {
			break
		}
	}
	return message
}

// messageText shares the room between the call and what it would do. The call gets two thirds, or all that is left.
func messageText(q gate.Question, room int) string {
	about := func(q gate.Question) string { return strings.Join(consequences(q), "\n") }
	q = q.Shortened(max(room*2/3, room-len(about(q))))
	parts := []string{q.Text, clip(about(q), max(room-len(q.Text), room/3))}
	if len(q.Text) > 120 || strings.Contains(q.Text, "\n") {
		slices.Reverse(parts) // a notification shows its first lines alone
	}
	if words := runScope(q); words != "" {
		parts = append(parts, "“"+forRunLabel+"” allows "+words+".")
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// firebaseSize is an upper bound on what ntfy hands to Firebase: every field
// once for Android and once for iOS, the buttons as JSON inside a string, and an
// alert that repeats the title and the start of the text.
func firebaseSize(message map[string]any) int {
	const addedToFields, addedToAll = 260, 220 // ids, a time, empty fields and the envelope
	size := func(value any) int {
		data, _ := json.Marshal(value) // it escapes HTML, as ntfy does
		return len(data)
	}
	actions, _ := json.Marshal(message["actions"])
	text, _ := message["message"].(string)
	fields := size(message) - len(actions) + size(string(actions)) + addedToFields
	return 2*fields + size(message["title"]) + size(text[:min(len(text), 100)]) + addedToAll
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
	_, _ = n.server.fetch(ctx, request{method: http.MethodDelete, path: "/" + n.ask + "/" + id, retries: 1})
}

// Exposed checks that replies can be read, and reports whether questions can
// be too, with this token or with none. If so, an agent that finds these
// settings can approve itself. It publishes nothing.
func (n *Ntfy) Exposed(ctx context.Context) (bool, error) {
	ctx, cancel := briefly(ctx, 10*time.Second)
	defer cancel()
	read := func(s server, topic string) error {
		_, err := s.fetch(ctx, request{method: http.MethodGet, path: "/" + topic + "/json?poll=1&since=1s", retries: 1})
		return err
	}
	if err := read(n.server, n.reply); err != nil {
		return false, err
	}
	anyone := n.server
	anyone.key = ""
	for _, s := range []server{n.server, anyone} {
		err := read(s, n.ask)
		if refusal(err).Code != http.StatusForbidden {
			return err == nil, err
		}
	}
	return false, nil
}
