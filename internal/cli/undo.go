package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/undo/snapshot"
	"agentgate/redact"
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
	}, reviewCommand()}
}

// savedWork is the snapshot store as seen from the current folder.
type savedWork struct {
	*console
	cfg   config.Config
	store *snapshot.Store
	dir   string
}

func openSavedWork(c *console) (*savedWork, error) {
	cfg, err := config.Load()
	if err != nil {
		return nil, err
	}
	dir, err := realWorkingDir()
	if err != nil {
		return nil, err
	}
	w := &savedWork{c, cfg, snapshot.Open(cfg.Snapshot), dir}
	tookBack, err := w.store.Recover()
	if tookBack && err == nil {
		fmt.Fprintln(c.err, "gate: an earlier restore was cut short; its part has been taken back")
	}
	return w, err
}

func realWorkingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("the current folder has gone; cd to one that exists (%w)", err)
	}
	return filepath.EvalSymlinks(dir)
}

func (w *savedWork) listCalls(all bool) error {
	calls, err := w.store.Calls()
	if err != nil {
		return err
	}
	if calls = slices.DeleteFunc(calls, func(r snapshot.Record) bool { return !all && !r.Concerns(w.dir) }); len(calls) == 0 {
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
	ctx, stop := untilInterrupted()
	defer stop()
	undoID, err := w.store.Restore(ctx, record, "gate undo "+record.ID)
	if err != nil {
		return err
	}
	w.finishRestore("Restored.", "undo "+record.ID+": "+record.Cause, undoID)
	return nil
}

// findCall returns the call with an id, or else the latest here that took
// something: a call that was refused has a record too, but took nothing.
func (w *savedWork) findCall(id string) (snapshot.Record, snapshot.Plan, error) {
	calls, err := w.store.Calls()
	if err != nil {
		return snapshot.Record{}, snapshot.Plan{}, err
	}
	for _, r := range calls {
		if !strings.EqualFold(r.ID, id) && (id != "" || r.Aside || !r.Concerns(w.dir)) {
			continue
		}
		if r.Failure != "" {
			return r, snapshot.Plan{}, fmt.Errorf("%s cannot be undone: %s; gate undo --list shows older calls", visibleName(r.Cause), visibleName(r.Failure))
		}
		if plan, err := r.Plan(); err != nil || id != "" || !plan.Empty() {
			return r, plan, err
		}
	}
	if id != "" {
		return snapshot.Record{}, snapshot.Plan{}, fmt.Errorf("no saved call has the id %q; see gate undo --list --all", id)
	}
	return snapshot.Record{}, snapshot.Plan{}, errors.New("nothing to undo here; gate undo --list --all shows other projects")
}

// showPlan names every path that would be overwritten or removed, and sums up each restored folder.
func (w *savedWork) showPlan(plan snapshot.Plan) {
	top, files := map[string]string{}, map[string]int{}
	for _, change := range plan.Changes {
		path := change.Saved.Path
		if top[path] = top[filepath.Dir(path)]; top[path] == "" {
			top[path] = path
		}
		if change.Saved.Kind != snapshot.Folder {
			files[top[path]]++
		}
	}
	const fewFiles = 10
	for _, change := range plan.Changes {
		path, verb, tint := change.Saved.Path, "restore  ", green
		name := w.relative(path)
		switch {
		case change.Saved.Kind == snapshot.Absent:
			verb, tint = "remove   ", red
		case change.Now != snapshot.Absent:
			verb, tint = "overwrite", yellow
		}
		if top[path] != path && (change.Saved.Kind == snapshot.Folder || files[top[path]] > fewFiles) {
			continue
		}
		if change.Saved.Kind == snapshot.Folder {
			name += fmt.Sprintf("/ (%s)", plaintext.Count(files[path], "file"))
		}
		w.printf("  %s %s\n", w.paint(tint, verb), visibleName(name))
	}
	for _, ref := range plan.Refs {
		w.printf("  %s %s at %.8s\n", w.paint(green, "restore  "), visibleName(ref.String()), ref.Commit)
	}
}

func (w *savedWork) finishRestore(done, note, undoID string) {
	if err := ledger.Note(w.cfg.Ledger, "undo", note); err != nil {
		fmt.Fprintln(w.err, "gate: not recorded in the ledger:", err)
	}
	if undoID != "" {
		done += " To take this back: gate undo " + undoID
	}
	w.printf("%s\n", done)
}

func (w *savedWork) relative(path string) string {
	if rel, err := filepath.Rel(w.dir, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// untilInterrupted turns Ctrl-C and its kin into a request to stop at a safe point.
func untilInterrupted() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// visibleName keeps a name that an agent chose to one harmless line.
func visibleName(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(redact.Visible(text))
}
