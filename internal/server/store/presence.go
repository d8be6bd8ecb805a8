package store

import (
	"context"
	"errors"
	"time"

	"agentgate/internal/sys/wire"
)

var gone = wire.Ending{Status: Withdrawn, Cause: wire.ByGone}

// Awaited reports whether a machine's own question is pending, and whether its hook is missed.
// A question that does not exist is neither.
func (s *Store) Awaited(ctx context.Context, machineID, id string) (pending, missed bool, err error) {
	missedAt, err := all(ctx, s.reader, column[int64], `SELECT missed_at FROM questions WHERE id = $1 AND machine_id = $2 AND status = 'pending'`, lookup(id), machineID)
	pending = len(missedAt) > 0
	return pending, pending && missedAt[0] > 0, err
}

// Miss notes that nothing seems to wait for these questions. Its event wakes
// whichever server holds a hook that does, and that server calls Find.
func (s *Store) Miss(ctx context.Context, ids []string) error {
	return s.write(ctx, func(c *change) error {
		return c.setMissed(ids, c.now, `missed_at = 0 AND status = 'pending' AND parked = ''`)
	})
}

// Find notes that a hook waits for these questions after all.
func (s *Store) Find(ctx context.Context, ids []string) error {
	return s.write(ctx, func(c *change) error { return c.setMissed(ids, 0, `missed_at > 0`) })
}

func (c *change) setMissed(ids []string, at int64, condition string) error {
	for _, id := range ids {
		err := c.execOne(`UPDATE questions SET missed_at = $2 WHERE id = $1 AND `+condition, id, at)
		if err == nil {
			err = c.log(EventPresence, id)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

// Abandon ends a question whose hook is still missed, and returns it if so.
func (s *Store) Abandon(ctx context.Context, id string) ([]Question, error) {
	return s.sweep(ctx, gone, `missed_at > 0 AND id = $1`, id)
}

// AbandonAll ends the questions whose hooks have been missed for that long, and returns them.
func (s *Store) AbandonAll(ctx context.Context, after time.Duration) ([]Question, error) {
	return s.sweep(ctx, gone, `missed_at > 0 AND missed_at <= $1`, s.now().Add(-after).UnixMilli())
}
