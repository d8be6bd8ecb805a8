package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/git"
	"agentgate/internal/undo/snapshot"
	"agentgate/internal/undo/store"
)

// interval is the least time between two checkpoints that only the clock asks for.
const interval = time.Minute

// A Keeper takes checkpoints when they are due. It reports no failure to its
// caller, whose answer must not depend on one: the run's records show it.
type Keeper struct {
	Settings config.Snapshot
	// Later has another process call Meanwhile for a run. If it is nil, none is taken in the background.
	Later func(runID string)
}

// MayChange reports whether a call may run and change something.
func MayChange(d gate.Decision) bool {
	return d.Verdict != gate.Deny && slices.ContainsFunc(d.Findings, func(f gate.Finding) bool { return !f.OnlyReads })
}

// BeforeCall takes a checkpoint before the first call of a turn that may change
// anything, and before one whose losses no snapshot could list. For the others
// it looks at the run's clock, and once a minute has one taken in the background.
func (k Keeper) BeforeCall(ctx context.Context, call gate.Call, d gate.Decision) {
	if k.Settings.Off || !MayChange(d) {
		return
	}
	s, blind := store.Open(k.Settings), slices.ContainsFunc(d.Findings, func(f gate.Finding) bool { return f.Unmeasured })
	for _, root := range roots(d.Project, call.Dir) {
		id := sessionPart(call) + rootPart(root)
		c := readClock(s, id)
		switch {
		case !c.running || blind:
			t := newTaking(s, id, root, call, store.BeforeCall)
			t.record.Cause, t.always = snapshot.Cause(call, d), blind
			t.briefly(ctx)
			c = startClock(s, id)
		case time.Since(c.set).Abs() >= interval && k.Later != nil:
			setClock(s, id, c.shared)
			k.Later(id)
		}
		if c.shared {
			noteCall(s, id, d.Findings)
		}
	}
}

// AtPrompt takes a checkpoint in each folder of the session, or else in the one that the host reports.
func (k Keeper) AtPrompt(ctx context.Context, call gate.Call) {
	if k.Settings.Off || k.inEachFolder(ctx, call, store.AtPrompt) {
		return
	}
	dir := call.Dir
	if dir == "" && len(call.Roots) > 0 {
		dir = call.Roots[0]
	}
	for _, root := range roots(dir, "") {
		newTaking(store.Open(k.Settings), sessionPart(call)+rootPart(root), root, call, store.AtPrompt).briefly(ctx)
	}
}

// AtFinish takes a checkpoint in each folder of the session. What changes from then on is not the run's doing.
func (k Keeper) AtFinish(ctx context.Context, call gate.Call) {
	if !k.Settings.Off {
		k.inEachFolder(ctx, call, store.AtFinish)
	}
}

func (k Keeper) inEachFolder(ctx context.Context, call gate.Call, moment store.Moment) (found bool) {
	s := store.Open(k.Settings)
	for _, id := range ids(s, sessionPart(call), "") {
		if latest, ok := latestRecord(s, id); ok && latest.Session == call.Session && store.Exists(latest.Project) {
			stopClock(s, id)
			newTaking(s, id, latest.Project, call, moment).briefly(ctx)
			found = true
		}
	}
	return found
}

// Meanwhile takes the checkpoint that Later asked for, unless the turn has ended or nothing has changed.
func (k Keeper) Meanwhile(ctx context.Context, runID string) error {
	s := store.Open(k.Settings)
	if k.Settings.Off || !slices.Contains(ids(s, runID, ""), runID) || !readClock(s, runID).running {
		return nil
	}
	latest, ok := latestRecord(s, runID)
	if !ok {
		return errors.New("the run has no checkpoint to go on from")
	}
	ctx, cancel := context.WithTimeout(ctx, interval)
	defer cancel()
	// A prompt or a finish must not wait for this one, and a store or a tree that has gone must not come back.
	go func() {
		for readClock(s, runID).running && ctx.Err() == nil {
			time.Sleep(50 * time.Millisecond)
		}
		cancel()
	}()
	err := newTaking(s, runID, latest.Project, gate.Call{Agent: latest.Agent, Session: latest.Session}, store.Meanwhile).take(ctx)
	if ctx.Err() == nil {
		s.Tidy(ctx)
	}
	return err
}

// roots returns the folders that a call's checkpoints are of: the project, and
// the work tree that the agent has gone into, if that is another.
func roots(project, dir string) (found []string) {
	if project = cmp.Or(project, dir); !filepath.IsAbs(project) {
		return nil
	}
	found = append(found, RootOf(project))
	if dir != project && filepath.IsAbs(dir) {
		if root, ok := workTree(dir); ok && root != found[0] {
			found = append(found, root)
		}
	}
	return found
}

// RootOf returns the folder that checkpoints taken in dir are of: its work tree, or else dir itself.
func RootOf(dir string) string {
	root, _ := workTree(dir)
	return root
}

func workTree(dir string) (root string, ok bool) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if root, ok := git.Root(dir); ok && !tooWide(root) {
		return filepath.Clean(root), true
	}
	return filepath.Clean(dir), false
}

// tooWide reports whether a folder holds the whole of the person's home, which is no project.
func tooWide(root string) bool {
	home, err := os.UserHomeDir()
	return filepath.Dir(root) == root || err == nil && store.Within(root, home)
}
