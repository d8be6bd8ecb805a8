package store

import (
	"context"
	"time"

	"agentgate/internal/sys/deadline"
)

// Patience returns how long saving may delay a call: five seconds, or half of the time that ctx has left.
func Patience(ctx context.Context) time.Duration {
	const longest = 5 * time.Second
	if end, ok := ctx.Deadline(); ok {
		return min(longest, time.Until(end)/2)
	}
	return longest
}

// Finish follows an attempt to write a record. It notes the failure, if there
// was one, so that an older record cannot pass for this one, and it tidies the
// store. It returns before ctx ends, even if the disk has stopped answering.
func (s *Store) Finish(ctx context.Context, record Record, failure string) {
	ctx, cancel := context.WithTimeout(ctx, Patience(ctx))
	defer cancel()
	_ = deadline.Do(ctx, "tidying", func() (err error) { // the save's own result says what matters
		if failure != "" {
			err = s.PutFailure(record, failure)
		}
		s.Tidy(ctx)
		return err
	})
}
