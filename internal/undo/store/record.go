package store

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"agentgate/internal/sys/plaintext"
)

// A Rank says which records go first when the store is full.
type Rank int

// The ranks, from the last to go. Records of format 1 are Lasting.
const (
	Promised Rank = iota - 1 // a call that ran unasked because it was saved, of which the person has not yet heard; it never goes
	Lasting                  // a call that was asked about, a run's first checkpoint, and what a restore overwrote
	Routine                  // another call, and a checkpoint at a prompt or a finish
	Fleeting                 // a checkpoint in between
)

// A Record is what some paths and refs held at one moment.
type Record struct {
	Name string `json:"-"` // its file in the store, slash-separated

	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Agent   string    `json:"agent,omitempty"`
	Session string    `json:"session,omitempty"`
	Cause   string    `json:"cause,omitempty"`   // the call, redacted
	Failure string    `json:"failure,omitempty"` // why it holds nothing, if so
	Pruned  bool      `json:"pruned,omitempty"`  // the failure is that it had to make room
	Aside   bool      `json:"aside,omitempty"`   // kept to be safe, and never offered as the latest
	Rank    Rank      `json:"rank,omitempty"`
	Seen    time.Time `json:"seen,omitzero"` // when it ceased to be Promised, from which its age counts

	Entries     []Entry    `json:"entries,omitempty"`
	FolderModes bool       `json:"folder_modes,omitempty"` // folders that are still there get their modes back too
	Refs        []Ref      `json:"refs,omitempty"`
	Checkouts   []Checkout `json:"checkouts,omitempty"`

	// A checkpoint has its entries in Lists, from which Load reads them.
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
	Lists      []string    `json:"lists,omitempty"`
}

// A Checkpoint is what a record of a whole work tree has besides.
type Checkpoint struct {
	Number int    `json:"number"` // from 1, within its run
	Moment Moment `json:"moment"`
	// The modes of tracked paths that have no entry.
	FileMode    fs.FileMode `json:"file_mode,omitempty"`
	ProgramMode fs.FileMode `json:"program_mode,omitempty"`
	FolderMode  fs.FileMode `json:"folder_mode,omitempty"`

	Files  int    `json:"files,omitempty"`  // how many the store holds for it
	Faults int    `json:"faults,omitempty"` // how many entries it should hold and does not
	Fault  string `json:"fault,omitempty"`  // the first of those, with the reason
}

// A Moment is when in a run a checkpoint was taken.
type Moment string

// The moments.
const (
	AtPrompt   Moment = "prompt"
	BeforeCall Moment = "call"
	Meanwhile  Moment = "timer"
	AtFinish   Moment = "finish"
)

// NewCall returns the record of a destructive call, under id or else a new one.
func NewCall(id, project, cause string) Record {
	if id == "" {
		id = newID()
	}
	return Record{Name: CallName(id), ID: id, Time: time.Now(), Project: project, Cause: cause}
}

// CallName returns the name of the record of the call with an id.
func CallName(id string) string { return Calls + "/" + id + ".json" }

func newID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Empty reports whether the record has nothing to give back.
func (r Record) Empty() bool { return len(r.Entries)+len(r.Refs)+len(r.Checkouts) == 0 }

// Summary says in a few words what the record holds.
func (r Record) Summary() string {
	if r.Pruned {
		return "pruned"
	} else if r.Failure != "" {
		return "not saved"
	}
	var files, folders, absent int
	var size int64
	for _, entry := range r.Entries {
		switch {
		case InGitFolder(entry.Path) && entry.IfGone: // git's notes on a merge or a worktree
		case entry.Kind == Absent:
			absent++
		case entry.Kind == Folder:
			folders++
		default:
			files, size = files+1, size+entry.Size
		}
	}
	var parts []string
	if files > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", plaintext.Count(files, "file"), Size(size)))
	} else if folders > 0 {
		parts = append(parts, plaintext.Count(folders, "empty folder"))
	}
	if absent > 0 {
		parts = append(parts, plaintext.Count(absent, "deletion"))
	}
	for _, ref := range r.Refs {
		parts = append(parts, ref.String())
	}
	if len(parts) == 0 && len(r.Checkouts) > 0 {
		return "git's index and HEAD"
	}
	return strings.Join(parts, ", ")
}

// Concerns reports whether the record is of the work tree or other folder at
// top: its project holds top or lies in it, or the call reached into top.
func (r Record) Concerns(top string) bool {
	return r.Project == "" || Within(r.Project, top) || Within(top, r.Project) ||
		slices.ContainsFunc(r.Entries, func(e Entry) bool { return Within(top, e.Path) }) ||
		slices.ContainsFunc(r.Refs, func(ref Ref) bool { return Within(top, ref.Repo) })
}

// Names returns, sorted, the names of what a folder of the store holds, such as "calls/3fa9c1d2.json".
func (s *Store) Names(folder string) (names []string) {
	files, _ := os.ReadDir(s.Path(folder)) // there may be none yet
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), ".") { // being written, or left by a file manager
			names = append(names, folder+"/"+file.Name())
		}
	}
	return names
}

// RecordNames is Names for records alone.
func (s *Store) RecordNames(folder string) []string {
	return slices.DeleteFunc(s.Names(folder), func(name string) bool { return path.Ext(name) != ".json" })
}

// Records returns the records in a folder of the store, oldest first, and the
// reason for each that is damaged. One from a newer Gate takes its place with
// that as its Failure, so that an older one cannot pass for the latest.
func (s *Store) Records(folder string) (records []Record, damaged []error) {
	for _, name := range s.RecordNames(folder) {
		record, err := s.Read(name)
		switch info, statErr := os.Lstat(s.Path(name)); {
		case err == nil:
			records = append(records, record)
		case statErr != nil: // pruned meanwhile
		case errors.Is(err, errNewer):
			id := strings.TrimSuffix(path.Base(name), ".json")
			records = append(records, Record{Name: name, ID: id, Time: info.ModTime(), Cause: "an unknown call", Failure: err.Error()})
		default:
			damaged = append(damaged, err)
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	return records, damaged
}
