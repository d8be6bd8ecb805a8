package pipeline

import (
	"context"
	"fmt"
	"time"

	"agentgate/internal/sys/stack"
)

const (
	maxGrace       = 2 * time.Second
	maxBookkeeping = time.Second
)

// A watchdog divides the time up to the deadline. Its contexts end in order.
type watchdog struct {
	began    time.Time
	work     context.Context // the steps are told to wind up, as by withdrawing a question
	patience context.Context // a step that has not is abandoned
	deadline context.Context // so is holding and recording the call
	stop     func()
}

func newWatchdog(limit time.Duration) watchdog {
	grace := min(limit/4, maxGrace)
	deadline, endAll := context.WithTimeout(context.Background(), limit-grace/10)
	patience, endPatience := context.WithTimeout(deadline, limit-grace/3)
	work, endWork := context.WithTimeout(patience, limit-grace)
	return watchdog{began: time.Now(), work: work, patience: patience, deadline: deadline, stop: func() {
		endWork()
		endPatience()
		endAll()
	}}
}

// briefly gives bookkeeping a moment, and goes on whether or not it is done.
func (w watchdog) briefly(step func()) {
	ctx, cancel := context.WithTimeout(w.deadline, maxBookkeeping)
	defer cancel()
	_, _ = within(ctx, "recording", func() bool { step(); return true })
}

// within returns what step returns, or an error if it panics or ctx ends
// first. An abandoned step runs on until the process exits, so it must write
// to nothing that the caller reads.
func within[T any](ctx context.Context, doing string, step func() T) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("%s: %w", doing, crash(cause))}
			}
		}()
		stack.Reserve()
		done <- result{value: step()}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, fmt.Errorf("it ran out of time while %s", doing)
	}
}

func crash(cause any) error { return fmt.Errorf("internal error, please report it: %.200v", cause) }
