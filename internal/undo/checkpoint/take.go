package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/git"
	"agentgate/internal/undo/store"
	"agentgate/redact"
)

// A taking is one checkpoint in the making.
type taking struct {
	store  *store.Store
	run    string
	record store.Record
	always bool // it is taken even if the turn has one
}

func newTaking(s *store.Store, run, root string, call gate.Call, moment store.Moment) taking {
	record := store.Record{Time: time.Now(), Project: root, Agent: call.Agent, Session: call.Session, Checkpoint: &store.Checkpoint{Moment: moment}}
	return taking{store: s, run: run, record: record}
}

// briefly takes the checkpoint in the time that a call can wait, or notes why it could not.
func (t taking) briefly(ctx context.Context) {
	wait := store.Patience(ctx)
	brief, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	failure := ""
	switch err := deadline.Do(brief, "taking a checkpoint", func() error { return t.take(brief) }); {
	case err == nil:
		t.store.Finish(ctx, t.record, "")
		return
	case brief.Err() != nil:
		failure = fmt.Sprintf("it took over %s", wait.Round(time.Millisecond))
	default:
		failure = redact.String(err.Error())
	}
	t.store.Finish(ctx, t.numbered(), failure)
}

// numbered returns a copy of the record as the run's next.
func (t taking) numbered() store.Record {
	record, number := t.record, 1
	if numbers := numbers(t.store, t.run); len(numbers) > 0 {
		number = numbers[len(numbers)-1] + 1
	}
	record.Name, record.ID, record.Checkpoint = recordName(t.run, number), t.run, &store.Checkpoint{Number: number, Moment: t.record.Checkpoint.Moment}
	switch {
	case number == 1:
		record.Rank = store.Lasting
	case record.Checkpoint.Moment == store.Meanwhile:
		record.Rank = store.Fleeting
	default:
		record.Rank = store.Routine
	}
	return record
}

func numbers(s *store.Store, run string) (found []int) {
	for _, name := range s.RecordNames(folderOf(run)) {
		if number, err := strconv.Atoi(strings.TrimSuffix(path.Base(name), ".json")); err == nil {
			found = append(found, number)
		}
	}
	return found
}

func latestRecord(s *store.Store, run string) (store.Record, bool) {
	for _, number := range slices.Backward(numbers(s, run)) {
		if record, err := s.Read(recordName(run, number)); err == nil && record.Checkpoint != nil {
			return record, true
		}
	}
	return store.Record{}, false
}

func (t taking) take(ctx context.Context) error {
	return t.store.Write(ctx, func(w *store.Writer) error {
		lock, err := w.Lock(folderOf(t.run), lockFile)
		if err != nil {
			return err
		}
		defer lock.Close()
		latest, _ := latestRecord(t.store, t.run)
		if t.covered(latest) {
			return nil
		}
		if tooWide(t.record.Project) {
			return errors.New("the agent works in your home folder or above it; start it in a project's folder")
		}
		record := t.numbered()
		record.Time = time.Now()
		earlier := earlierTree(t.store, record.Project, latest)
		if err := fill(ctx, w, &record, earlier); err != nil {
			return err
		}
		if record.Checkpoint.Moment == store.Meanwhile && unchanged(record, earlier) {
			return nil
		}
		if err := ctx.Err(); err != nil { // a record of the failure has its place
			return err
		}
		return w.PutRecord(record)
	})
}

// covered reports whether the checkpoint before a turn's first change is there already, from its prompt or from a parallel call.
func (t taking) covered(latest store.Record) bool {
	if t.record.Checkpoint.Moment != store.BeforeCall || t.always || latest.Checkpoint == nil {
		return false
	}
	opensTurn := latest.Checkpoint.Moment == store.AtPrompt || latest.Checkpoint.Moment == store.BeforeCall
	return opensTurn && latest.Failure == "" && time.Since(latest.Time) < interval
}

// earlierTree returns a checkpoint whose files need not be read again: the run's latest, or else another run's in the same folder.
func earlierTree(s *store.Store, root string, latest store.Record) *Tree {
	if latest.Checkpoint == nil || latest.Failure != "" {
		latest = store.Record{}
		for _, id := range ids(s, "", rootPart(root)) {
			if other, ok := latestRecord(s, id); ok && other.Failure == "" && other.Time.After(latest.Time) {
				latest = other
			}
		}
	}
	entries, _ := s.Load(latest) // without them, all is read
	return newTree(latest, entries, nil)
}

func unchanged(record store.Record, earlier *Tree) bool {
	sameCheckout := func(a, b store.Checkout) bool {
		return slices.Equal(a.Heads, b.Heads) && slices.Equal(a.Index, b.Index)
	}
	return record.ID == earlier.ID && slices.Equal(store.Sorted(record.Entries), earlier.Entries) &&
		slices.EqualFunc(record.Checkouts, earlier.Checkouts, sameCheckout)
}

// fill gives a record the state of its folder.
func fill(ctx context.Context, w *store.Writer, record *store.Record, earlier *Tree) error {
	s := newScan(ctx, record, earlier)
	s.room, s.most = w.Room(), store.MaxEntries
	index, err := s.readIndex()
	if err != nil {
		return err
	}
	saved := make(chan error, 1)
	go func() { // git's state is saved while the files are looked at
		saved <- deadline.Do(context.WithoutCancel(ctx), "saving git's index", func() error { return putCheckout(ctx, w, record, index, earlier) })
	}()
	if err := errors.Join(s.run(index), <-saved); err != nil {
		return err
	}
	w.Briefly(0.8, func(context.Context) { w.PutWhatFits(record.Entries) })
	for _, entry := range store.Sorted(record.Entries) {
		if entry.Object != "" {
			record.Checkpoint.Files++
		}
		if c := record.Checkpoint; entry.Omitted.Fault() {
			if c.Faults++; c.Faults == 1 {
				name, _ := filepath.Rel(record.Project, entry.Path)
				c.Fault = fmt.Sprintf("%s (%s)", filepath.ToSlash(name), entry.Omitted)
			}
		}
	}
	return nil
}

func putCheckout(ctx context.Context, w *store.Writer, record *store.Record, index *git.Index, earlier *Tree) error {
	repo, isRepo := store.Checkout{Root: record.Project}.Repo(ctx)
	if !isRepo {
		return nil
	}
	before, _ := earlier.Checkout()
	if earlier.ID != record.ID {
		before.Heads = nil // only this run's branches are followed
	}
	checkout, err := w.PutIndex(record.Project, index)
	if err != nil {
		return err
	}
	var tree string
	if checkout.Heads, tree, err = store.ReadHeads(repo, before.Heads); err != nil {
		return err
	}
	switch {
	case tree != "" && tree == index.Tree: // nothing is staged
	case slices.Equal(checkout.Heads, before.Heads) && slices.Equal(checkout.Index, before.Index):
		checkout.Pack = before.Pack
	default: // if this fails, git itself still keeps the blobs for two weeks
		w.Briefly(0.4, func(ctx context.Context) {
			repo := git.Open(ctx, record.Project)
			checkout.Pack, _ = w.PackStaged(repo, index, store.Uncommitted(repo, index), w.Room()/2)
		})
	}
	record.Checkouts = []store.Checkout{checkout}
	return nil
}
