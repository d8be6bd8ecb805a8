// Package report tells the story of one agent run, from the ledger, the checkpoints and the calls that still wait.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"agentgate/internal/approval"
	"agentgate/internal/config"
	"agentgate/internal/host"
	"agentgate/internal/ledger"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/review"
	"agentgate/internal/undo/snapshot"
	"agentgate/internal/undo/store"
	"agentgate/redact"
)

// A Report is what one run did. All its text is redacted.
type Report struct {
	Version  int       `json:"version"`
	Run      string    `json:"run"` // the host's session id
	Agent    string    `json:"agent"`
	Project  string    `json:"project"`
	From     time.Time `json:"from,omitzero"`
	To       time.Time `json:"to,omitzero"`
	Calls    int       `json:"calls"`
	Finished bool      `json:"finished"` // the host has said so

	Waiting  []Item   `json:"waiting"`  // parked or held, and still to be answered
	Refused  []Item   `json:"refused"`  // by Gate or by the person, or never answered
	Asked    []Item   `json:"asked"`    // left to the host's prompt, with an outcome that the host did not report
	Approved []Item   `json:"approved"` // by a person, a grant or a rule of theirs
	Saved    []Item   `json:"saved"`    // went ahead unasked because their work was saved
	Outside  []Item   `json:"outside"`  // changed something beyond this machine's files
	Contacts []string `json:"contacts"` // the hosts that its calls reached
	Changed  []Folder `json:"changed"`
	Notes    []string `json:"notes"` // what the report could not see

	kept []store.Record // the snapshots that wait for the person to see this
}

// An Item is a call, or several that are alike.
type Item struct {
	Time  time.Time `json:"time"` // of the latest
	Call  string    `json:"call"`
	Times int       `json:"times"`
	Why   string    `json:"why,omitempty"` // what it does or would do
	By    string    `json:"by,omitempty"`
	Next  string    `json:"next,omitempty"` // the command that deals with it
}

// A Folder is the changes of a run in one work tree.
type Folder struct {
	Root   string `json:"root"`
	Files  []File `json:"files"`
	Review string `json:"review"` // the commands that deal with them
	Rewind string `json:"rewind"`
}

// A File is one that the run changed.
type File struct {
	Name   string `json:"name"`
	Status string `json:"status"` // added, changed or deleted
}

// NeedsAttention reports whether a call was refused or still waits.
func (r *Report) NeedsAttention() bool { return len(r.Refused)+len(r.Waiting) > 0 }

// ErrNoRun says that there is no run to report on.
var ErrNoRun = errors.New("no agent run has been recorded yet")

// Find returns the session that any of its ids stands for. Without one it
// returns the latest in the project that holds dir, or else the latest of all.
func Find(cfg config.Config, id, dir string) (session string, err error) {
	runs := checkpoint.Runs(store.Open(cfg.Snapshot))
	for _, here := range []bool{true, false} {
		fits := func(project string) bool { return id != "" || !here || project != "" && store.Within(project, dir) }
		if reader, err := ledger.Open(); err == nil && !cfg.Ledger.Off {
			events, _ := reader.Last(1, func(e ledger.Event) bool {
				wanted := id == "" || e.IsOfRun(id)
				return e.Kind == ledger.Judged && e.Session != "" && wanted && fits(cmp.Or(e.Project, e.Dir))
			})
			if len(events) > 0 {
				return events[0].Session, nil
			}
		}
		for _, run := range runs {
			if wanted := id == "" || run.IsNamed(id); wanted && run.Session != "" && fits(run.Root) {
				return run.Session, nil
			}
		}
		if id != "" {
			return "", fmt.Errorf("no run has the id %q; gate audit and gate rewind --list --all show them", id)
		}
	}
	return "", ErrNoRun
}

// Build gathers the report on a session from the ledger's records since a time, which may be zero.
func Build(ctx context.Context, cfg config.Config, session string, since time.Time) *Report {
	r := &Report{
		Version: 1, Run: session, Waiting: []Item{}, Refused: []Item{}, Asked: []Item{}, Approved: []Item{}, Saved: []Item{}, Outside: []Item{},
		Contacts: []string{}, Changed: []Folder{}, Notes: []string{},
	}
	waiting := r.addWaiting()
	if cfg.Ledger.Off {
		r.note("The ledger is off, so calls are not listed.")
	} else if events, err := readEvents(ctx, session, since); err != nil {
		r.note("The ledger could not be read: " + err.Error() + ".")
	} else {
		r.addCalls(events, waiting, snapshot.Open(cfg.Snapshot).WentAhead(session))
	}
	if cfg.Snapshot.Off {
		r.note("Snapshots are off, so changed files are not listed.")
	} else {
		r.addChanges(ctx, store.Open(cfg.Snapshot))
	}
	r.addKept(snapshot.Open(cfg.Snapshot).Kept())
	r.Agent = cmp.Or(r.Agent, "An agent")
	return r
}

func (r *Report) note(text string) { r.Notes = append(r.Notes, redact.String(text)) }

func (r *Report) addWaiting() []approval.Record {
	records, err := approval.List()
	if err != nil {
		r.note("Some waiting calls could not be read: " + err.Error() + ".")
	}
	records = slices.DeleteFunc(records, func(w approval.Record) bool { return w.Session != r.Run })
	for _, w := range slices.Backward(records) {
		item := Item{Time: w.Held, Call: w.Text, Times: 1, By: approval.ByHeld, Next: "gate approve " + w.ShortID()}
		if w.Parked {
			item.By = approval.ByParked
		}
		if len(w.Stakes) > 0 {
			item.Why = w.Stakes[0]
		}
		r.Waiting = append(r.Waiting, item)
	}
	return records
}

func (r *Report) addChanges(ctx context.Context, s *store.Store) {
	for _, run := range checkpoint.OfSession(s, r.Run) {
		r.Agent, r.Project = cmp.Or(r.Agent, run.Agent), cmp.Or(r.Project, redact.String(run.Root))
		r.Finished = r.Finished || run.Finished()
		changes, err := review.Of(s, run).Open(ctx)
		if err != nil {
			r.note("The changes in " + filepath.Base(run.Root) + " are not known: " + err.Error() + ".")
			continue
		}
		folder := Folder{Root: redact.String(run.Root), Review: "gate review --run " + run.ID, Rewind: "gate rewind --run " + run.ID}
		for _, change := range changes.Changes {
			folder.Files = append(folder.Files, File{redact.String(change.Name), change.Status()})
		}
		for _, missed := range changes.Missed {
			r.note("Not compared: " + missed + ".")
		}
		if changes.Close(); len(folder.Files) > 0 {
			r.Changed = append(r.Changed, folder)
		}
	}
}

// addKept makes sure that each of the run's kept snapshots is shown, and points to the other runs that have some.
func (r *Report) addKept(kept []store.Record) {
	var others []string
	for _, record := range kept {
		if record.Session != r.Run {
			if !slices.Contains(others, record.Session) {
				others = append(others, record.Session)
				r.note("Calls of another run went ahead too: gate report " + record.Session)
			}
			continue
		}
		r.kept = append(r.kept, record)
		if next := "gate undo " + record.ID; !slices.ContainsFunc(r.Saved, func(i Item) bool { return i.Next == next }) {
			r.Saved = append(r.Saved, Item{Time: record.Time, Call: record.Cause, Times: 1, Next: next})
		}
	}
}

// Seen says that a person has read the report, so that the snapshots it names may be pruned like others.
func (r *Report) Seen(ctx context.Context, cfg config.Snapshot) error {
	return snapshot.Open(cfg).Seen(ctx, r.kept)
}

func agentOf(hostName string) string {
	if h := host.Named(hostName); h != nil {
		return h.Agent
	}
	return hostName
}
