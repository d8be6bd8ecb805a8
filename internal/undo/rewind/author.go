package rewind

import (
	"cmp"
	"slices"
	"time"

	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

// An author is who made a change between two checkpoints, as far as can be told.
type author struct {
	run   bool   // the run may have
	other string // why someone else may have, if so
}

const afterFinish = "changed after the run finished"

// slack covers a disk's clock, which lags behind the system's.
const slack = 20 * time.Millisecond

// A timeline knows when a run, and the others in its folder, were at work.
type timeline struct {
	run    checkpoint.Run
	calls  []checkpoint.Call
	rivals []rival
}

type rival struct {
	checkpoint.Run
	calls []checkpoint.Call
}

func newTimeline(s *store.Store, run checkpoint.Run) timeline {
	t := timeline{run: run, calls: run.Calls(s)}
	for _, other := range checkpoint.Beside(s, run) {
		t.rivals = append(t.rivals, rival{other, other.Calls(s)})
	}
	return t
}

// atWork reports whether a run was between a prompt or a call and the next finish.
func atWork(run checkpoint.Run, when time.Time) bool {
	for _, record := range slices.Backward(run.Checkpoints) {
		if !record.Time.After(when) {
			return record.Checkpoint.Moment != store.AtFinish
		}
	}
	return false
}

// stops returns the checkpoints to look at, in order: the run's own, and those
// of other runs that were taken while it was at work, which tell their changes from its.
func (t timeline) stops() (records []store.Record) {
	records = slices.Clone(t.run.Checkpoints)
	for _, other := range t.rivals {
		for _, record := range other.Checkpoints {
			if record.Checkpoint.Moment != store.Meanwhile && atWork(t.run, record.Time) {
				records = append(records, record)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b store.Record) int { return a.Time.Compare(b.Time) })
	return slices.DeleteFunc(records, func(r store.Record) bool { return r.Failure != "" })
}

// A change is one path's, or one part of git's state's, between two checkpoints.
type change struct {
	path     string    // "" for git's state, which no call names
	from, to time.Time // of the checkpoints
	calls    time.Time // the earliest time of a call that can have made it
	at       time.Time // when it was last made, if the disk says
	harmless bool      // taking it back loses nothing, as with a deletion
}

func (t timeline) authorOf(c change) author {
	working, paused := atWork(t.run, c.from), !atWork(t.run, c.from)
	for _, record := range t.run.Checkpoints {
		if record.Time.After(c.from) && record.Time.Before(c.to) { // one that failed, or left the path out
			working, paused = working || atWork(t.run, record.Time), paused || !atWork(t.run, record.Time)
		}
	}
	if c.at.Before(c.from) && c.from.Sub(c.at) < slack { // it came right after the checkpoint
		c.at = c.from
	}
	if working && paused {
		working = c.harmless || !c.at.IsZero() && atWork(t.run, c.at)
	}
	if !working {
		return author{other: afterFinish}
	}
	names := checkpoint.Naming(c.path)
	named, possible := c.madeBy(t.calls, names)
	for _, other := range t.rivals {
		itNamed, itCould := c.madeBy(other.calls, names)
		switch ownsIt := named && !itNamed; {
		case !itCould || ownsIt:
		case itNamed && !named, !possible:
			return author{other: "changed by another run, " + other.ID}
		default:
			return author{run: true, other: "may have been changed by another run, " + other.ID}
		}
	}
	return author{run: true}
}

// madeBy reports whether one of calls names the changed path, and whether one can have made the change.
func (c change) madeBy(calls []checkpoint.Call, names func(checkpoint.Call) bool) (named, possible bool) {
	end := c.to
	if !c.at.IsZero() {
		end = c.at.Add(slack)
	}
	for _, call := range calls {
		if !call.Time.Before(c.calls) && call.Time.Before(c.to) {
			named = named || names(call)
			possible = possible || named || call.Anywhere && call.Time.Before(end)
		}
	}
	return named, possible
}

// A trail follows one thing, such as a path, through the checkpoints. A value
// is the run's own if the run came to it from its start by its own changes
// alone. Such a value can be replaced without taking anybody else's work.
type trail[V any] struct {
	same  func(a, b V) bool
	last  V
	from  time.Time // when last was seen
	calls time.Time
	own   []V
	author
}

// seed adds a value from the checkpoint that is compared with, or from before it.
func (t *trail[V]) seed(value V, when time.Time) {
	if t.last, t.from, t.calls = value, when, when; !t.isOwn(value) {
		t.own = append(t.own, value)
	}
}

// see goes on to the next value. The change says where and when it was seen.
func (t *trail[V]) see(line timeline, value V, c change, midCall bool) {
	if c.from, c.calls = t.from, t.calls; !t.same(t.last, value) {
		by := line.authorOf(c)
		switch t.run = t.run || by.run; {
		case t.isOwn(value):
			t.other = ""
		case by.other == "" && t.isOwn(t.last):
			t.own = append(t.own, value)
		default:
			t.other = cmp.Or(t.other, by.other)
		}
	}
	if t.last, t.from = value, c.to; !midCall {
		t.calls = c.to
	}
}

func (t *trail[V]) isOwn(value V) bool {
	return slices.ContainsFunc(t.own, func(own V) bool { return t.same(own, value) })
}
