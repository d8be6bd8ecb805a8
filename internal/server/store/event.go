package store

import (
	"context"
	"database/sql"
	"errors"
)

// The kinds of Event.
const (
	EventAsked      = "asked"    // Subject is a question
	EventSettled    = "settled"  // Subject is a question
	EventPresence   = "presence" // Subject is a question whose hook was missed or found
	EventKill       = "kill"
	EventConfirmed  = "confirmed" // Subject is a machine that has stored its kills
	EventPolicy     = "policy"
	EventTeamPolicy = "team_policy"
	EventFleet      = "fleet" // Subject is a machine that has said something new of itself
	EventToken      = "token"
	EventMachine    = "machine"
	EventDevice     = "device"
	EventPerson     = "person"
	EventRun        = "run"
	EventParked     = "parked" // Subject is a question whose Parking changed
	EventAway       = "away"
	EventGrant      = "grant"
	EventReset      = "reset" // never stored: events were missed, so anything may have changed
)

// An Event says that something changed. Cursors count up from 1 with no gaps.
type Event struct {
	Cursor   int64  `json:"cursor"`
	Kind     string `json:"kind"`
	Subject  string `json:"subject"`
	PersonID string `json:"-"` // the subject's owner, if it has one

	stamp int64 // its time, which tells it from the event that has its cursor after a restore
}

// IsForEveryone reports whether the event is of something that all people share, such as the policy.
func (e Event) IsForEveryone() bool { return e.Subject == "" }

const eventBatch = 500

const lastCursor = `SELECT COALESCE(MAX(id), 0) FROM events`

// log notes whose the subject is, since that may be gone when the event is read. No two things share an id.
func (c *change) log(kind, subject string) error {
	c.logged = true
	return c.exec(`INSERT INTO events VALUES ((`+lastCursor+`) + 1, $1, $2, $3, COALESCE(
		(SELECT person_id FROM questions WHERE id = $2), (SELECT person_id FROM machines WHERE id = $2),
		(SELECT person_id FROM devices WHERE id = $2), (SELECT id FROM people WHERE id = $2), ''))`, kind, subject, c.now)
}

// Cursor returns the cursor of the latest event.
func (s *Store) Cursor(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, column[int64], lastCursor)
}

const selectEvents = `SELECT id, kind, subject, created_at, person_id FROM events `

func scanEvent(rows *sql.Rows) (e Event, err error) {
	err = rows.Scan(&e.Cursor, &e.Kind, &e.Subject, &e.stamp, &e.PersonID)
	return e, err
}

// LastEvent returns the latest event, or the zero Event if there is none.
func (s *Store) LastEvent(ctx context.Context) (Event, error) {
	e, err := one(ctx, s.reader, scanEvent, selectEvents+`ORDER BY id DESC LIMIT 1`)
	if errors.Is(err, ErrNotFound) {
		return Event{}, nil
	}
	return e, err
}

// Events returns a batch of the events after a cursor, oldest first.
func (s *Store) Events(ctx context.Context, after int64) ([]Event, error) {
	return readEvents(ctx, s.reader, after)
}

func readEvents(ctx context.Context, db querier, after int64) ([]Event, error) {
	return all(ctx, db, scanEvent, selectEvents+`WHERE id > $1 ORDER BY id LIMIT $2`, after, eventBatch)
}
