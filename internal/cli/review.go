package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/sys/plaintext"
	"agentgate/internal/undo/review"
	"agentgate/internal/undo/snapshot"
	"agentgate/redact"
)

type reviewFlags struct {
	run                            string
	list, stat, keep, discard, yes bool
}

func reviewCommand() command {
	return command{
		name: "review", args: "[PATH…]", summary: "Show what an agent run changed, and keep or discard it",
		details: "Compares each file that the latest agent run in this project touched with its content before the first touch. " +
			"On a terminal it then asks about each file. A discard can be taken back with gate undo.",
		examples: []string{"gate review", "gate review --discard src/app.js", "gate review --keep", "gate review --list"},
		setup: func(flags *pflag.FlagSet) action {
			var f reviewFlags
			flags.StringVar(&f.run, "run", "", "review the run with this `ID`, or the host's session id")
			flags.BoolVar(&f.list, "list", false, "list the runs, latest first")
			flags.BoolVar(&f.stat, "stat", false, "name the changed files without a diff")
			flags.BoolVar(&f.keep, "keep", false, "accept the changes, so that they are not shown again")
			flags.BoolVar(&f.discard, "discard", false, "put the files back as they were before the run")
			flags.BoolVar(&f.yes, "yes", false, "discard without asking")
			return func(c *console, args []string) error {
				if f.keep && f.discard {
					return usageError("give --keep or --discard, not both")
				}
				w, err := openSavedWork(c)
				if err != nil {
					return err
				}
				if f.list {
					return w.listRuns()
				}
				return w.review(f, args)
			}
		},
	}
}

func (w *savedWork) listRuns() error {
	runs, err := w.store.Runs()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tLAST TOUCH\tPROJECT\tAGENT\tCHANGED")
	for _, run := range slices.DeleteFunc(runs, func(r snapshot.Run) bool { return !r.Concerns(w.dir) }) {
		r, err := review.Open(w.store, run)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", visibleName(run.ID), run.Time.Local().Format(time.DateTime),
			visibleName(filepath.Base(run.Project)), visibleName(run.Agent), plaintext.Count(len(r.Changes), "file"))
	}
	return table.Flush()
}

func (w *savedWork) review(f reviewFlags, paths []string) error {
	r, err := w.findRun(f.run)
	if err != nil {
		return err
	}
	for _, missed := range r.Run.Missed {
		fmt.Fprintln(w.err, "gate: left out of this review:", visibleName(missed))
	}
	changes, err := w.choose(r, paths)
	switch {
	case err != nil:
		return err
	case len(changes) == 0:
		w.printf("No agent run has changes to review here.\n")
		return nil
	case f.keep:
		return w.settle(r, changes, nil)
	case f.discard:
		if w.showChanges(changes); !f.yes && !w.confirm("Discard these changes?") {
			return errors.New("nothing was changed; answer y, or pass --yes")
		}
		return w.settle(r, nil, changes)
	}
	w.printf("Run %s (%s) changed %s:\n", visibleName(r.Run.ID), visibleName(cmp.Or(r.Run.Agent, "an agent")), plaintext.Count(len(changes), "file"))
	if w.showChanges(changes); f.stat {
		return nil
	}
	return w.walkThrough(r, changes)
}

// findRun returns the run with an id, or else the latest here, which may be none.
func (w *savedWork) findRun(id string) (*review.Review, error) {
	runs, err := w.store.Runs()
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.ID == id || run.Concerns(w.dir) && (id == "" || run.Session == id) {
			return review.Open(w.store, run)
		}
	}
	if id != "" {
		return nil, fmt.Errorf("no run has the id %q; see gate review --list", id)
	}
	return &review.Review{}, nil
}

func (w *savedWork) choose(r *review.Review, paths []string) (changes []review.Change, err error) {
	if len(paths) == 0 {
		return r.Changes, nil
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(w.dir, path)
		}
		below := r.Below(filepath.Clean(path))
		if len(below) == 0 {
			return nil, fmt.Errorf("the run has no change at %s; see gate review --stat", path)
		}
		changes = append(changes, below...)
	}
	slices.SortFunc(changes, func(a, b review.Change) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(changes), nil
}

func (w *savedWork) showChanges(changes []review.Change) {
	for _, change := range changes {
		w.printf("  %-7s %s\n", change.Status(), visibleName(change.Name))
	}
}

// walkThrough shows each diff and, on a terminal, asks what to do with it.
func (w *savedWork) walkThrough(r *review.Review, changes []review.Change) error {
	var keep, discard []review.Change
	for i, change := range changes {
		diff, err := r.Diff(change)
		if err != nil {
			return err
		}
		w.printf("\n")
		if w.printDiff(diff); !w.interactive() || !isTerminal(w.out) {
			continue
		}
		switch w.prompt("[k]eep, [d]iscard, [K]eep or [D]iscard all the rest, [q]uit, or Enter to skip:") {
		case "k":
			keep = append(keep, change)
		case "d":
			discard = append(discard, change)
		case "K":
			return w.settle(r, append(keep, changes[i:]...), discard)
		case "D":
			return w.settle(r, keep, append(discard, changes[i:]...))
		case "q":
			return w.settle(r, keep, discard)
		}
	}
	return w.settle(r, keep, discard)
}

func (w *savedWork) settle(r *review.Review, keep, discard []review.Change) error {
	if len(discard) > 0 {
		ctx, stop := untilInterrupted()
		defer stop()
		undoID, err := r.Discard(ctx, discard)
		if err != nil {
			return err
		}
		files := plaintext.Count(len(discard), "file")
		w.finishRestore("Discarded the changes to "+files+".", "review of run "+r.Run.ID+": discarded "+files, undoID)
	}
	if len(keep) > 0 {
		if err := r.Keep(keep); err != nil {
			return err
		}
		w.printf("Kept the changes to %s.\n", plaintext.Count(len(keep), "file"))
	}
	return nil
}

// printDiff shows a unified diff, with any control characters in it spelled out.
func (c *console) printDiff(diff string) {
	for line := range strings.Lines(diff) {
		line = redact.Visible(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		switch {
		case strings.HasPrefix(line, "diff "):
			line = c.paint(bold, line)
		case strings.HasPrefix(line, "+"):
			line = c.paint(green, line)
		case strings.HasPrefix(line, "-"):
			line = c.paint(red, line)
		}
		c.printf("%s\n", line)
	}
}
