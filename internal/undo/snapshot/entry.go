package snapshot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// An Entry is the state of one path at one time.
type Entry struct {
	Path   string      `json:"path"` // absolute, with no link among its folders
	Kind   Kind        `json:"kind"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Size   int64       `json:"size,omitempty"`
	Object string      `json:"object,omitempty"` // File: the SHA-256 of its content
	Target string      `json:"target,omitempty"` // Link
	// IfGone marks a path that the call may have spared, which is restored only if it is missing.
	IfGone bool `json:"if_gone,omitempty"`
}

// Stat describes what path holds now, without reading it or following a link.
func Stat(path string) (Entry, error) {
	entry := Entry{Path: path, Kind: Absent}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return entry, nil
	case err != nil:
	case info.Mode().IsRegular():
		entry.Kind, entry.Mode, entry.Size = File, info.Mode()&modeBits, info.Size()
	case info.IsDir():
		entry.Kind, entry.Mode = Folder, info.Mode()&modeBits
	case info.Mode()&fs.ModeSymlink != 0:
		entry.Kind = Link
		entry.Target, err = os.Readlink(path)
	default:
		entry.Kind = Special
	}
	return entry, err
}

// Matches reports whether now, as Stat gave it, is what e recorded.
func (e Entry) Matches(now Entry) bool {
	if e.Kind != now.Kind || e.Kind == File && (e.Mode != now.Mode || e.Size != now.Size) {
		return false
	}
	if e.Kind != File {
		return e.Target == now.Target
	}
	object, _, err := copyFile(context.Background(), io.Discard, now.Path)
	return err == nil && object == e.Object
}

// copyFile copies a plain file to w and returns the hash and size of what it read.
func copyFile(ctx context.Context, w io.Writer, path string) (object string, size int64, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	if !info.Mode().IsRegular() {
		return "", 0, fmt.Errorf("%s is not a plain file", path)
	}
	hash := sha256.New()
	w = io.MultiWriter(hash, w)
	for size < info.Size() && err == nil { // a log that keeps growing is cut where it was
		if err := ctx.Err(); err != nil {
			return "", 0, err
		}
		var n int64
		n, err = io.CopyN(w, file, min(info.Size()-size, 4<<20))
		size += n
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return hex.EncodeToString(hash.Sum(nil)), size, err
}

// realPath resolves the links among a path's folders, as far as they exist.
func realPath(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = realPath(dir)
	}
	return filepath.Join(resolved, filepath.Base(path))
}
