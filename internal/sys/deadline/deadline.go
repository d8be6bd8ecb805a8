// Package deadline runs a step that may hang or panic, so that Gate answers in time whatever the step does.
package deadline

import (
	"context"
	"fmt"

	"agentgate/internal/sys/stack"
)

// Within returns what step returns, or an error if it panics or ctx ends
// first. Doing names the step for that error, as in "reading stdin".
//
// An abandoned step runs on until the process exits, so it must write to
// nothing that the caller reads.
func Within[T any](ctx context.Context, doing string, step func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	stack.Go(func() {
		var r result
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("%s: %w", doing, Crash(cause))
			}
			done <- r
		}()
		r.value, r.err = step()
	})
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, fmt.Errorf("it ran out of time while %s", doing)
	}
}

// Do is Within for a step that has no result.
func Do(ctx context.Context, doing string, step func() error) error {
	_, err := Within(ctx, doing, func() (struct{}, error) { return struct{}{}, step() })
	return err
}

// Crash turns what a panic carried into an error.
func Crash(cause any) error { return fmt.Errorf("internal error, please report it: %.200v", cause) }
