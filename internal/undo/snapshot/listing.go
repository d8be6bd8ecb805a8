package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
)

const maxEntries = 100_000

// A listing gathers entries before any is read, so that work past the limit
// is refused without copying any of it.
type listing struct {
	ctx     context.Context
	project string
	limit   int64 // bytes; negative means none
	lean    bool  // leave out nested folders that a package manager makes again
	partial bool  // leave out a file that is over the limit, where that would be an error
	size    int64
	entries []Entry
	seen    map[string]Kind
}

func newListing(ctx context.Context, limit int64) *listing {
	return &listing{ctx: ctx, limit: limit, lean: limit >= 0, seen: map[string]Kind{}}
}

// add lists one path, without what is below it.
func (l *listing) add(path string) (Kind, error) {
	if kind, ok := l.seen[path]; ok {
		return kind, nil
	}
	entry, err := Stat(path)
	overLimit := l.limit >= 0 && l.size+entry.Size > l.limit
	if err != nil || entry.Kind == Special || overLimit && l.partial {
		return entry.Kind, err
	}
	l.seen[path], l.entries, l.size = entry.Kind, append(l.entries, entry), l.size+entry.Size
	switch {
	case overLimit:
		return entry.Kind, fmt.Errorf("the work is over the %s that one snapshot may hold (half of snapshot.max_mb)", Size(l.limit))
	case l.limit >= 0 && len(l.entries) > maxEntries:
		return entry.Kind, fmt.Errorf("the work is over the %d files that one snapshot may hold", maxEntries)
	}
	return entry.Kind, l.ctx.Err()
}

// addTree lists a path and everything below it.
func (l *listing) addTree(path string) error {
	if kind, err := l.add(path); err != nil || kind != Folder {
		return err
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, child := range children {
		if l.lean && child.IsDir() && IsInstalled(child.Name()) {
			continue
		}
		if err := l.addTree(filepath.Join(path, child.Name())); err != nil {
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

// addCommitted lists a path and the files below it that are in HEAD. It reads
// only that part of the commit, so its cost does not grow with the repository.
func (l *listing) addCommitted(path string) error {
	if kind, err := l.add(path); err != nil || kind != Folder {
		return err
	}
	root, ok := git.Root(path)
	if !ok {
		return nil
	}
	// With no commit yet there is no HEAD, and nothing to list.
	names, _ := git.Open(l.ctx, root).Output("ls-tree", "-r", "-t", "-z", "--name-only", "HEAD", "--", path)
	for name := range strings.SplitSeq(names, "\x00") {
		if file := filepath.Join(root, name); len(file) > len(path) && l.seen[filepath.Dir(file)] == Folder {
			if _, err := l.add(file); err != nil {
				return err
			}
		}
	}
	return l.ctx.Err()
}

// addFolders lists the folders between the project and each entry in it, for their modes.
func (l *listing) addFolders() error {
	for _, entry := range l.entries {
		for dir := filepath.Dir(entry.Path); within(l.project, dir) && dir != l.project && l.seen[dir] == ""; dir = filepath.Dir(dir) {
			if _, err := l.add(dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// sorted orders entries so that each folder comes before what it holds.
func sorted(entries []Entry) []Entry {
	return slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}
