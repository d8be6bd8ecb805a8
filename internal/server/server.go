// Package server is gate-server's HTTP side.
//
// There are two kinds of caller, and no route serves both. A machine shows a
// key, and may ask and read its own answers. A person shows a cookie, and may
// do what their role allows. routes.go lists which is which, and access.go decides.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"agentgate/internal/server/openid"
	"agentgate/internal/server/push"
	"agentgate/internal/server/store"
	release "agentgate/internal/sys/version"
)

// Options configure a Server.
type Options struct {
	URL        *url.URL      // where people and machines reach it
	Retention  time.Duration // how long history is kept
	Log        *slog.Logger
	PushClient *http.Client
	OpenID     openid.Config // with no issuer, people sign in by links alone
}

// A Server answers machines and people from a store.
type Server struct {
	Options
	store    *store.Store
	provider *openid.Provider // or nil
	hub      hub
	metrics  *metrics
	sender   *push.Sender
	outbox   chan parcel
	last     store.Event // the latest before this server started
	started  time.Time
	release  string        // this server's version, by which machines count as outdated
	closing  chan struct{} // closed when Run's context ends

	missed, found batch[string]
	confirmed     batch[store.Holding]

	signIns, machineCalls, deviceCalls, rings, withdrawals *limiter
	loginStarts, loginPolls, codeTries                     *limiter
	statuses, reportedEvents                               *limiter
}

// New returns a server. It wakes no waiting request until Run is called.
func New(ctx context.Context, db *store.Store, options Options) (*Server, error) {
	keys, err := push.NewKeys()
	if err != nil {
		return nil, err
	}
	if err := db.InitSetting(ctx, "push-keys", &keys); err != nil {
		return nil, err
	}
	last, err := db.LastEvent(ctx)
	if err != nil {
		return nil, err
	}
	var provider *openid.Provider
	if options.OpenID.Issuer != "" {
		provider = openid.New(options.OpenID, options.URL.String()+callbackPath)
	}
	return &Server{
		Options: options, store: db, provider: provider, last: last, metrics: newMetrics(),
		sender:    &push.Sender{Keys: keys, Contact: contact(options.URL), Client: options.PushClient, Backoff: time.Second},
		outbox:    make(chan parcel, 256),
		started:   time.Now(),
		closing:   make(chan struct{}),
		missed:    batch[string]{write: db.Miss},
		found:     batch[string]{write: db.Find},
		confirmed: batch[store.Holding]{write: db.Confirm},
		release:   release.String(),

		signIns:        newLimiter(1, 30),
		machineCalls:   newLimiter(1000, 3*store.MaxPending),
		deviceCalls:    newLimiter(200, store.MaxPending),
		rings:          newLimiter(0.2, 20),
		loginStarts:    newLimiter(0.1, 20),
		loginPolls:     newLimiter(10, 100),
		codeTries:      newLimiter(0.5, 30),
		withdrawals:    newLimiter(0.2, 20),
		statuses:       newLimiter(0.1, 30),
		reportedEvents: newLimiter(1, 10_000),
	}, nil
}

// contact is how push services may reach the operator. Apple refuses localhost there.
func contact(u *url.URL) string {
	if phoneReady(u) {
		return u.String()
	}
	return "https://example.com"
}

// Run does the server's background work until ctx ends. Waiting requests then
// return at once, so that the HTTP server can shut down.
func (s *Server) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.store.Follow(ctx, s.last, s.Log, s.hub.publish) })
	group.Go(func() { s.every(ctx, 500*time.Millisecond, "expire questions", s.expire) })
	group.Go(func() {
		s.every(ctx, time.Hour, "prune history", func(ctx context.Context) error { return s.store.Prune(ctx, s.Retention) })
	})
	group.Go(func() { s.every(ctx, time.Second, "end the questions of hooks that are gone", s.abandon) })
	group.Go(func() { s.every(ctx, 2*time.Second, "checkpoint the database", s.store.Checkpoint) })
	group.Go(func() { s.deliver(ctx) })
	<-ctx.Done()
	close(s.closing)
	group.Wait()
}

func (s *Server) every(ctx context.Context, period time.Duration, what string, job func(context.Context) error) {
	tick := time.NewTicker(period)
	defer tick.Stop()
	for {
		if err := job(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("cannot "+what, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (s *Server) expire(ctx context.Context) error {
	expired, err := s.store.Expire(ctx)
	if err == nil {
		s.settled(expired...)
	}
	return err
}

// asked and settled follow a change that this server made. Other servers learn
// of it through the store's events, and so do not count or push it again.
func (s *Server) asked(q store.Question) {
	s.Log.Info("asked", "question", q.ID, "machine", q.MachineID, "status", q.Status)
	s.metrics.asked.Inc()
	if q.Status != store.Pending {
		s.metrics.settled.WithLabelValues(string(q.Status)).Inc()
	}
	if q.Status == store.Pending || q.Status == store.Told {
		s.notify(parcel{Question: q}, s.rings)
	}
}

func (s *Server) settled(questions ...store.Question) {
	for _, q := range questions {
		s.settledBy(store.Device{}, q)
	}
}

func (s *Server) settledBy(d store.Device, q store.Question) {
	s.Log.Info("settled", "question", q.ID, "machine", q.MachineID, "status", q.Status, "cause", q.Cause)
	s.metrics.settled.WithLabelValues(string(q.Status)).Inc()
	if q.Answer != nil {
		s.metrics.answerTime.Observe(float64(q.SettledAt-q.CreatedAt) / 1000)
	}
	s.notify(parcel{q, d.ID}, s.withdrawals)
}
