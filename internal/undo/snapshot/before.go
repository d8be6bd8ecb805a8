// Package snapshot saves what one call would destroy, just before it runs.
package snapshot

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/effect"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/undo/store"
)

// A Saver saves for calls, under the user's settings.
type Saver struct{ cfg config.Snapshot }

// Open returns a Saver. It touches no file.
func Open(cfg config.Snapshot) Saver { return Saver{cfg} }

// Before saves what a call would destroy. It returns before ctx ends, even if
// the disk has stopped answering. A call that destroys nothing costs no system call.
func (s Saver) Before(ctx context.Context, call gate.Call, d gate.Decision) Result {
	return s.Again(ctx, Result{}, call, d)
}

// Again is Before for a call that has waited since it was saved. The new
// snapshot replaces the earlier one under the id that the person was shown.
func (s Saver) Again(ctx context.Context, earlier Result, call gate.Call, d gate.Decision) Result {
	switch {
	case d.Verdict == gate.Deny || !slices.ContainsFunc(d.Findings, mayDestroy):
		s.Drop(earlier)
		return Result{}
	case s.cfg.Off:
		return Result{Outcome: Off}
	}
	record := store.NewCall(earlier.ID, filepath.FromSlash(d.Project), Cause(call, d))
	record.Agent, record.Session = call.Agent, call.Session
	if level, _ := effect.ParseLevel(d.Level); d.Verdict == gate.Pass && level < effect.Risky {
		record.Rank = store.Routine
	}
	to := store.Open(s.cfg)
	result := save(ctx, to, record, d.Findings)
	if result.Outcome == NothingToSave {
		s.Drop(earlier)
		return result
	}
	result.Cause = d.Redactor(call).String(result.Cause)
	to.Finish(ctx, record, result.Cause)
	return result
}

// Drop forgets what was saved for a call that will not run, so that gate undo does not offer it.
func (s Saver) Drop(saved Result) {
	if saved.ID != "" {
		_ = store.Open(s.cfg).Remove(store.CallName(saved.ID)) // one that stays is passed over, since its call took nothing
	}
}

func save(ctx context.Context, to *store.Store, record store.Record, findings []gate.Finding) Result {
	wait := store.Patience(ctx)
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	saved, err := deadline.Within(ctx, "saving", func() (*saving, error) {
		s := &saving{record: record, findings: findings, listing: to.NewListing()}
		return s, s.run(ctx, to)
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return Result{Outcome: Failed, ID: record.ID, Cause: fmt.Sprintf("saving the work took over %s", wait.Round(time.Millisecond))}
	case err != nil:
		return Result{Outcome: Failed, ID: record.ID, Cause: err.Error()}
	case saved.record.Empty() && slices.ContainsFunc(findings, unmeasured):
		return Result{Outcome: Unseen, ID: record.ID, Cause: "Gate could not tell which files it takes"}
	case saved.record.Empty():
		return Result{}
	case saved.lacksRest || slices.ContainsFunc(findings, beyondUndo):
		return Result{Outcome: Part, ID: record.ID, holds: saved.record.Summary()}
	}
	return Result{Outcome: Whole, ID: record.ID, holds: saved.record.Summary()}
}

func destroys(f gate.Finding) bool   { return len(f.Files)+len(f.Refs) > 0 }
func unmeasured(f gate.Finding) bool { return f.Unmeasured }
func mayDestroy(f gate.Finding) bool { return destroys(f) || f.Unmeasured }

// beyondUndo reports whether a finding may do lasting harm that no snapshot holds.
func beyondUndo(f gate.Finding) bool {
	level, _ := effect.ParseLevel(f.Level)
	riskyElsewhere := level >= effect.Risky && !destroys(f)
	return riskyElsewhere || f.Unmeasured
}

// Cause describes a call in one short line, free of secrets.
func Cause(call gate.Call, d gate.Decision) string {
	var parts []string
	for _, action := range call.Actions {
		parts = append(parts, action.String())
	}
	line, _, more := strings.Cut(d.Redactor(call).String(strings.Join(parts, "; ")), "\n")
	if more || len(line) > 200 {
		line = strings.ToValidUTF8(line[:min(len(line), 200)], "") + " …"
	}
	return line
}
