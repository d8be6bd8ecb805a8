package snapshot

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/effect"
	"agentgate/redact"
)

// maxWait is the longest that saving may delay a call.
const maxWait = 5 * time.Second

// Before saves what a call would destroy, and notes what the project's files
// hold before the run first touches them. It returns, for the person who is
// asked, whether the call can be undone, or "" if it destroys no local work.
//
// It takes at most half of the time that ctx has left. A call that destroys
// and edits nothing costs no system call.
func Before(ctx context.Context, cfg config.Snapshot, call gate.Call, d gate.Decision) (undo string) {
	destroys := slices.ContainsFunc(d.Findings, destroys)
	switch {
	case d.Verdict == gate.Deny || !destroys && !slices.ContainsFunc(d.Findings, touches):
		return ""
	case cfg.Off && destroys:
		return "Cannot be undone: snapshots are off."
	case cfg.Off:
		return ""
	}
	wait := maxWait
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()

	record := newRecord(filepath.FromSlash(d.Project), cause(call))
	record.Agent, record.Session = call.Agent, call.Session
	saved, err := Open(cfg).saveInTime(ctx, record, d.Findings)
	switch {
	case !destroys:
		return ""
	case err != nil:
		if ctx.Err() != nil {
			err = fmt.Errorf("saving the work took over %s", wait.Round(time.Millisecond))
		}
		// Without this record, gate undo would offer an older call as the latest.
		record.Failure = redact.String(err.Error())
		store := Open(cfg)
		_ = store.writeRecord(store.callPath(record.ID), record)
		return "Cannot be undone: " + record.Failure + "."
	case len(saved.Entries)+len(saved.Refs) == 0:
		return ""
	case slices.ContainsFunc(d.Findings, beyondUndo):
		return fmt.Sprintf("Can be undone only in part: gate undo %s restores %s, and nothing else that the call does.", saved.ID, saved.Summary())
	}
	return fmt.Sprintf("Can be undone: gate undo %s restores %s.", saved.ID, saved.Summary())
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

// saveInTime returns when ctx ends, even if the disk has stopped answering.
func (s *Store) saveInTime(ctx context.Context, record Record, findings []gate.Finding) (Record, error) {
	type result struct {
		record Record
		err    error
	}
	saved, done := make(chan result, 1), make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		done <- s.saveAndNote(ctx, record, findings, func(record Record, err error) { saved <- result{record, err} })
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	select {
	case r := <-saved: // slow or failed notes for review take nothing from the snapshot
		return r.record, r.err
	default:
		return record, err
	}
}

func (s *Store) saveAndNote(ctx context.Context, record Record, findings []gate.Finding, saved func(Record, error)) error {
	note := s.notePath(record, findings)
	if note == "" && !slices.ContainsFunc(findings, destroys) {
		return nil
	}
	return s.locked(ctx, func() error {
		call, err := s.saveCall(ctx, record, findings)
		saved(call, err)
		if note == "" {
			return nil
		}
		return s.saveNote(ctx, note, record, findings, call.Entries)
	})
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
