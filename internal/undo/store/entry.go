package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentgate/internal/sys/stamp"
)

// A Kind is what a path holds.
type Kind string

// The kinds of entry.
const (
	Absent  Kind = "absent"
	File    Kind = "file"
	Link    Kind = "link"
	Folder  Kind = "folder"
	Special Kind = "special" // a socket, pipe or device, which is never saved
)

// An Omission is why a file's content, or all that is in a folder, is not saved.
type Omission string

// The omissions. The first three are by design, and the others make a checkpoint incomplete.
const (
	Rebuildable  Omission = "can be rebuilt"
	Nested       Omission = "a repository of its own"
	GateFiles    Omission = "Gate's own files"
	TooLarge     Omission = "too large for snapshot.max_mb"
	TooMany      Omission = "too many files"
	TooSlow      Omission = "not copied in time"
	BeingWritten Omission = "was being written"
	Unreadable   Omission = "could not be read or stored"
)

// Fault reports whether the omission is of work that should have been saved.
func (o Omission) Fault() bool { return o != "" && o != Rebuildable && o != Nested && o != GateFiles }

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// An Entry is the state of one path at one time.
type Entry struct {
	Path   string      `json:"path"` // absolute, with no link among its folders
	Kind   Kind        `json:"kind"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Size   int64       `json:"size,omitempty"`
	Object string      `json:"object,omitempty"` // File: the name of its content
	Blob   string      `json:"blob,omitempty"`   // File: git's id of its content, which the store then does not hold
	Target string      `json:"target,omitempty"` // Link
	// IfGone marks a path that the call may have spared, which is restored only if it is missing.
	IfGone  bool        `json:"if_gone,omitempty"`
	Omitted Omission    `json:"omitted,omitempty"`
	Stamp   stamp.Stamp `json:"stamp,omitzero"` // File and Link
	// Outside marks a file to restore whose content comes from a Restoration's Source. Object then only checks it.
	Outside bool `json:"-"`
}

// HasContent reports whether the entry is a file or a link.
func (e Entry) HasContent() bool { return e.Kind == File || e.Kind == Link }

// Stat describes what path holds now, without reading it or following a link.
func Stat(path string) (Entry, error) {
	info, err := stamp.Of(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return Entry{Path: path, Kind: Absent}, nil
	case err != nil:
		return Entry{Path: path, Kind: Absent}, err
	}
	return Describe(path, info)
}

// Describe is Stat for a path that has been looked at already.
func Describe(path string, info stamp.Info) (entry Entry, err error) {
	entry.Path = path
	switch {
	case info.Mode.IsRegular():
		entry.Kind, entry.Mode, entry.Size, entry.Stamp = File, info.Mode&modeBits, info.Size, info.Stamp
	case info.Mode.IsDir():
		entry.Kind, entry.Mode = Folder, info.Mode&modeBits
	case info.Mode&fs.ModeSymlink != 0:
		entry.Kind, entry.Stamp = Link, info.Stamp
		entry.Target, err = os.Readlink(path)
	default:
		entry.Kind = Special
	}
	return entry, err
}

// Matches reports whether now, as Stat gave it, is what saved recorded. A folder's mode does not count.
func (s *Store) Matches(saved, now Entry) bool {
	if saved.Kind != File || now.Kind != File {
		return saved.Kind == now.Kind && saved.Target == now.Target
	}
	if saved.Mode != now.Mode || saved.Size != now.Size {
		return false
	}
	namer, err := s.namerLike(saved.Object)
	return err == nil && CopyFile(namer, now.Path) == nil && namer.Name() == saved.Object
}

// CopyFile copies a plain file to w. One that keeps growing is cut where it was.
func CopyFile(w io.Writer, path string) error {
	file, size, err := openPlain(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, io.LimitReader(file, size))
	return err
}

func openPlain(path string) (file *os.File, size int64, err error) {
	if file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil { // it may have become a pipe
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a plain file", path)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// RealPath cleans a path and resolves the links among its folders, as far as they exist.
func RealPath(path string) string {
	path = filepath.Clean(path)
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = RealPath(dir)
	}
	return filepath.Join(resolved, filepath.Base(path))
}

// Exists reports whether there is anything at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Sorted orders entries so that each folder comes before what it holds.
func Sorted(entries []Entry) []Entry {
	return slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}
