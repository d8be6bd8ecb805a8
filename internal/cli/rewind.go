package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/sys/plaintext"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/rewind"
	"agentgate/internal/undo/store"
)

type rewindFlags struct {
	run            string
	to             int
	list, all, yes bool
}

func rewindCommand() command {
	return command{
		name: "rewind", summary: "Take back a whole agent run, whatever did the damage",
		details: "Shows what would change, and then puts the files, git's index and the checked-out commit back to a checkpoint, all or none. " +
			"That is the first checkpoint of the latest run here, unless --run or --to says otherwise. " +
			"It saves the present first, so gate undo takes it back, and commits that the run made stay reachable.\n\n" +
			"It names and leaves what another run touched, and what changed after this one finished.",
		examples: []string{"gate rewind", "gate rewind --list", "gate rewind --run 5be1a07c33f2 --to 3"},
		setup: func(flags *pflag.FlagSet) action {
			var f rewindFlags
			flags.StringVar(&f.run, "run", "", "rewind the run with this `ID`, or the host's session id")
			flags.IntVar(&f.to, "to", 1, "go back to the run's checkpoint `N`")
			flags.BoolVar(&f.list, "list", false, "list the runs here and their checkpoints")
			flags.BoolVar(&f.all, "all", false, "also take back what others changed; with --list, include other projects")
			flags.BoolVar(&f.yes, "yes", false, "rewind without asking")
			return func(c *console, args []string) error {
				if len(args) > 0 {
					return usageError("rewind takes no arguments; name a run with --run, and a checkpoint with --to")
				}
				w, err := openSavedWork(c)
				if err != nil {
					return err
				}
				if f.list {
					return w.listCheckpoints(f)
				}
				return w.rewind(f)
			}
		},
	}
}

// runKeys are what a run is picked by.
type runKeys struct {
	id, root, session string
	acted             bool
}

// pickRun finds, among runs that are latest first, the one with an id, or else the
// latest here. One that has only talked comes after one that has acted.
func pickRun[R any](w *savedWork, runs []R, id string, keysOf func(R) runKeys) (run R, found bool) {
	named := func(k runKeys) bool { return checkpoint.Names(id, k.id, k.session) }
	for _, wanted := range []func(runKeys) bool{
		func(k runKeys) bool { return id == "" && w.isIn(k.root) && k.acted },
		func(k runKeys) bool { return (id == "" || named(k)) && w.isIn(k.root) },
		func(k runKeys) bool { return id != "" && named(k) },
	} {
		if i := slices.IndexFunc(runs, func(r R) bool { return wanted(keysOf(r)) }); i >= 0 {
			return runs[i], true
		}
	}
	return run, false
}

// isIn reports whether the current folder is part of a run's, and not of a repository within that.
func (w *savedWork) isIn(root string) bool {
	inOwnTree := store.Exists(w.top+"/.git") && !store.Within(w.top, root)
	return store.Within(root, w.dir) && !inOwnTree
}

func keysOfRun(r checkpoint.Run) runKeys { return runKeys{r.ID, r.Root, r.Session, r.Acted} }

func (w *savedWork) listCheckpoints(f rewindFlags) error {
	runs := checkpoint.Runs(w.store)
	if f.run != "" {
		run, err := w.findRun(runs, f.run)
		if err != nil {
			return err
		}
		runs = []checkpoint.Run{run}
	} else if !f.all {
		runs = slices.DeleteFunc(runs, func(r checkpoint.Run) bool { return !store.Within(r.Root, w.dir) && !store.Within(w.dir, r.Root) })
	}
	if len(runs) == 0 {
		w.printf("No checkpoints here.\n")
	}
	for _, run := range runs {
		w.printf("Run %s (%s) in %s\n", w.paint(bold, run.ID), visibleName(cmp.Or(run.Agent, "an agent")), visibleName(run.Root))
		table := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', 0)
		for _, record := range run.Checkpoints {
			holds := cmp.Or(checkpoint.Flaw(record), plaintext.Count(record.Checkpoint.Files, "unsaved file"))
			fmt.Fprintf(table, "  %d\t%s\t%s\t%s\n", record.Checkpoint.Number, record.Time.Local().Format(time.DateTime), momentText(record), visibleName(holds))
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func momentText(record store.Record) string {
	switch record.Checkpoint.Moment {
	case store.AtPrompt:
		return "at a prompt"
	case store.BeforeCall:
		return fmt.Sprintf("before %.60s", visibleName(record.Cause))
	case store.AtFinish:
		return "at the finish"
	}
	return "during the run"
}

func (w *savedWork) findRun(runs []checkpoint.Run, id string) (checkpoint.Run, error) {
	run, found := pickRun(w, runs, id, keysOfRun)
	switch {
	case found:
		return run, nil
	case id != "":
		return run, fmt.Errorf("no run has the id %q; see gate rewind --list --all", id)
	case w.cfg.Snapshot.Off:
		return run, errors.New("nothing to rewind: snapshots are off; remove off = true under [snapshot]")
	}
	return run, errors.New("nothing to rewind: no agent run has a checkpoint here; gate rewind --list --all shows other projects")
}

// A rewinding is a rewind that has been worked out.
type rewinding struct {
	*rewind.Comparison
	restoration store.Restoration
	plan        store.Plan
	left        []rewind.Left
}

func (w *savedWork) planRewind(f rewindFlags) (r rewinding, err error) {
	run, err := w.findRun(checkpoint.Runs(w.store), f.run)
	if err != nil {
		return r, err
	}
	from, err := run.Numbered(f.to)
	if err != nil {
		return r, fmt.Errorf("%s; pick one from gate rewind --list with --to", visibleName(err.Error()))
	}
	if r.Comparison, err = rewind.Compare(context.Background(), w.store, run, from, nil); err != nil {
		return r, err
	}
	r.restoration, r.left = r.Rewind(f.all)
	r.restoration.As = "gate rewind --run " + run.ID + " --to " + strconv.Itoa(f.to)
	if r.plan, err = w.store.Plan(r.restoration.Record); err != nil {
		r.Close()
	}
	return r, err
}

func (w *savedWork) rewind(f rewindFlags) error {
	r, err := w.planRewind(f)
	if err != nil {
		return err
	}
	defer r.Close()
	if w.showRewind(r); r.plan.Empty() {
		return nil
	}
	if !f.yes {
		if !w.confirm("Rewind?") {
			return errors.New("nothing was changed; answer y, or pass --yes")
		}
		f.run = r.Run.ID
		again, err := w.planRewind(f)
		if err != nil {
			return err
		}
		if again.Close(); !reflect.DeepEqual(again.restoration.Record, r.restoration.Record) {
			return errors.New("nothing was changed, since the files changed while you were asked; run it again")
		}
	}
	return w.restore(r.restoration, "Rewound.", fmt.Sprintf("rewind of run %s to checkpoint %d", r.Run.ID, f.to))
}

func (w *savedWork) showRewind(r rewinding) {
	w.printf("Run %s (%s)%s, back to checkpoint %d, taken %s %s\n", w.paint(bold, r.Run.ID), visibleName(cmp.Or(r.Run.Agent, "an agent")),
		visibleName(w.elsewhere(r.Run.Root)), r.From.Checkpoint.Number, r.From.Time.Local().Format(time.DateTime), momentText(r.From.Record))
	if w.showPlan(r.plan); r.plan.Empty() && len(r.left) == 0 {
		w.printf("Everything is already as it was then.\n")
	} else if r.plan.Empty() {
		w.printf("There is nothing to put back.\n")
	}
	w.showLeft("Left alone, unless you pass --all:", slices.DeleteFunc(slices.Clone(r.left), func(l rewind.Left) bool { return !l.Others }))
	w.showLeft("Changed, and cannot be put back:", slices.DeleteFunc(slices.Clone(r.left), func(l rewind.Left) bool { return l.Others }))
	w.showLeft("Not in the checkpoint, and left as it is:", r.Omissions(r.left))
	w.showLeft("A rewind cannot take back:", r.Beyond())
	if !r.plan.Empty() {
		w.printf("Whatever the run did outside this folder, such as a push or a change to a database server, stays.\n")
	}
	if !r.plan.Empty() && !r.Run.Finished() {
		w.printf("Gate has not seen this run finish. Stop its agent first; edits of your own since its last prompt go back too.\n")
	}
}
