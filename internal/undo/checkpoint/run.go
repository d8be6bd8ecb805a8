// Package checkpoint saves, at moments of an agent run, all that git could not
// give back of a work tree: changed and untracked files, ignored ones that no
// tool makes again, the index, and what is checked out.
package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/undo/store"
)

// A Run is one agent session in one work tree or other folder.
type Run struct {
	ID          string
	Root        string
	Agent       string
	Session     string
	Checkpoints []store.Record // oldest first; one with a Failure marks only its moment
	Acted       bool           // it made a call that may have changed something
}

// A run's id is one half for its session and one for its folder, so that names alone find all runs of either.
const halfID = 6

func sessionPart(call gate.Call) string {
	// A host that names no session gets one run a day.
	session := call.Session
	if session == "" { // only then, since the date loads the time zone
		session = call.Host + time.Now().Format(time.DateOnly)
	}
	return store.Key(session)[:halfID]
}

func rootPart(root string) string { return store.Key(root)[:halfID] }

func folderOf(id string) string { return store.Checkpoints + "/" + id }

func recordName(id string, number int) string {
	return fmt.Sprintf("%s/%06d.json", folderOf(id), number)
}

// ids returns the ids of the runs that start with prefix and end with suffix.
func ids(s *store.Store, prefix, suffix string) (found []string) {
	for _, name := range s.Names(store.Checkpoints) {
		if id := path.Base(name); len(id) == 2*halfID && strings.HasPrefix(id, prefix) && strings.HasSuffix(id, suffix) {
			found = append(found, id)
		}
	}
	return found
}

// Runs returns all runs, latest first. A record that is damaged is passed over.
func Runs(s *store.Store) []Run { return readRuns(s, ids(s, "", "")) }

// OfSession returns a session's runs, one for each folder that it has worked in, latest first.
func OfSession(s *store.Store, session string) []Run {
	runs := readRuns(s, ids(s, sessionPart(gate.Call{Session: session}), ""))
	return slices.DeleteFunc(runs, func(r Run) bool { return r.Session != session })
}

// Beside returns the other runs in a run's folder.
func Beside(s *store.Store, run Run) []Run {
	return readRuns(s, slices.DeleteFunc(ids(s, "", rootPart(run.Root)), func(id string) bool { return id == run.ID }))
}

func readRuns(s *store.Store, ids []string) (runs []Run) {
	for _, id := range ids {
		records, _ := s.Records(folderOf(id))
		records = slices.DeleteFunc(records, func(r store.Record) bool { return r.Checkpoint == nil })
		if len(records) > 0 {
			slices.SortFunc(records, func(a, b store.Record) int { return a.Checkpoint.Number - b.Checkpoint.Number })
			first := records[0]
			runs = append(runs, Run{id, first.Project, first.Agent, first.Session, records, store.Exists(s.Path(folderOf(id), callsFile))})
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return b.Latest().Time.Compare(a.Latest().Time) })
	return runs
}

// IsNamed reports whether id stands for the run.
func (r Run) IsNamed(id string) bool { return Names(id, r.ID, r.Session) }

// Names reports whether id is a run's session, the tag by which gate audit shows that, or the start of the run's own id.
func Names(id, runID, session string) bool {
	const shortest, tag = 4, 6
	isTag := len(id) == tag && strings.HasSuffix(session, id)
	isStart := len(id) >= shortest && strings.HasPrefix(runID, strings.ToLower(id))
	return id != "" && (id == session || isTag || isStart)
}

// Latest returns the run's latest checkpoint.
func (r Run) Latest() store.Record { return r.Checkpoints[len(r.Checkpoints)-1] }

// Finished reports whether the host said that the agent has finished, and no prompt or call has come since.
func (r Run) Finished() bool { return r.Latest().Checkpoint.Moment == store.AtFinish }

// Folder returns the run's folder in the store.
func (r Run) Folder() string { return folderOf(r.ID) }

// Numbered returns one of the run's checkpoints, or why it cannot be used.
func (r Run) Numbered(number int) (store.Record, error) {
	i := slices.IndexFunc(r.Checkpoints, func(c store.Record) bool { return c.Checkpoint.Number == number })
	switch {
	case i < 0:
		return store.Record{}, fmt.Errorf("run %s has no checkpoint %d, or no longer has it", r.ID, number)
	case r.Checkpoints[i].Failure != "":
		return store.Record{}, fmt.Errorf("checkpoint %d of run %s holds nothing: %s", number, r.ID, r.Checkpoints[i].Failure)
	}
	return r.Checkpoints[i], nil
}

// Flaw says why a checkpoint is not whole, or is "" if it is.
func Flaw(record store.Record) string {
	switch c := record.Checkpoint; {
	case record.Pruned:
		return "pruned to make room"
	case record.Failure != "":
		return "not taken: " + record.Failure
	case c.Faults > 1:
		return fmt.Sprintf("not whole: %s, and %d more", c.Fault, c.Faults-1)
	case c.Faults == 1:
		return "not whole: " + c.Fault
	}
	return ""
}

// SessionOf returns the host's session id of the latest run whose id starts with prefix.
func SessionOf(cfg config.Snapshot, prefix string) (session string, ok bool) {
	s := store.Open(cfg)
	if runs := readRuns(s, ids(s, prefix, "")); prefix != "" && len(runs) > 0 {
		return runs[0].Session, runs[0].Session != ""
	}
	return "", false
}
