package ledger

import (
	"fmt"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
)

// history writes one record for each of the last n seconds, and returns a filter for the newest ten.
func history(t testing.TB, n, maxMB int) Filter {
	testhome.Empty(t)
	l, err := open(config.Ledger{MaxMB: maxMB})
	must(t, err)
	w, err := l.lock()
	must(t, err)
	defer w.close()
	now, event := time.Now(), callEvent(shellCall("npm test"), gate.Decision{Verdict: gate.Pass})
	for i := range n {
		event.Time = now.Add(time.Duration(i+1-n) * time.Second)
		must(t, w.append(event.encode()))
	}
	return Filter{since: now.Add(-9 * time.Second)}
}

func TestSinceReadsOnlyRecentFiles(t *testing.T) {
	filter := history(t, 2000, 1)
	r := reader(t)
	must(t, r.SkipTo(filter))
	if r.segment < 1000 {
		t.Errorf("reading starts at record %d of 2000", r.segment)
	}
	summary, err := r.Summarize(filter)
	must(t, err)
	r = reader(t)
	must(t, r.SkipTo(filter))
	events, err := r.Last(50, filter.Match)
	if err != nil || summary.Calls != 10 || len(events) != 10 || events[9].Seq != 2000 || r.Skipped > 0 {
		t.Errorf("%d counted, %d listed, %d unreadable: %v", summary.Calls, len(events), r.Skipped, err)
	}
}

func BenchmarkSince(b *testing.B) {
	for _, records := range []int{25_000, 250_000} {
		b.Run(fmt.Sprint("among ", records), func(b *testing.B) {
			filter := history(b, records, 256)
			for b.Loop() {
				r := reader(b)
				must(b, r.SkipTo(filter))
				_, err := r.Last(50, filter.Match)
				must(b, err)
			}
		})
	}
}
