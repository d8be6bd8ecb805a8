package deadline

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWithinOutlivesItsStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for want, step := range map[string]func() error{
			"its own error":                 func() error { return errors.New("its own error") },
			"testing: internal error":       func() error { panic("oops") },
			"ran out of time while testing": func() error { <-t.Context().Done(); return t.Context().Err() },
		} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if err := Do(ctx, "testing", step); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
			cancel()
		}
	})
}

func TestTheWatchdogEndsInOrderBeforeItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, limit := range []time.Duration{time.Second, time.Minute} {
			w, previous := NewWatchdog(limit), limit/2
			for _, ctx := range []context.Context{w.Work, w.Patience, w.Last} {
				<-ctx.Done()
				ended := time.Since(w.Began)
				if ended <= previous || ended >= limit {
					t.Errorf("with %v, a context ended at %v, after one at %v", limit, ended, previous)
				}
				previous = ended
			}
			w.Stop()
		}
	})
}
