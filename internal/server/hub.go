package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"agentgate/internal/server/store"
)

// Topics, besides each question's id.
const (
	anyEvent   = "*"
	modeEvent  = "mode"
	loginEvent = "login"
)

// rollTopic is for those who wait on a question without being its asker.
func rollTopic(id string) string { return "roll " + id }

// machineTopic is for a machine's own watcher, so that news of one machine does not wake a fleet.
func machineTopic(id string) string { return "machine " + id }

// A hub wakes the requests that wait on a topic. It carries no data: they read
// the store again, so a wake-up that is spurious or merged does no harm.
type hub struct {
	mu      sync.Mutex
	resets  atomic.Int64 // how often the event log has started anew
	waiters map[string]map[chan struct{}]struct{}
}

func (h *hub) watch(topics ...string) (woken <-chan struct{}, stop func()) {
	wake := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiters == nil {
		h.waiters = map[string]map[chan struct{}]struct{}{}
	}
	for _, topic := range topics {
		if h.waiters[topic] == nil {
			h.waiters[topic] = map[chan struct{}]struct{}{}
		}
		h.waiters[topic][wake] = struct{}{}
	}
	return wake, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, topic := range topics {
			if delete(h.waiters[topic], wake); len(h.waiters[topic]) == 0 {
				delete(h.waiters, topic)
			}
		}
	}
}

func (h *hub) watched(topic string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.waiters[topic]) > 0
}

func (h *hub) publish(event store.Event) {
	switch event.Kind {
	case store.EventSettled:
		h.wake(event.Subject)
		h.wake(rollTopic(event.Subject))
	case store.EventPresence, store.EventParked:
		h.wake(event.Subject)
		h.wake(rollTopic(event.Subject))
	case store.EventReset:
		h.resets.Add(1)
		h.wakeAll()
	case store.EventKill, store.EventTeamPolicy:
		h.wake(modeEvent)
	case store.EventMachine:
		h.wake(machineTopic(event.Subject))
		h.wake(loginEvent)
	}
	h.wake(anyEvent)
}

func (h *hub) wake(topic string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	wakeEach(h.waiters[topic])
}

func (h *hub) wakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, waiters := range h.waiters {
		wakeEach(waiters)
	}
}

func wakeEach(waiters map[chan struct{}]struct{}) {
	for waiter := range waiters {
		select {
		case waiter <- struct{}{}:
		default:
		}
	}
}

// await calls check now and after each event on the topics, until it is done or
// fails. Running out of time, or being shut down, is not an error.
func (s *Server) await(ctx context.Context, topics []string, limit time.Duration, check func() (done bool, err error)) error {
	woken, stop := s.hub.watch(topics...) // before the first check, so that nothing falls between
	defer stop()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-woken:
		case <-timer.C:
			return nil
		case <-s.closing:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
