package snapshot

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

const (
	version       = 1
	maxRecordSize = 256 << 20
)

// A Record is what some paths and refs held at one moment.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Agent   string    `json:"agent,omitempty"`
	Session string    `json:"session,omitempty"`
	Cause   string    `json:"cause,omitempty"`   // the call, redacted
	Failure string    `json:"failure,omitempty"` // why nothing was saved, if so
	Aside   bool      `json:"aside,omitempty"`   // kept to be safe, and never offered as the latest
	Entries []Entry   `json:"entries,omitempty"`
	Refs    []Ref     `json:"refs,omitempty"`
}

func newRecord(project, cause string) Record {
	return Record{Version: version, ID: newID(), Time: time.Now(), Project: project, Cause: cause}
}

func newID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Summary says in a few words what the record holds.
func (r Record) Summary() string {
	if r.Failure != "" {
		return "not saved"
	}
	var files, absent int
	var size int64
	for _, entry := range r.Entries {
		if entry.Kind == Absent {
			absent++
		} else if entry.Kind != Folder {
			files, size = files+1, size+entry.Size
		}
	}
	var parts []string
	if files > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", plaintext.Count(files, "file"), Size(size)))
	} else if folders := len(r.Entries) - absent; folders > 0 {
		parts = append(parts, plaintext.Count(folders, "empty folder"))
	}
	if absent > 0 {
		parts = append(parts, plaintext.Count(absent, "deletion"))
	}
	for _, ref := range r.Refs {
		parts = append(parts, ref.String())
	}
	return strings.Join(parts, ", ")
}

// Concerns reports whether dir is in the record's project, or holds it.
func (r Record) Concerns(dir string) bool {
	return r.Project == "" || within(r.Project, dir) || within(dir, r.Project)
}

// Calls returns the records of destructive calls, newest first. A record that
// cannot be read takes its place with the reason as its Failure, so that it
// neither hides the others nor lets an older one pass for the latest.
func (s *Store) Calls() ([]Record, error) {
	paths, err := recordPaths(filepath.Join(s.dir, "calls"))
	var records []Record
	for _, path := range paths {
		record, err := readRecord(path)
		if err != nil {
			info, statErr := os.Lstat(path)
			if statErr != nil {
				continue // pruned meanwhile
			}
			record = Record{ID: strings.TrimSuffix(filepath.Base(path), ".json"), Time: info.ModTime(), Cause: "an unknown call", Failure: err.Error()}
		}
		records = append(records, record)
	}
	slices.SortFunc(records, func(a, b Record) int { return b.Time.Compare(a.Time) })
	return records, err
}

func (s *Store) callPath(id string) string { return filepath.Join(s.dir, "calls", id+".json") }

func recordPaths(dir string) (paths []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".json") {
			paths = append(paths, filepath.Join(dir, file.Name()))
		}
	}
	return paths, err
}

func (s *Store) writeRecord(path string, record Record) error {
	record.Entries = sorted(record.Entries)
	for i, entry := range record.Entries {
		record.Entries[i].Path, record.Entries[i].Target = escape(entry.Path), escape(entry.Target)
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	s.added += onDisk(int64(len(data)))
	return state.WriteFile(path, data)
}

func readRecord(path string) (Record, error) {
	data, err := state.ReadFile(path, maxRecordSize)
	if err != nil {
		return Record{}, err
	}
	record, err := parseRecord(data)
	if err != nil {
		return Record{}, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

func parseRecord(data []byte) (Record, error) {
	var record Record
	err := json.Unmarshal(data, &record)
	switch {
	case record.Version > version:
		return record, fmt.Errorf("a newer Gate wrote it (format %d); upgrade Gate", record.Version)
	case err != nil || record.Version != version:
		return record, errors.New("it is damaged; delete it")
	}
	for i := range record.Entries {
		entry := &record.Entries[i]
		entry.Path, entry.Target = unescape(entry.Path), unescape(entry.Target)
		if !filepath.IsAbs(entry.Path) || filepath.Clean(entry.Path) != entry.Path || entry.Kind == File && !isHash(entry.Object) ||
			!slices.Contains([]Kind{Absent, File, Link, Folder}, entry.Kind) {
			return record, fmt.Errorf("its entry for %q is damaged; delete it", entry.Path)
		}
	}
	for _, ref := range record.Refs {
		if !isHash(ref.Commit) || !isHash(ref.Pack) || !ref.isStash() && !strings.HasPrefix(ref.Name, "refs/") {
			return record, fmt.Errorf("its entry for %q is damaged; delete it", ref.Name)
		}
	}
	return record, nil
}

func isHash(text string) bool { return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == "" }

// escape protects names that are not UTF-8, which JSON would replace.
func escape(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

func unescape(text string) string {
	name, _ := strconv.Unquote(`"` + text + `"`) // "" if malformed, which no entry accepts
	return name
}
