package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// MaxEntries is how many paths one record may hold.
const MaxEntries = 100_000

// A Listing gathers entries before any is read, so that work past the limit
// is refused without copying any of it.
type Listing struct {
	Entries []Entry
	Room    int64 // the bytes that are left
	// Lenient leaves out a file for which there is no room, where that would be an error.
	Lenient bool
	Dropped bool // whether it did

	limit int64 // 0 means none
	seen  map[string]Kind
}

// NewListing returns a listing that holds what one record may, and leaves out installed packages.
func (s *Store) NewListing() *Listing {
	return &Listing{Room: s.Room(), limit: s.Room(), seen: map[string]Kind{}}
}

// Unbounded returns a listing that leaves nothing out.
func Unbounded() *Listing { return &Listing{seen: map[string]Kind{}} }

// Has returns the kind of a path that is listed, or "".
func (l *Listing) Has(path string) Kind { return l.seen[path] }

// Add lists one path, without what is below it. A database brings its journal along.
func (l *Listing) Add(ctx context.Context, path string) (Kind, error) {
	if kind, ok := l.seen[path]; ok {
		return kind, nil
	}
	entry, err := Stat(path)
	if err != nil || entry.Kind == Special {
		return entry.Kind, err
	}
	if entry.Kind == File && l.limit > 0 {
		switch size := OnDisk(entry.Size); {
		case size <= l.Room:
			l.Room -= size
		case l.Lenient:
			l.Dropped = true
			return File, nil
		default:
			return File, fmt.Errorf("the work is over the %s that one snapshot may hold (half of snapshot.max_mb)", Size(l.limit))
		}
	}
	if l.seen[path], l.Entries = entry.Kind, append(l.Entries, entry); l.limit > 0 && len(l.Entries) > MaxEntries {
		return entry.Kind, fmt.Errorf("the work is over the %d files that one snapshot may hold", MaxEntries)
	}
	if entry.Size > 0 && entry.Size%512 == 0 {
		for _, suffix := range slices.DeleteFunc(journalSuffixes(), func(suffix string) bool { return !Exists(path + suffix) }) {
			if _, err := l.Add(ctx, path+suffix); err != nil {
				return entry.Kind, err
			}
		}
	}
	return entry.Kind, ctx.Err()
}

// AddTree lists a path and everything below it.
func (l *Listing) AddTree(ctx context.Context, path string) error {
	if kind, err := l.Add(ctx, path); err != nil || kind != Folder {
		return err
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, child := range children {
		if l.limit > 0 && child.IsDir() && IsInstalled(child.Name()) {
			continue
		}
		if err := l.AddTree(ctx, filepath.Join(path, child.Name())); err != nil {
			return err
		}
	}
	return nil
}

// IsInstalled reports whether a folder of this name holds only what a tool
// installed. Names such as "build" are not enough to tell.
func IsInstalled(name string) bool {
	return name == "node_modules" || name == "__pycache__" || name == ".venv"
}
