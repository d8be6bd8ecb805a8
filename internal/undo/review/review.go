// Package review shows the files that an agent run changed, and keeps or discards the changes.
package review

import (
	"context"
	"io"
	"slices"
	"time"

	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/rewind"
	"agentgate/internal/undo/store"
)

// A Change is one file or link that differs from before the run.
type Change struct {
	Name string // slash-separated, below the run's folder
	rewind.Difference
}

// Status is "added", "deleted" or "changed".
func (c Change) Status() string {
	switch {
	case !c.Before.HasContent():
		return "added"
	case !c.Now.HasContent():
		return "deleted"
	}
	return "changed"
}

// A Run is an agent run that can be reviewed.
type Run struct {
	ID, Root, Agent, Session string
	Time                     time.Time // of its latest checkpoint
	Acted                    bool      // it made a call that may have changed something

	open func(context.Context) (*Review, error)
}

// Runs returns all runs, latest first.
func Runs(s *store.Store) []Run {
	runs := notedRuns(s)
	for _, run := range checkpoint.Runs(s) {
		runs = append(runs, Of(s, run))
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return b.Time.Compare(a.Time) })
	return runs
}

// Of returns a run with checkpoints as one to review.
func Of(s *store.Store, run checkpoint.Run) Run {
	open := func(ctx context.Context) (*Review, error) { return openCheckpoints(ctx, s, run) }
	return Run{run.ID, run.Root, run.Agent, run.Session, run.Latest().Time, run.Acted, open}
}

// Open finds what the run has changed. Close the review after use.
func (r Run) Open(ctx context.Context) (*Review, error) {
	review, err := r.open(ctx)
	if err == nil {
		review.Run = r
	}
	return review, err
}

// A Review is the changes of one run.
type Review struct {
	Run     Run
	Changes []Change // by name
	Missed  []string // what the review cannot show, each with the reason

	store  *store.Store
	origin origin
}

// An origin is what a review knows of the time before the run.
type origin interface {
	CopyBefore(io.Writer, rewind.Difference) error
	// keep makes the present state of some changes the one that later reviews start from.
	keep(ctx context.Context, kept, open []Change) error
	// discard returns what takes some changes back, and which of them it cannot.
	discard(chosen []Change) (store.Restoration, []rewind.Left)
	Close()
}

// Close ends what the review started.
func (r *Review) Close() { r.origin.Close() }

// Keep accepts changes. A later review starts from their present content.
func (r *Review) Keep(ctx context.Context, changes []Change) error {
	kept := paths(changes)
	r.Changes = slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return kept[c.Path()] })
	defer r.store.Tidy(ctx)
	return r.origin.keep(ctx, changes, r.Changes)
}

// Discard returns what puts files back as they were before the run, and which of them it has to leave.
func (r *Review) Discard(changes []Change) (store.Restoration, []rewind.Left) {
	restoration, left := r.origin.discard(changes)
	restoration.As = "gate review --discard"
	return restoration, left
}

// Below returns the changes at or below an absolute path.
func (r *Review) Below(path string) []Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return !store.Within(path, c.Path()) })
}

func paths(changes []Change) map[string]bool {
	set := map[string]bool{}
	for _, change := range changes {
		set[change.Path()] = true
	}
	return set
}
