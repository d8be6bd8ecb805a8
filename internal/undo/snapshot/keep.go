package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentgate/internal/sys/deadline"
	"agentgate/internal/undo/store"
)

// Keep has a call's snapshot outlast all pruning until Seen is called for its
// session. If that cannot be promised it fails, and the call must not go ahead unasked.
func (s Saver) Keep(ctx context.Context, saved Result) error {
	if saved.Outcome != Whole {
		return errors.New("its work is not saved whole")
	}
	to := store.Open(s.cfg)
	return deadline.Do(ctx, "keeping the snapshot", func() error {
		return to.Write(ctx, func(w *store.Writer) error {
			record, err := w.Read(store.CallName(saved.ID))
			if err == nil && record.Failure != "" {
				err = errors.New(record.Failure)
			}
			if err != nil {
				return err
			}
			record.Rank = store.Promised
			if w.SizeOf(append(s.Kept(), record)) > w.Room() {
				return fmt.Errorf("the snapshots that wait for gate report would be over %s (half of snapshot.max_mb)", store.Size(w.Room()))
			}
			return w.PutRecord(record)
		})
	})
}

// Kept returns the snapshots that Keep holds, oldest first.
func (s Saver) Kept() []store.Record {
	return s.calls(func(r store.Record) bool { return r.Rank == store.Promised })
}

// WentAhead returns the snapshots of a session that Keep holds or has held, oldest first.
func (s Saver) WentAhead(session string) []store.Record {
	return s.calls(func(r store.Record) bool {
		wasKept := r.Rank == store.Promised || !r.Seen.IsZero()
		return wasKept && r.Session == session && r.Failure == ""
	})
}

func (s Saver) calls(wanted func(store.Record) bool) []store.Record {
	records, _ := store.Open(s.cfg).Records(store.Calls)
	return slices.DeleteFunc(records, func(r store.Record) bool { return !wanted(r) })
}

// Seen ends Keep for snapshots that a person has been shown. They then count as saved just now for a call that was asked about.
func (s Saver) Seen(ctx context.Context, shown []store.Record) error {
	if len(shown) == 0 {
		return nil
	}
	return store.Open(s.cfg).Write(ctx, func(w *store.Writer) (err error) {
		for _, record := range shown {
			record.Rank, record.Seen = store.Lasting, time.Now()
			err = errors.Join(err, w.PutRecord(record))
		}
		return err
	})
}
