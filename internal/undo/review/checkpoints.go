package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/rewind"
	"agentgate/internal/undo/store"
)

// checkpoints is the origin of a review that starts from the run's first checkpoint.
type checkpoints struct {
	*rewind.Comparison
	store *store.Store
	kept  store.Record // the changes that the person has accepted
}

func openCheckpoints(ctx context.Context, s *store.Store, run checkpoint.Run) (*Review, error) {
	r, name := &Review{store: s}, run.Folder()+"/kept.json"
	first := slices.IndexFunc(run.Checkpoints, func(c store.Record) bool { return c.Failure == "" })
	if _, err := run.Numbered(1); first < 0 {
		return nil, err
	} else if err != nil {
		r.Missed = append(r.Missed, fmt.Sprintf("all before checkpoint %d, since %v", run.Checkpoints[first].Checkpoint.Number, err))
	}
	kept, _ := s.Read(name) // there may be none
	kept = store.Record{Name: name, Project: run.Root, Aside: true, Entries: kept.Entries}
	comparison, err := rewind.Compare(ctx, s, run, run.Checkpoints[first], kept.Entries)
	if err != nil {
		return nil, err
	}
	r.origin = &checkpoints{comparison, s, kept}
	for _, d := range comparison.Differences {
		isOutput := d.Before.Omitted == store.Rebuildable || d.Now.Omitted == store.Rebuildable
		switch {
		case !d.ByRun || comparison.IsGits(d.Path()):
		case d.Before.HasContent() || d.Now.HasContent():
			r.Changes = append(r.Changes, Change{comparison.Name(d.Path()), d})
		case d.Obstacle != "" && !isOutput:
			r.Missed = append(r.Missed, comparison.Name(d.Path())+"/: "+d.Obstacle)
		}
	}
	for _, entry := range comparison.From.Entries {
		if entry.Kind == store.Folder && entry.Omitted.Fault() {
			r.Missed = append(r.Missed, comparison.Name(entry.Path)+"/: "+string(entry.Omitted))
		}
	}
	return r, nil
}

func (c *checkpoints) keep(ctx context.Context, kept, _ []Change) error {
	replaced := paths(kept)
	entries := slices.DeleteFunc(c.kept.Entries, func(e store.Entry) bool { return replaced[e.Path] })
	for _, change := range kept {
		entries = append(entries, change.Now)
	}
	return c.store.Write(ctx, func(w *store.Writer) error {
		w.PutWhatFits(entries)
		c.kept.Entries, c.kept.Time = entries, time.Now()
		return w.PutRecord(c.kept)
	})
}

// discard takes back the chosen files, with the folders that lead to them or stand in their place.
func (c *checkpoints) discard(chosen []Change) (store.Restoration, []rewind.Left) {
	files, above := paths(chosen), map[string]bool{}
	for path := range files {
		for dir := filepath.Dir(path); len(dir) > len(c.Run.Root) && !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	inChosen := func(path string) bool {
		for ; len(path) > len(c.Run.Root); path = filepath.Dir(path) {
			if files[path] {
				return true
			}
		}
		return false
	}
	return c.Restoration(func(d rewind.Difference) (bool, rewind.Left) {
		onlyFolders := !d.Before.HasContent() && !d.Now.HasContent()
		related := above[d.Path()] || inChosen(d.Path())
		return files[d.Path()] || onlyFolders && related && d.ByOther == "", rewind.Left{}
	})
}
