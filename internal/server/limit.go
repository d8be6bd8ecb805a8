package server

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const maxBuckets = 10_000

// A limiter keeps one token bucket for each caller.
type limiter struct {
	perSecond rate.Limit
	burst     int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
}

func newLimiter(perSecond rate.Limit, burst int) *limiter {
	return &limiter{perSecond: perSecond, burst: burst, buckets: map[string]*rate.Limiter{}}
}

func (l *limiter) allow(caller string) bool { return l.allowN(caller, 1) }

func (l *limiter) allowN(caller string, n int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buckets[caller] == nil {
		if len(l.buckets) >= maxBuckets { // a full bucket is the same as none
			maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.Tokens() >= float64(l.burst) })
		}
		if len(l.buckets) >= maxBuckets {
			return false
		}
		l.buckets[caller] = rate.NewLimiter(l.perSecond, l.burst)
	}
	return l.buckets[caller].AllowN(time.Now(), n)
}
