package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/rewind"
	"agentgate/internal/undo/store"
	"agentgate/redact"
)

// savedWork is the store as undo, rewind, review and shadow see it from the current folder.
type savedWork struct {
	*console
	cfg   config.Config
	store *store.Store
	dir   string
	top   string // the work tree that holds dir, or else dir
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
	w := &savedWork{c, cfg, store.Open(cfg.Snapshot), dir, checkpoint.RootOf(dir)}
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

// restore carries a restoration out, notes it in the ledger, and says that it is done.
func (w *savedWork) restore(r store.Restoration, done, note string) error {
	ctx, stop := untilInterrupted()
	defer stop()
	defer standGuard()()
	r.Progress = w.progress()
	undoID, err := w.store.Restore(ctx, r)
	if err != nil {
		return err
	}
	if err := ledger.Note(w.cfg.Ledger, "undo", note); err != nil {
		fmt.Fprintln(w.err, "gate: not recorded in the ledger:", err)
	}
	if undoID != "" {
		done += " To take this back: gate undo " + undoID
	}
	w.printf("%s\n", done)
	return nil
}

// progress shows how far a long restore has come: in place on a terminal, and otherwise a line for each tenth.
func (w *savedWork) progress() func(done, total int) {
	const long = 1000
	shown, step, format := 0, 10, "Restoring: %d%%\n"
	if isTerminal(w.err) {
		step, format = 1, "Restoring: %d%%\r" // the line that follows is longer, and covers it
	}
	return func(done, total int) {
		if percent := 100 * done / max(total, 1); total >= long && percent >= shown+step {
			shown = percent - percent%step
			fmt.Fprintf(w.err, format, shown)
		}
	}
}

// showPlan names all that would be overwritten or removed, and sums up each restored folder.
func (w *savedWork) showPlan(plan store.Plan) {
	w.showFiles(plan.Changes)
	for _, mode := range plan.Modes {
		w.showStep(yellow, "chmod", fmt.Sprintf("%s/ to %03o", w.relative(string(mode.Path)), mode.To.Perm()))
	}
	for _, index := range plan.Indexes {
		w.showStep(yellow, "restage", plaintext.Count(len(index.Paths), "path")+" in git's index"+w.elsewhere(index.Root))
	}
	for _, move := range plan.Moves {
		if move.Keeps() {
			w.showStep(green, "keep", fmt.Sprintf("the commits up to %s as %s", headText(move.To), move.Name))
		} else {
			w.showStep(yellow, "move", fmt.Sprintf("%s from %s to %s%s", headText(move.Name), headText(move.From), headText(move.To), w.elsewhere(move.Root)))
		}
	}
	for _, ref := range plan.Refs {
		w.showStep(green, "restore", fmt.Sprintf("%s at %.8s", ref, ref.Commit))
	}
}

func (w *savedWork) showStep(tint colour, verb, what string) {
	w.printf("  %s %s\n", w.paint(tint, fmt.Sprintf("%-9s", verb)), visibleName(what))
}

func headText(name store.Name) string {
	if branch, ok := strings.CutPrefix(string(name), "refs/heads/"); ok {
		return "branch " + branch
	}
	return fmt.Sprintf("%.8s", cmp.Or(name, "nothing"))
}

func (w *savedWork) elsewhere(root string) string {
	if root == w.top {
		return ""
	}
	return " of " + w.relative(root)
}

func (w *savedWork) showFiles(changes []store.Change) {
	top, files := map[string]string{}, map[string]int{}
	for _, change := range changes {
		path := change.Saved.Path
		if top[path] = cmp.Or(top[filepath.Dir(path)], path); change.Saved.Kind != store.Folder {
			files[top[path]]++
		}
	}
	const fewFiles = 10
	for _, change := range changes {
		path, verb, tint := change.Saved.Path, "restore", green
		name := w.relative(path)
		switch {
		case change.Saved.Kind == store.Absent:
			verb, tint = "remove", red
		case change.Now != store.Absent:
			verb, tint = "overwrite", yellow
		}
		if summedUp := change.Saved.Kind == store.Folder || files[top[path]] > fewFiles; summedUp && top[path] != path {
			continue
		}
		if change.Saved.Kind == store.Folder {
			name += fmt.Sprintf("/ (%s)", plaintext.Count(files[path], "file"))
		} else if change.Now == store.Folder {
			name += "/, with all that is in it"
		}
		w.showStep(tint, verb, name)
	}
}

// showLeft lists, under a heading, some things that stay as they are.
func (w *savedWork) showLeft(heading string, left []rewind.Left) {
	const most = 50
	if len(left) > 0 {
		w.printf("%s\n", heading)
	}
	for _, l := range left[:min(len(left), most)] {
		w.printf("  %s (%s)\n", visibleName(l.Name), visibleName(l.Reason))
	}
	if len(left) > most {
		w.printf("  and %d more\n", len(left)-most)
	}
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
