package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/approval"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
	"agentgate/policycache"
	"agentgate/redact"
	"agentgate/remote"
)

const cursorVersion = 1

// A cursor says how much of the ledger a server has.
type cursor struct {
	Version int       `json:"version"`
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`   // of that record, which tells it from the same number in a ledger that was started anew
	Head    string    `json:"head"`   // the hash of the last record when nothing was left to send
	Anchor  string    `json:"anchor"` // the last that was sent
}

func cursorPath(team policycache.Team) string {
	return state.Path("reported", policycache.ID(team.Server, team.Scope)+".json")
}

// loadCursor starts again from the first record if there is no cursor to read. The server drops what it has already.
func loadCursor(team policycache.Team) (c cursor) {
	data, _ := state.ReadFile(cursorPath(team), 1<<10)
	if json.Unmarshal(data, &c) != nil || c.Version != cursorVersion {
		return cursor{Version: cursorVersion}
	}
	return c
}

// reportEvents sends batches until the server has all that it should.
func (r *Reporter) reportEvents(ctx context.Context, team policycache.Team) (err error) {
	for more := true; more && err == nil; {
		more, err = r.reportBatch(ctx, team)
	}
	return err
}

func (r *Reporter) reportBatch(ctx context.Context, team policycache.Team) (more bool, _ error) {
	at := loadCursor(team)
	reader, err := ledger.Open()
	if err != nil {
		return false, err
	}
	head, damaged := reader.Anchor() // the records can be read without it
	anchorDue := head.Hash != "" && head.Hash != at.Anchor && time.Since(r.anchorSent) >= anchorEvery
	if head.Hash == at.Head && !anchorDue && damaged == nil {
		return false, nil
	}
	batch, next, more, err := gather(reader, at, team.Reporting)
	if err != nil {
		return false, err
	}
	if !more {
		next.Head = head.Hash
	}
	if anchorDue && !more {
		next.Anchor = head.Hash
		batch.Events = append(batch.Events, wire.Event{ID: head.Hash, Kind: wire.AnchorEvent, Time: time.Now(), Seq: head.Seq, Hash: head.Hash})
	}
	if err := r.send(ctx, batch); err != nil {
		return false, err
	}
	if anchorDue && !more {
		r.anchorSent = time.Now()
	}
	data, _ := json.Marshal(next) // plain data
	return more, state.WriteFile(cursorPath(team), data)
}

// send counts a batch that the server will never take as sent, or it would hold up all that follow.
func (r *Reporter) send(ctx context.Context, batch wire.Batch) error {
	if len(batch.Events) == 0 {
		return nil
	}
	err := r.Server.ReportEvents(ctx, batch)
	if refused, ok := errors.AsType[*remote.StatusError](err); ok && (refused.Code == http.StatusBadRequest || refused.Code == http.StatusRequestEntityTooLarge) {
		return nil
	}
	return err
}

var (
	errFull      = errors.New("the batch is full")
	errNewLedger = errors.New("the ledger was started anew")
)

// gather returns the next batch after a cursor, with room left for an anchor, and the cursor after it.
func gather(reader *ledger.Reader, at cursor, since time.Time) (batch wire.Batch, next cursor, full bool, err error) {
	if err := reader.SkipPast(max(at.Seq, 1) - 1); err != nil {
		return batch, at, false, err
	}
	next, size, found := at, 0, at.Seq == 0
	err = reader.Next(func(record ledger.Event) error {
		if record.Seq == at.Seq && !record.Time.Equal(at.Time) {
			return errNewLedger
		}
		if event, reported := eventOf(record); reported && record.Seq > at.Seq && !record.Time.Before(since) {
			spelt, _ := json.Marshal(event) // plain data
			if size += len(spelt); size > wire.MaxBatchBytes/2 || len(batch.Events) == wire.MaxBatch-1 {
				return errFull
			}
			batch.Events = append(batch.Events, event)
		}
		next.Seq, next.Time, found = record.Seq, record.Time, true
		return nil
	})
	switch {
	case errors.Is(err, errNewLedger), err == nil && !found:
		return wire.Batch{}, cursor{Version: cursorVersion}, true, nil
	case errors.Is(err, errFull):
		return batch, next, true, nil
	}
	return batch, next, false, err
}

// eventOf returns what is reported of a record, whose text the ledger has redacted already.
func eventOf(record ledger.Event) (_ wire.Event, reported bool) {
	settled := record.By != "" && record.Rule != "kill" // only a question is settled by anyone
	kind := wire.AskEvent
	switch {
	case record.Kind != ledger.Judged:
		return wire.Event{}, false
	case record.WasAsked() || settled || record.SentTo != "":
	case record.Verdict == "deny":
		kind = wire.RefusalEvent
	default:
		return wire.Event{}, false
	}
	name := func(text string) string { return clip(text, wire.MaxName) }
	event := wire.Event{
		ID: fmt.Sprintf("%d-%d", record.Seq, record.Time.UnixNano()), Kind: kind, Time: record.Time, Seq: record.Seq,
		Host: name(record.Host), Session: name(record.Session), Tool: name(record.Tool),
		Call: clip(record.Subject(), wire.MaxText), Reason: clip(record.Text, wire.MaxText),
		Rule: name(record.Rule), Level: name(record.Level), Target: name(targetOf(record)), Outcome: outcomeOf(record), By: name(record.By),
	}
	if record.Project != "" {
		event.Project = name(filepath.Base(record.Project))
	}
	return event, true
}

// targetOf returns what the call lands on beyond the disk, or else the path or program that stopped it.
func targetOf(record ledger.Event) string {
	for _, f := range record.Findings {
		if f.Rule == record.Rule && f.Target != "" {
			return cmp.Or(record.Target, f.Target)
		}
	}
	return record.Target
}

func outcomeOf(record ledger.Event) string {
	switch {
	case record.By == approval.ByHeld || record.By == approval.ByParked:
		return record.By
	case record.Verdict == "deny":
		return "denied"
	case record.Verdict == "ask":
		return "asked"
	}
	return "allowed"
}

// clip spells out what cannot be seen, and cuts text to a bound.
func clip(text string, limit int) string {
	if text = redact.Visible(text); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}
