package store

import (
	"context"
	"fmt"
	"time"
)

const (
	eventLife  = 24 * time.Hour
	pruneBatch = 500
	// pruneRest lets other writers, in this process or another, go between two batches.
	pruneRest = 20 * time.Millisecond
)

// Prune deletes questions older than keep, and whatever else has run out. Kills
// never do. It works in batches, so that a kill never waits long behind it.
func (s *Store) Prune(ctx context.Context, keep time.Duration) error {
	for _, old := range []struct {
		table, key, condition string
		age                   time.Duration
	}{
		{"questions", "id", `created_at < $1 AND status <> 'pending'`, keep},
		{"runs", "machine_id, session", `seen_at < $1 AND (machine_id, session) NOT IN (SELECT machine_id, session FROM kills)`, activeFor},
		{"invitations", "token_hash", `expires_at < $1`, 0},
		{"sign_ins", "state_hash", `expires_at < $1`, 0},
		{"devices", "id", `seen_at < $1`, deviceLife},
		// The latest record and event stay, for the next cursor counts on from it.
		{"audit", "seq", `created_at < $1 AND seq < (` + lastRecord + `)`, keep},
		{"events", "id", `created_at < $1 AND id < (` + lastCursor + `)`, eventLife},
	} {
		query := fmt.Sprintf(`DELETE FROM %s WHERE (%s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT %d)`, old.table, old.key, old.condition, pruneBatch)
		if err := s.deleteInBatches(ctx, query, s.now().Add(-old.age).UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) deleteInBatches(ctx context.Context, query string, before int64) error {
	for {
		var deleted int64
		err := s.write(ctx, func(c *change) (err error) {
			deleted, err = c.affect(query, before)
			return err
		})
		if err != nil || deleted < pruneBatch {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pruneRest):
		}
	}
}
