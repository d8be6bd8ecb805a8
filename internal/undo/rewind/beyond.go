package rewind

import (
	"path/filepath"
	"slices"
	"time"

	"agentgate/gate"
	"agentgate/internal/effect"
	"agentgate/internal/ledger"
	"agentgate/internal/undo/store"
)

// Beyond returns, from the ledger, the run's calls since the checkpoint that reached beyond its folder, such as a push.
func (c *Comparison) Beyond() (calls []Left) {
	reader, err := ledger.Open()
	filter := ledger.Filter{Session: c.Run.Session}
	if err != nil || c.Run.Session == "" || filter.SetSince(c.From.Time.Format(time.RFC3339Nano)) != nil || reader.SkipTo(filter) != nil {
		return nil
	}
	var events []ledger.Event
	skipped := map[string]bool{}
	_ = reader.Rest(func(e ledger.Event) error { // what can be read is still worth showing
		switch {
		case !filter.Match(e):
		case e.Kind == ledger.Judged && e.Verdict != gate.Deny.String():
			events = append(events, e)
		case e.Result == ledger.Skipped && e.Call != "":
			skipped[e.Call] = true
		}
		return nil
	})
	for _, e := range events {
		i := slices.IndexFunc(e.Findings, c.reachesBeyond)
		if i < 0 || skipped[e.Call] {
			continue
		}
		call := Left{Name: e.Subject(), Reason: e.Findings[i].Summary}
		if e.Verdict == gate.Ask.String() {
			call.Reason += ", if you let it run"
		}
		if !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	return calls
}

func (c *Comparison) reachesBeyond(f ledger.Finding) bool {
	elsewhere := effect.Kind(f.Effect).Alters() && filepath.IsAbs(f.Target) && !store.Within(c.Run.Root, f.Target)
	return elsewhere || f.IsRemote()
}
