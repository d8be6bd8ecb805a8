package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

const (
	// lookEvery finds what a command wrote to the SQLite file, and what PostgreSQL did not announce.
	lookEvery = 500 * time.Millisecond
	// silenceLimit is how long the simplest query may take before its connection counts as dead.
	silenceLimit = 1500 * time.Millisecond
)

var errSilent = errors.New("the database has gone silent")

// A look is one reading of the event log, which Health can wait for.
type look struct {
	done       chan struct{}
	err        error // set before done is closed
	lastFailed error
}

// Follow calls handle with each event after the given one, whichever process wrote
// it, until ctx ends. If the log no longer holds the last event seen, as after
// a restore, it sends an EventReset and goes on from the end. A Store has one follower.
func (s *Store) Follow(ctx context.Context, last Event, log *slog.Logger, handle func(Event)) {
	var listener sync.WaitGroup
	defer listener.Wait()
	if s.postgres != nil {
		listener.Go(func() { s.postgres.keepListening(ctx, log) })
	}
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.written:
		case <-tick.C:
		}
		current := s.look.Load()
		events, err := s.lookAfter(ctx, last, current.lastFailed != nil)
		current.err = err
		s.look.Store(&look{done: make(chan struct{}), lastFailed: err})
		close(current.done)
		switch {
		case ctx.Err() != nil:
		case err != nil && fmt.Sprint(current.lastFailed) != err.Error():
			log.Error("cannot hear events", "error", err)
		case err == nil && current.lastFailed != nil:
			log.Info("hearing events again")
		}
		for _, last = range events {
			if last.Kind == EventReset {
				log.Warn("the database was restored or replaced; reading everything again")
			}
			handle(last)
		}
		if len(events) >= eventBatch-1 {
			s.nudge()
		}
	}
}

// lookAfter is also the test of the connections. It gives a new one longer, since connecting takes time.
func (s *Store) lookAfter(ctx context.Context, last Event, reconnecting bool) ([]Event, error) {
	limit := silenceLimit
	if reconnecting {
		limit = readTimeout
	}
	brief, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	events, err := readEvents(brief, s.follower, last.Cursor-1)
	switch {
	case err != nil && errors.Is(brief.Err(), context.DeadlineExceeded):
		if s.postgres != nil {
			s.postgres.hangUp()
		}
		s.nudge()
		return nil, fmt.Errorf("%w for %v; reconnecting", errSilent, limit)
	case err != nil || last.Cursor == 0:
		return events, err
	case len(events) > 0 && events[0].stamp == last.stamp && events[0].Cursor == last.Cursor:
		return events[1:], nil
	}
	return s.afterRestore(ctx)
}

// afterRestore allows for a copy that an older release wrote.
func (s *Store) afterRestore(ctx context.Context) ([]Event, error) {
	// A restore that is still under way must not be written into.
	if err := s.Setting(ctx, keyCheck, new(bool)); err != nil {
		return nil, fmt.Errorf("the database was replaced by one that is not whole, or has another key: %w", err)
	}
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	if err := s.noteRestore(ctx); err != nil {
		return nil, err
	}
	latest, err := s.LastEvent(ctx)
	if err != nil {
		return nil, err
	}
	latest.Kind, latest.Subject = EventReset, ""
	return []Event{latest}, nil
}

// Health reports why this store's follower cannot hear events, or nil if it has just looked and can.
func (s *Store) Health(ctx context.Context) error {
	next := s.look.Load()
	if next.lastFailed != nil {
		return next.lastFailed
	}
	s.nudge()
	select {
	case <-next.done:
		return next.err
	case <-time.After(2 * silenceLimit):
		return errSilent
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) nudge() {
	select {
	case s.written <- struct{}{}:
	default:
	}
}
