package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"agentgate/internal/server/push"
	"agentgate/internal/server/store"
)

const (
	// glance is about what a lock screen shows without cutting it.
	glance       = 80
	maxPushBody  = 400
	maxPushTitle = 124
	pushesAtOnce = 32
)

// A message is what the service worker receives.
type message struct {
	ID      string       `json:"id"`
	Status  store.Status `json:"status"`
	Ended   string       `json:"ended,omitempty"` // the ending in words, in place of the rest
	Title   string       `json:"title,omitempty"`
	Body    string       `json:"body,omitempty"`
	Actions []string     `json:"actions,omitempty"` // answers that may be given on the notification
}

func newMessage(q store.Question, reader caller) message {
	m := message{ID: q.ID, Status: q.Status}
	if q.Status != store.Pending && q.Status != store.Told {
		m.Ended = shorten(newCard(q).String(), 160)
		return m
	}
	c := reader.card(q)
	subject, detail := cmp.Or(c.Command, c.Question.Question), cmp.Or(strings.Join(c.Stakes, "\n"), c.Context)
	m.Title = shorten(cmp.Or(c.Agent, "An agent"), 60) + " on " + q.Machine
	if c.Owner != "" {
		m.Title = shorten(c.Owner+": "+m.Title, maxPushTitle)
	}
	m.Body = shorten(strings.TrimSpace(subject+"\n"+detail), maxPushBody)
	if q.Type == store.Confirm {
		m.Actions = []string{"no"}
		// Nobody is offered Approve for a command that they cannot see whole.
		if !c.OnlyDeny && !q.Cut && utf8.RuneCountInString(subject) <= glance && !strings.Contains(subject, "\n") {
			m.Actions = []string{"yes", "no"}
		}
	}
	return m
}

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// encode leaves < and & as they are. No character then takes over four bytes, and every message fits push.MaxMessage.
func (m message) encode() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(m) // plain data
	return out.Bytes()
}

// A parcel is a question to push to the devices that ring for it, but for the one that answered it.
type parcel struct {
	store.Question
	answeredOn string
}

func (p parcel) isFor(d store.Device, ownerRings bool) bool {
	if !d.Push || d.ID == p.answeredOn || !(caller{d}).isRungFor(p.Question, ownerRings) {
		return false
	}
	return p.Status == store.Pending || p.Status == store.Told || push.CanWithdraw(*d.Subscription)
}

// notify queues a push. One that is dropped loses nothing: the question is in the app.
func (s *Server) notify(q parcel, limit *limiter) {
	if limit.allow(q.MachineID) {
		select {
		case s.outbox <- q:
			return
		default:
		}
	}
	s.metrics.pushes.WithLabelValues("dropped").Inc()
}

func (s *Server) deliver(ctx context.Context) {
	var sends sync.WaitGroup
	defer sends.Wait()
	slots := make(chan struct{}, pushesAtOnce)
	var order turns // or a withdrawal could overtake its question, whose notification would then stay
	for {
		var q parcel
		select {
		case <-ctx.Done():
			return
		case q = <-s.outbox:
		}
		devices, err := s.store.Devices(ctx, store.Everyone)
		if err != nil && ctx.Err() == nil {
			s.Log.Error("cannot list devices to push to", "error", err)
		}
		ownerRings := slices.ContainsFunc(devices, func(d store.Device) bool { return d.Push && d.Person.ID == q.PersonID })
		for _, d := range devices {
			if q.isFor(d, ownerRings) {
				m := newMessage(q.Question, caller{d})
				slots <- struct{}{}
				sends.Go(order.next(d.ID+" "+q.ID, func() {
					defer func() { <-slots }()
					s.send(ctx, d, m, max(time.Until(time.UnixMilli(q.ExpiresAt)), time.Minute))
				}))
			}
		}
	}
}

// turns keeps jobs with the same key in order.
type turns struct {
	last sync.Map // by key, a channel that closes when its newest job has ended
}

// next returns job, made to wait for the one given before it.
func (t *turns) next(key string, job func()) func() {
	done := make(chan struct{})
	earlier, busy := t.last.Swap(key, done)
	return func() {
		defer close(done)
		defer t.last.CompareAndDelete(key, done)
		if busy {
			<-earlier.(chan struct{})
		}
		job()
	}
}

func (s *Server) send(ctx context.Context, d store.Device, m message, life time.Duration) {
	result, err := "sent", s.sender.Send(ctx, *d.Subscription, m.encode(), life)
	if errors.Is(err, push.ErrGone) {
		result, err = "gone", s.store.DropSubscription(ctx, d.ID, d.Subscription.Endpoint)
	}
	if err != nil {
		result = "failed"
		s.Log.Warn("push failed", "device", d.ID, "question", m.ID, "error", err)
	}
	s.metrics.pushes.WithLabelValues(result).Inc()
}
