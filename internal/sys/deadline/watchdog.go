package deadline

import (
	"context"
	"time"
)

const maxGrace = 2 * time.Second

// A Watchdog divides the time up to a hook's deadline. Its contexts end in this order.
type Watchdog struct {
	Began    time.Time
	Work     context.Context // the steps are told to wind up, as by withdrawing a question
	Patience context.Context // a step that has not wound up is abandoned
	Last     context.Context // so is holding and recording the call
	Stop     func()
}

// NewWatchdog starts the clock. The caller calls Stop.
func NewWatchdog(limit time.Duration) Watchdog {
	grace := min(limit/4, maxGrace)
	last, endLast := context.WithTimeout(context.Background(), limit-grace/10)
	patience, endPatience := context.WithTimeout(last, limit-grace/3)
	work, endWork := context.WithTimeout(patience, limit-grace)
	return Watchdog{Began: time.Now(), Work: work, Patience: patience, Last: last, Stop: func() {
		endWork()
		endPatience()
		endLast()
	}}
}

// Share returns a context that ends after one part in n of the time that ctx has left, and after limit at the latest.
func Share(ctx context.Context, n int, limit time.Duration) (context.Context, context.CancelFunc) {
	if end, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(end)/time.Duration(n))
	}
	return context.WithTimeout(ctx, limit)
}
