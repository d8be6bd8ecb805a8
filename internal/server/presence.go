package server

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"agentgate/internal/server/store"
)

// A hook can die without withdrawing its question. Nothing is written while a
// hook listens. Its question is marked as missed when its connection drops, or
// when an answer comes and this server holds no request from it. Whichever
// server does hold one then clears the mark, and a mark that stays ends the question.
const (
	// rollCallWait is how long an answer waits for a missed hook. It outlasts a server's reconnection to its database.
	rollCallWait = 4 * time.Second
	// goneAfter is how long a question outlives its hook if nobody answers.
	goneAfter = 15 * time.Second
)

var errClosing = refusal{http.StatusServiceUnavailable, "the server is restarting; try again in a moment"}

// attend holds a machine's request until its question ends or the limit passes. It
// leaves the question itself unread, which would double the stack of every waiting hook.
func (s *Server) attend(ctx context.Context, m store.Machine, id string, limit time.Duration) error {
	err := s.await(ctx, []string{id}, limit, func() (bool, error) {
		pending, missed, err := s.store.Awaited(ctx, m.ID, id)
		if missed {
			err = s.found.add(ctx, id)
		}
		return !pending, err
	})
	if ctx.Err() != nil && !s.isClosing() {
		if err := s.hungUp(context.WithoutCancel(ctx), m, id); err != nil && !errors.Is(err, store.ErrNotFound) {
			s.Log.Error("cannot note that a hook has left", "machine", m.ID, "error", err)
		}
	}
	return err
}

func (s *Server) hungUp(ctx context.Context, m store.Machine, id string) error {
	q, err := s.store.Question(ctx, m.ID, id)
	// An agent that asks by itself may break off its wait and come back. A hook, which asks about a command, does not.
	fromHook := q.Attended || q.Command != ""
	if err != nil || q.Status != store.Pending || q.Parked() || !fromHook {
		return err
	}
	return s.missed.add(ctx, id)
}

// rollCall ends a question whose hook is gone, so that no answer is taken for a call that will never run.
func (s *Server) rollCall(ctx context.Context, id string) error {
	if s.hub.watched(id) {
		return nil
	}
	q, err := s.store.AnyQuestion(ctx, id)
	switch {
	case err != nil || q.Status != store.Pending || q.Parked():
		return err
	case q.MissedAt == 0 && !q.Attended: // its asker may be between two polls
		return nil
	case q.MissedAt == 0:
		if err := s.store.Miss(ctx, []string{id}); err != nil {
			return err
		}
	}
	err = s.await(ctx, []string{rollTopic(id)}, s.patience(q), func() (bool, error) {
		q, err := s.store.AnyQuestion(ctx, id)
		return q.MissedAt == 0, err
	})
	if err != nil {
		return err
	}
	if s.isClosing() {
		return errClosing
	}
	ended, err := s.store.Abandon(ctx, id)
	if err == nil {
		s.settled(ended...)
	}
	return err
}

// patience is how much longer a hook has to show up. Time in which this server was down does not count.
func (s *Server) patience(q store.Question) time.Duration {
	if q.MissedAt == 0 {
		return rollCallWait
	}
	return rollCallWait - max(0, min(time.Since(time.UnixMilli(q.MissedAt)), time.Since(s.started)))
}

func (s *Server) abandon(ctx context.Context) error {
	if time.Since(s.started) < goneAfter {
		return nil // hooks are still coming back from a restart
	}
	ended, err := s.store.AbandonAll(ctx, goneAfter)
	if err == nil {
		s.settled(ended...)
	}
	return err
}

func (s *Server) isClosing() bool {
	select {
	case <-s.closing:
		return true
	default:
		return false
	}
}

// A batch joins the writes that queue behind one another. When a proxy
// restarts, thousands of hooks leave and return at once. A whole fleet confirms a kill at once.
type batch[T any] struct {
	write func(context.Context, []T) error

	writing sync.Mutex
	mu      sync.Mutex
	items   []T
}

// add returns once item has been written, by this call or another. The call that wrote it gets the error.
func (b *batch[T]) add(ctx context.Context, item T) error {
	b.mu.Lock()
	b.items = append(b.items, item)
	b.mu.Unlock()

	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	items := b.items
	b.items = nil
	b.mu.Unlock()
	if len(items) == 0 {
		return nil
	}
	return b.write(ctx, items)
}
