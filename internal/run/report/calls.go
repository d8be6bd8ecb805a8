package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/ledger"
	"agentgate/internal/undo/store"
)

// A call is a judged call, with what the host later said of it.
type call struct {
	ledger.Event
	result ledger.Result
}

func (c call) is(verdict gate.Verdict) bool { return c.Verdict == verdict.String() }

func (c call) sameAs(other call) bool { return c.Dir == other.Dir && c.Subject() == other.Subject() }

func readEvents(ctx context.Context, session string, since time.Time) (calls []call, err error) {
	reader, err := ledger.Open()
	if err != nil {
		return nil, err
	}
	var filter ledger.Filter
	if !since.IsZero() {
		if err := cmp.Or(filter.SetSince(since.Format(time.RFC3339)), reader.SkipTo(filter)); err != nil {
			return nil, err
		}
	}
	err = reader.Rest(func(e ledger.Event) error {
		switch {
		case e.Session != session:
		case e.Kind == ledger.Judged:
			// A host that runs several hooks for one call has each of them record it.
			if n := len(calls) - 1; n >= 0 && e.Call != "" && calls[n].Call == e.Call && calls[n].sameAs(call{Event: e}) {
				calls = calls[:n]
			}
			calls = append(calls, call{Event: e})
		case e.Result != "":
			settle(calls, e)
		}
		return ctx.Err()
	})
	return calls, err
}

// settle gives an outcome to its call: the one with its id, or where the host gives none, the latest that is alike.
func settle(calls []call, outcome ledger.Event) {
	for i, c := range slices.Backward(calls) {
		if c.Call == outcome.Call && (c.Call != "" || c.Subject() == outcome.Subject()) {
			calls[i].result = outcome.Result
			return
		}
	}
}

func (r *Report) addCalls(calls []call, waiting []approval.Record, saved []store.Record) {
	for i, c := range calls {
		r.Calls, r.From, r.To = r.Calls+1, cmp.Or(r.From, c.Time), c.Time
		r.Agent, r.Project = cmp.Or(r.Agent, agentOf(c.Host)), cmp.Or(r.Project, c.Project)
		item := Item{Time: c.Time, Call: c.Subject(), Times: 1, By: c.By}
		if len(c.Findings) > 0 {
			item.Why = c.Findings[0].Summary
		}
		if c.Seq != 0 {
			item.Next = fmt.Sprint("gate audit ", c.Seq)
		}
		switch kept := c.By == approval.ByHeld || c.By == approval.ByParked; {
		case kept && (isWaiting(c, waiting) || wentAheadLater(c, calls[i+1:])):
		case kept:
			item.By = c.By + ", and not run"
			r.Refused = merged(r.Refused, item)
		case c.is(gate.Deny):
			item.By = cmp.Or(c.By, "Gate")
			r.Refused = merged(r.Refused, item)
		case c.is(gate.Ask) && c.result == ledger.Skipped:
			item.By = "the desk"
			r.Refused = merged(r.Refused, item)
		case c.is(gate.Ask) && c.result == "":
			r.Asked = merged(r.Asked, item)
		case c.result != ledger.Skipped:
			r.addRan(c, item, saved)
		}
	}
}

func isWaiting(c call, waiting []approval.Record) bool {
	return slices.ContainsFunc(waiting, func(w approval.Record) bool { return w.Text == c.Subject() || strings.Contains(c.Text, w.ShortID()) })
}

func wentAheadLater(c call, later []call) bool {
	return slices.ContainsFunc(later, func(l call) bool { return !l.is(gate.Deny) && l.sameAs(c) })
}

// addRan lists a call that went ahead, under each heading that it belongs to.
func (r *Report) addRan(c call, item Item, saved []store.Record) {
	for _, contact := range c.Contacts {
		if !slices.Contains(r.Contacts, contact) {
			r.Contacts = append(r.Contacts, contact)
		}
	}
	if i := slices.IndexFunc(c.Findings, ledger.Finding.IsRemote); i >= 0 {
		r.Outside = merged(r.Outside, Item{Time: item.Time, Call: item.Call, Times: 1, Why: c.Findings[i].Summary, Next: item.Next})
	}
	switch {
	case c.By == approval.ByAway:
		for _, record := range saved { // the latest before the call's own record
			if record.Time.Before(c.Time) && c.Time.Sub(record.Time) < time.Minute {
				item.Next = "gate undo " + record.ID
			}
		}
		item.By = ""
		r.Saved = append(r.Saved, item)
	case c.is(gate.Ask):
		item.By = "the desk"
		r.Approved = merged(r.Approved, item)
	case c.By != "" || c.is(gate.Allow):
		item.By = cmp.Or(c.By, "your rule")
		r.Approved = merged(r.Approved, item)
	}
}

// merged adds an item, or counts it with one that is alike.
func merged(items []Item, item Item) []Item {
	i := slices.IndexFunc(items, func(other Item) bool { return other.Call == item.Call && other.By == item.By })
	if i < 0 {
		return append(items, item)
	}
	item.Times += items[i].Times
	items[i] = item
	return items
}
