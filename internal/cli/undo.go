package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/undo/store"
)

func undoCommands() []command {
	return []command{{
		name: "undo", args: "[ID]", summary: "Give back what a destructive call took",
		details: "Shows the files, branches and stashes that the latest destructive call in this project took, and restores them, " +
			"all or none. What it overwrites is saved first, so running it again takes the undo back.",
		examples: []string{"gate undo", "gate undo --list", "gate undo --yes 3fa9c1d2"},
		setup: func(flags *pflag.FlagSet) action {
			list := flags.Bool("list", false, "list the saved calls, newest first")
			all := flags.Bool("all", false, "with --list, include other projects")
			yes := flags.Bool("yes", false, "restore without asking")
			return func(c *console, args []string) error {
				if len(args) > 1 || *list && len(args) > 0 || *all && !*list {
					return usageError("give one id, or --list [--all]; see gate help undo")
				}
				w, err := openSavedWork(c)
				if err != nil {
					return err
				}
				if *list {
					return w.listCalls(*all)
				}
				return w.undo(strings.Join(args, ""), *yes)
			}
		},
	}, rewindCommand(), reviewCommand(), checkpointCommand()}
}

// calls returns the records of destructive calls, newest first.
func (w *savedWork) calls() []store.Record {
	calls, damaged := w.store.Records(store.Calls)
	for _, err := range damaged {
		fmt.Fprintln(w.err, "gate: passed over", visibleName(err.Error()))
	}
	slices.Reverse(calls)
	return calls
}

func (w *savedWork) listCalls(all bool) error {
	calls := slices.DeleteFunc(w.calls(), func(r store.Record) bool { return !all && !r.Concerns(w.top) })
	if len(calls) == 0 {
		w.printf("No saved calls here.\n")
		return nil
	}
	table := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTIME\tPROJECT\tSAVED\tCALL")
	for _, r := range calls {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", visibleName(r.ID), r.Time.Local().Format(time.DateTime),
			visibleName(filepath.Base(r.Project)), visibleName(r.Summary()), visibleName(r.Cause))
	}
	return table.Flush()
}

func (w *savedWork) undo(id string, yes bool) error {
	record, plan, err := w.findCall(id)
	if err != nil {
		return err
	}
	w.printf("%s  %s  %s\n", w.paint(bold, visibleName(record.ID)), record.Time.Local().Format(time.DateTime), visibleName(record.Cause))
	if plan.Empty() {
		w.printf("Everything is already as it was before this call.\n")
		return nil
	}
	w.showPlan(plan)
	if !yes && !w.confirm("Restore?") {
		return errors.New("nothing was changed; answer y, or pass --yes")
	}
	return w.restore(store.Restoration{Record: record, As: "gate undo " + record.ID}, "Restored.", "undo "+record.ID+": "+record.Cause)
}

// findCall returns the call with an id, or else the latest here that took
// something: a call that the person refused at the desk has a record too, but took nothing.
func (w *savedWork) findCall(id string) (store.Record, store.Plan, error) {
	for _, r := range w.calls() {
		isLatest := id == "" && !r.Aside && r.Concerns(w.top)
		if !isLatest && !strings.EqualFold(r.ID, id) {
			continue
		}
		if r.Failure != "" {
			return r, store.Plan{}, fmt.Errorf("%s cannot be undone, as it was not saved: %s; gate rewind may give it back, and gate undo --list shows older calls",
				visibleName(r.Cause), visibleName(r.Failure))
		}
		if plan, err := w.store.Plan(r); err != nil || id != "" || !plan.Empty() {
			return r, plan, err
		}
	}
	if id != "" {
		return store.Record{}, store.Plan{}, fmt.Errorf("no saved call has the id %q; see gate undo --list --all", id)
	}
	return store.Record{}, store.Plan{}, errors.New("nothing to undo here; gate undo --list --all shows other projects")
}
