package cli

import (
	"cmp"
	"context"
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
	"agentgate/internal/undo/store"
	"agentgate/redact"
)

type reviewFlags struct {
	run                            string
	list, stat, keep, discard, yes bool
}

func reviewCommand() command {
	return command{
		name: "review", args: "[PATH…]", summary: "Show what an agent run changed, and keep or discard it",
		details: "Shows every file that the latest agent run in this project changed, by whatever means, against the run's first checkpoint. " +
			"On a terminal the diff goes through your pager, and it then asks about each file. A discard can be taken back with gate undo.",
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
	table := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tLAST TOUCH\tPROJECT\tAGENT\tCHANGED")
	for _, run := range review.Runs(w.store) {
		if !store.Within(run.Root, w.dir) && !store.Within(w.dir, run.Root) {
			continue
		}
		changed := "not known"
		if r, err := run.Open(context.Background()); err == nil {
			changed = plaintext.Count(len(r.Changes), "file")
			r.Close()
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", visibleName(run.ID), run.Time.Local().Format(time.DateTime),
			visibleName(filepath.Base(run.Root)), visibleName(run.Agent), changed)
	}
	return table.Flush()
}

func (w *savedWork) review(f reviewFlags, paths []string) error {
	const nothing = "No agent run has changes to review here.\n"
	run, found := pickRun(w, review.Runs(w.store), f.run, func(r review.Run) runKeys { return runKeys{r.ID, r.Root, r.Session, r.Acted} })
	if !found && f.run != "" {
		return fmt.Errorf("no run has the id %q; see gate review --list", f.run)
	} else if !found {
		w.printf(nothing)
		return nil
	}
	r, err := run.Open(context.Background())
	if err != nil {
		return err
	}
	defer r.Close()
	for _, missed := range r.Missed {
		fmt.Fprintln(w.err, "gate: left out of this review:", visibleName(missed))
	}
	changes, err := w.choose(r, paths)
	switch {
	case err != nil:
		return err
	case len(changes) == 0:
		w.printf(nothing)
		return nil
	case f.keep:
		return w.settle(r, changes, nil)
	case f.discard:
		if len(paths) == 0 {
			changes = w.withoutOthers(changes)
		}
		if w.showChanges(changes); len(changes) > 0 && !f.yes && !w.confirm("Discard these changes?") {
			return errors.New("nothing was changed; answer y, or pass --yes")
		}
		return w.settle(r, nil, changes)
	}
	w.printf("Run %s (%s) changed %s:\n", visibleName(r.Run.ID), visibleName(cmp.Or(r.Run.Agent, "an agent")), plaintext.Count(len(changes), "file"))
	if w.showChanges(changes); f.stat {
		return nil
	}
	if err := w.page(func(out *pager) error { return w.showDiffs(out, r, changes) }); err != nil || !w.interactive() || !isTerminal(w.out) {
		return err
	}
	return w.walkThrough(r, changes)
}

// withoutOthers spares, from a discard of everything, the files that hold somebody else's work too.
func (w *savedWork) withoutOthers(changes []review.Change) []review.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c review.Change) bool {
		if c.ByOther != "" {
			w.printf("Left alone, unless you name it: %s (%s)\n", visibleName(c.Name), c.ByOther)
		}
		return c.ByOther != ""
	})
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
		w.printf("  %s\n", describeChange(change))
	}
}

func describeChange(change review.Change) string {
	text := fmt.Sprintf("%-7s %s", change.Status(), visibleName(change.Name))
	if change.ByOther != "" {
		text += " (and " + change.ByOther + ")"
	}
	return text
}

func (w *savedWork) showDiffs(out *pager, r *review.Review, changes []review.Change) error {
	for _, change := range changes {
		diff, err := r.Diff(change)
		if err != nil {
			return err
		}
		if !out.print("\n" + w.paintDiff(diff)) {
			break
		}
	}
	return nil
}

// walkThrough asks what to do with each change.
func (w *savedWork) walkThrough(r *review.Review, changes []review.Change) error {
	var keep, discard []review.Change
	for rest := changes; len(rest) > 0; {
		w.printf("\n%s\n", describeChange(rest[0]))
		switch w.prompt("[k]eep, [d]iscard, [s]how, [K]eep or [D]iscard all the rest, [q]uit, or Enter to skip:") {
		case "k":
			keep = append(keep, rest[0])
		case "d":
			discard = append(discard, rest[0])
		case "s":
			if err := w.page(func(out *pager) error { return w.showDiffs(out, r, rest[:1]) }); err != nil {
				return err
			}
			continue
		case "K":
			return w.settle(r, append(keep, rest...), discard)
		case "D":
			return w.settle(r, keep, append(discard, w.withoutOthers(rest)...))
		case "q":
			return w.settle(r, keep, discard)
		}
		rest = rest[1:]
	}
	return w.settle(r, keep, discard)
}

func (w *savedWork) settle(r *review.Review, keep, discard []review.Change) error {
	if len(discard) > 0 {
		restoration, left := r.Discard(discard)
		w.showLeft("Cannot be put back:", left)
		restored := map[string]bool{}
		for _, entry := range restoration.Entries {
			restored[entry.Path] = true
		}
		discard = slices.DeleteFunc(slices.Clone(discard), func(c review.Change) bool { return !restored[c.Path()] })
		files := plaintext.Count(len(discard), "file")
		if err := w.restore(restoration, "Discarded the changes to "+files+".", "review of run "+r.Run.ID+": discarded "+files); err != nil {
			return err
		}
	}
	if len(keep) > 0 {
		if err := r.Keep(context.Background(), keep); err != nil {
			return err
		}
		w.printf("Kept the changes to %s.\n", plaintext.Count(len(keep), "file"))
	}
	return nil
}

// paintDiff colours a unified diff, and spells out any control characters in it.
func (c *console) paintDiff(diff string) string {
	var painted strings.Builder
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
		painted.WriteString(line + "\n")
	}
	return painted.String()
}
