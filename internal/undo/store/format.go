package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/sys/state"
)

const (
	version       = 2
	maxRecordSize = 256 << 20
)

var (
	errNewer     = errors.New("a newer Gate wrote it; upgrade Gate")
	errMalformed = errors.New("it is damaged; delete it")
)

// An envelope is a record's file. In format 1 the file is the record itself.
type envelope struct {
	Version int    `json:"version"`
	Sealed  []byte `json:"sealed"`
}

// PutRecord writes a record under its Name.
func (w *Writer) PutRecord(record Record) (err error) {
	if record.Checkpoint != nil {
		if record.Lists, err = w.putLists(Sorted(record.Entries)); err != nil {
			return err
		}
		record.Entries = nil
	}
	data, err := w.encode(record)
	if err == nil {
		err = w.spend(OnDisk(int64(len(data))))
	}
	if err != nil {
		return err
	}
	return state.WriteFile(w.Path(record.Name), data)
}

// PutFailure writes a record that holds nothing but the reason for that. It waits for no other process.
func (s *Store) PutFailure(record Record, reason string) error {
	record.Failure, record.Entries, record.Refs, record.Checkouts, record.Lists = reason, nil, nil, nil, nil
	for _, dir := range []string{s.dir, s.Path(strings.Split(record.Name, "/")[0])} {
		if err := state.MakeDir(dir); err != nil {
			return err
		}
	}
	data, err := s.encode(record)
	if err != nil {
		return err
	}
	return state.WriteFile(s.Path(record.Name), data)
}

func (s *Store) encode(record Record) ([]byte, error) {
	keys, err := s.keys()
	if err != nil {
		return nil, err
	}
	record.Version, record.Entries = version, escaped(Sorted(record.Entries))
	plain, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{version, keys.cipher.Seal(nil, nil, plain, nil)})
}

// EndsPart reports whether a sorted list is cut after this path, which about
// one in n is. Where it is cut thus depends on nothing else in the list, and a
// change leaves all other parts as they were.
func EndsPart(path string, n uint32) bool {
	sum := uint32(2166136261) // FNV-1a, without the copy of each path that the library's hashes need
	for i := range len(path) {
		sum = (sum ^ uint32(path[i])) * 16777619
	}
	return (sum^sum>>16)%n == 0
}

func (w *Writer) putLists(entries []Entry) (names []string, err error) {
	for len(entries) > 0 {
		count := 1 + slices.IndexFunc(entries, func(e Entry) bool { return EndsPart(e.Path, 128) })
		if count == 0 {
			count = len(entries)
		}
		data, err := json.Marshal(escaped(entries[:count]))
		if err != nil {
			return nil, err
		}
		name, _, err := w.put(lists, bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		names, entries = append(names, name), entries[count:]
	}
	return names, nil
}

// Load returns a checkpoint's entries, sorted.
func (s *Store) Load(record Record) (entries []Entry, err error) {
	for _, name := range record.Lists {
		part, err := s.readList(name)
		if err != nil {
			return nil, fmt.Errorf("a part of %s: %w", s.Path(record.Name), err)
		}
		entries = append(entries, part...)
	}
	return entries, nil
}

func (s *Store) readList(name string) (entries []Entry, err error) {
	var data bytes.Buffer
	if err := s.get(&data, lists, name); err != nil {
		return nil, err
	}
	if json.Unmarshal(data.Bytes(), &entries) != nil || !unescapeAll(entries) {
		return nil, errDamaged
	}
	return entries, nil
}

// Read returns the record with a name.
func (s *Store) Read(name string) (Record, error) {
	data, err := state.ReadFile(s.Path(name), maxRecordSize)
	if err != nil {
		return Record{}, err
	}
	record, err := s.decode(data)
	if err != nil {
		return Record{}, fmt.Errorf("%s: %w", s.Path(name), err)
	}
	record.Name = name
	return record, nil
}

func (s *Store) decode(data []byte) (Record, error) {
	var outer envelope
	switch err := json.Unmarshal(data, &outer); {
	case outer.Version > version:
		return Record{}, errNewer
	case err != nil || outer.Version < 1:
		return Record{}, errMalformed
	case outer.Version == 1:
		return parseRecord(data)
	}
	keys, err := s.keys()
	if err != nil {
		return Record{}, err
	}
	if data, err = keys.cipher.Open(nil, nil, outer.Sealed, nil); err != nil {
		return Record{}, fmt.Errorf("the key in %s does not open it; put the earlier key back, or else %w", keyPath(), errMalformed)
	}
	return parseRecord(data)
}

// parseRecord checks all that becomes a path or an argument of git's, since a confined program can write records.
func parseRecord(data []byte) (record Record, err error) {
	sound := json.Unmarshal(data, &record) == nil && unescapeAll(record.Entries) &&
		all(record.Refs, Ref.sound) && all(record.Checkouts, Checkout.sound) && all(record.Lists, isObject)
	if !sound {
		return Record{}, errMalformed
	}
	return record, nil
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func (e Entry) sound() bool {
	if !filepath.IsAbs(e.Path) || filepath.Clean(e.Path) != e.Path {
		return false
	}
	switch {
	case e.Kind != File:
		return e.Kind == Absent || e.Kind == Link || e.Kind == Folder
	case e.Object != "":
		return isObject(e.Object) && e.Blob == ""
	case e.Blob != "":
		return isHash(e.Blob)
	}
	return e.Omitted != ""
}

func escaped(entries []Entry) []Entry {
	entries = slices.Clone(entries)
	for i, entry := range entries {
		entries[i].Path, entries[i].Target = escape(entry.Path), escape(entry.Target)
	}
	return entries
}

// unescapeAll is the inverse of escaped, in place. It reports whether all entries are sound.
func unescapeAll(entries []Entry) bool {
	for i, entry := range entries {
		entries[i].Path, entries[i].Target = unescape(entry.Path), unescape(entry.Target)
	}
	return all(entries, Entry.sound)
}

// escape protects names that are not UTF-8, which JSON would replace.
func escape(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

func unescape(text string) string {
	name, _ := strconv.Unquote(`"` + text + `"`) // "" if malformed, which no entry accepts
	return name
}

// A Name is a path that JSON keeps whole, even if it is not UTF-8.
type Name string

// MarshalText escapes the name.
func (n Name) MarshalText() ([]byte, error) { return []byte(escape(string(n))), nil }

// UnmarshalText is the inverse of MarshalText.
func (n *Name) UnmarshalText(text []byte) error {
	*n = Name(unescape(string(text)))
	return nil
}
