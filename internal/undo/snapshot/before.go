package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/effect"
	"agentgate/internal/sys/deadline"
	"agentgate/redact"
)

// maxWait is the longest that saving may delay a call.
const maxWait = 5 * time.Second

// Before is Store.Before, in words.
func Before(ctx context.Context, cfg config.Snapshot, call gate.Call, d gate.Decision) string {
	if !slices.ContainsFunc(d.Findings, destroys) && !slices.ContainsFunc(d.Findings, touches) {
		return ""
	}
	return Open(cfg).Before(ctx, call, d).Words()
}

// Before saves what a call would destroy. It returns within half of the time
// that ctx has left, even if the disk has stopped answering. A call that
// destroys nothing costs no system call.
func (s *Store) Before(ctx context.Context, call gate.Call, d gate.Decision) Result {
	return s.Again(ctx, Result{}, call, d)
}

// Again is Before for a call that has waited since it was saved. The new
// snapshot replaces the earlier one under the id that the person was shown.
func (s *Store) Again(ctx context.Context, earlier Result, call gate.Call, d gate.Decision) Result {
	destroys := slices.ContainsFunc(d.Findings, destroys)
	switch {
	case d.Verdict == gate.Deny || !destroys && !slices.ContainsFunc(d.Findings, touches):
		s.Drop(earlier)
		return Result{}
	case s.off && destroys:
		return Result{Outcome: Off}
	case s.off:
		return Result{}
	}
	wait := maxWait
	if end, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(end)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()

	record := newRecord(filepath.FromSlash(d.Project), cause(call))
	record.ID, record.Agent, record.Session = cmp.Or(earlier.ID, record.ID), call.Agent, call.Session
	own := *s // an abandoned step must not share it
	saved, err := deadline.Within(ctx, "saving", func() (Record, error) { return own.saveAndNote(ctx, record, d.Findings) })
	switch {
	case err != nil && destroys:
		if ctx.Err() != nil {
			err = fmt.Errorf("saving the work took over %s", wait.Round(time.Millisecond))
		}
		// Without this record, gate undo would offer an older call as the latest.
		record.Failure = redact.String(err.Error())
		_ = s.writeRecord(s.callPath(record.ID), record)
		return Result{Outcome: Failed, ID: record.ID, Cause: record.Failure}
	case len(saved.Entries)+len(saved.Refs) == 0:
		s.Drop(earlier)
		return Result{}
	case slices.ContainsFunc(d.Findings, beyondUndo):
		return Result{Outcome: Part, ID: saved.ID, holds: saved.Summary()}
	}
	return Result{Outcome: Whole, ID: saved.ID, holds: saved.Summary()}
}

// Drop forgets what was saved for a call that will not run, so that gate undo does not offer it.
func (s *Store) Drop(saved Result) {
	if saved.ID != "" {
		_ = os.Remove(s.callPath(saved.ID)) // one that stays is passed over, since its call took nothing
	}
}

func destroys(f gate.Finding) bool { return len(f.Files)+len(f.Refs) > 0 }

// touches reports whether a finding changes a project file, which review would show.
func touches(f gate.Finding) bool {
	return effect.Kind(f.Effect).Alters() && effect.Zone(f.Zone) == effect.Project && filepath.IsAbs(f.Target)
}

// beyondUndo reports whether a finding does lasting harm that no snapshot holds.
func beyondUndo(f gate.Finding) bool {
	level, _ := effect.ParseLevel(f.Level)
	return level >= effect.Risky && !destroys(f)
}

func (s *Store) saveAndNote(ctx context.Context, record Record, findings []gate.Finding) (saved Record, err error) {
	note := s.notePath(record, findings)
	if note == "" && !slices.ContainsFunc(findings, destroys) {
		return record, nil
	}
	err = s.locked(ctx, func() (err error) {
		if saved, err = s.saveCall(ctx, record, findings); note != "" {
			_ = s.saveNote(ctx, note, record, findings, saved.Entries) // this takes nothing from the snapshot
		}
		return err
	})
	return saved, err
}

// saveCall saves the work that git does not have and, if it fits, the rest of what the call takes.
func (s *Store) saveCall(ctx context.Context, record Record, findings []gate.Finding) (_ Record, err error) {
	work := newListing(ctx, s.maxBytes/2)
	work.project = record.Project
	var refs []gate.Ref
	for _, finding := range findings {
		if err := work.addLost(finding); err != nil {
			return record, err
		}
		refs = append(refs, finding.Refs...)
	}
	if len(work.entries)+len(refs) == 0 {
		return record, nil
	}
	if err := errors.Join(work.addFolders(), s.putFiles(ctx, work.entries)); err != nil {
		return record, err
	}
	if record.Refs, err = s.putRefs(ctx, refs, work.limit-work.size); err != nil {
		return record, err
	}
	record.Entries = slices.Clone(work.entries)
	if s.putRest(ctx, work, findings) == nil {
		record.Entries = work.entries
	}
	return record, s.writeRecord(s.callPath(record.ID), record)
}

func (l *listing) addLost(finding gate.Finding) error {
	for _, file := range finding.Files {
		path := realPath(filepath.Clean(file))
		// To git a missing file is an uncommitted deletion, and so is work too.
		if now, err := Stat(path); err == nil && now.Kind == Absent && effect.Kind(finding.Effect) != effect.Git {
			continue
		}
		if err := l.addTree(path); err != nil {
			return err
		}
	}
	return nil
}

// cause describes a call in one short line, free of secrets.
func cause(call gate.Call) string {
	var parts []string
	for _, action := range call.Actions {
		if action.Kind == gate.RunCommand {
			parts = append(parts, action.Command)
		} else {
			parts = append(parts, call.Tool+" "+action.Path)
		}
	}
	line, _, more := strings.Cut(redact.String(strings.Join(parts, "; ")), "\n")
	if more || len(line) > 200 {
		line = strings.ToValidUTF8(line[:min(len(line), 200)], "") + " …"
	}
	return line
}
