package store

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"
)

// The kinds of Event.
const (
	EventAsked     = "asked"    // Subject is a question
	EventSettled   = "settled"  // Subject is a question
	EventPresence  = "presence" // Subject is a question whose hook was missed or found
	EventKill      = "kill"
	EventConfirmed = "confirmed" // Subject is a machine that has stored its kills
	EventPolicy    = "policy"
	EventMachine   = "machine"
	EventDevice    = "device"
	EventRun       = "run"
)

// An Event says that something changed. Cursors count up from 1 with no gaps.
type Event struct {
	Cursor  int64  `json:"cursor"`
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
}

const eventBatch = 500

const lastCursor = `SELECT COALESCE(MAX(id), 0) FROM events`

func (c *change) log(kind, subject string) error {
	c.logged = true
	return c.exec(`INSERT INTO events VALUES ((`+lastCursor+`) + 1, $1, $2, $3)`, kind, subject, c.now)
}

// Cursor returns the cursor of the latest event.
func (s *Store) Cursor(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, column[int64], lastCursor)
}

// Events returns a batch of the events after a cursor, oldest first.
func (s *Store) Events(ctx context.Context, after int64) ([]Event, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (e Event, err error) {
		err = rows.Scan(&e.Cursor, &e.Kind, &e.Subject)
		return e, err
	}, `SELECT id, kind, subject FROM events WHERE id > $1 ORDER BY id LIMIT $2`, after, eventBatch)
}

func (s *Store) nudge() {
	select {
	case s.written <- struct{}{}:
	default:
	}
}

// Follow calls handle with each event after a cursor, whichever process wrote
// it, until ctx ends. A Store has one follower.
func (s *Store) Follow(ctx context.Context, after int64, log *slog.Logger, handle func(Event)) {
	var listener sync.WaitGroup
	defer listener.Wait()
	if s.postgres != "" {
		listener.Go(func() { s.keepListening(ctx, log) })
	}
	// The tick finds what a command wrote to the SQLite file, and what
	// PostgreSQL announced while its listener was reconnecting.
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.written:
		case <-tick.C:
		}
		events, err := s.Events(ctx, after)
		if err != nil && ctx.Err() == nil {
			log.Error("cannot read events", "error", err)
		}
		for _, event := range events {
			handle(event)
			after = event.Cursor
		}
		if len(events) == eventBatch {
			s.nudge()
		}
	}
}

func (s *Store) keepListening(ctx context.Context, log *slog.Logger) {
	for {
		err := s.listen(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			log.Warn("reconnecting to PostgreSQL's notifications", "error", err)
		}
	}
}
