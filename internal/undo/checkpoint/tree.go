package checkpoint

import (
	"context"
	"crypto/sha1" // git's own hash
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"agentgate/internal/sys/git"
	"agentgate/internal/undo/store"
)

// A Tree says what each path of a folder held at a checkpoint, or holds now.
type Tree struct {
	store.Record
	Index *git.Index

	saved map[string]store.Entry // all that differs from Index
}

func newTree(record store.Record, entries []store.Entry, index *git.Index) *Tree {
	t := &Tree{Record: record, Index: index, saved: make(map[string]store.Entry, len(entries))}
	t.Entries = entries
	for _, entry := range entries {
		t.saved[entry.Path] = entry
	}
	return t
}

// Open reads a checkpoint. If near, which may be nil, has the same index, that is not read again.
func Open(s *store.Store, record store.Record, near *Tree) (*Tree, error) {
	entries, err := s.Load(record)
	if err != nil {
		return nil, err
	}
	t := newTree(record, entries, nil)
	checkout, _ := t.Checkout()
	if near != nil {
		if other, _ := near.Checkout(); other.Whole && slices.Equal(other.Index, checkout.Index) {
			t.Index = near.Index
			return t, nil
		}
	}
	t.Index, err = s.ReadIndex(checkout)
	return t, err
}

// Present looks at a run's folder as it is now, and stores nothing. A file's
// entry has an Object or a Blob only if that is known without reading it.
func Present(ctx context.Context, s *store.Store, run Run) (*Tree, error) {
	record := store.Record{Time: time.Now(), Project: run.Root, Checkpoint: &store.Checkpoint{}}
	if !store.Exists(run.Root) {
		return newTree(record, nil, &git.Index{}), nil
	}
	scan := newScan(ctx, &record, earlierTree(s, run.Root, run.Latest()))
	index, err := scan.readIndex()
	if err != nil { // the run may have wrecked it
		index = &git.Index{}
	}
	if err := scan.run(index); err != nil {
		return nil, err
	}
	if scan.repo != nil {
		var known []store.Head
		for _, checkpoint := range run.Checkpoints {
			for _, checkout := range checkpoint.Checkouts {
				known = append(known, checkout.Heads...)
			}
		}
		if heads, _, err := store.ReadHeads(scan.repo, known); err == nil { // or else the repository itself is wrecked
			record.Checkouts = []store.Checkout{{Root: run.Root, Heads: heads}}
		}
	}
	return newTree(record, record.Entries, index), nil
}

// Checkout returns git's state, and whether the folder was a work tree.
func (t *Tree) Checkout() (store.Checkout, bool) {
	if len(t.Checkouts) == 0 {
		return store.Checkout{}, false
	}
	return t.Checkouts[0], true
}

// objectOf returns the object that holds a file, if the tree has it and it cannot have changed since.
func (t *Tree) objectOf(file store.Entry) string {
	if saved := t.saved[file.Path]; saved.Stamp == file.Stamp && saved.Size == file.Size && file.Stamp.Settled().Before(t.Time) {
		return saved.Object
	}
	return ""
}

// At returns what a path held. Inside a folder that was left out, the entry has no Kind, and the folder's Omitted.
func (t *Tree) At(path string) store.Entry {
	if entry, ok := t.saved[path]; ok {
		return entry
	}
	absent := store.Entry{Path: path, Kind: store.Absent}
	name, err := filepath.Rel(t.Project, path)
	if err != nil || !filepath.IsLocal(name) {
		return absent
	}
	for dir := filepath.Dir(path); len(dir) > len(t.Project); dir = filepath.Dir(dir) {
		switch above, ok := t.saved[dir]; {
		case !ok:
		case above.Kind != store.Folder:
			return absent
		case above.Omitted != "":
			return store.Entry{Path: path, Omitted: above.Omitted}
		}
	}
	name = filepath.ToSlash(name)
	if staged := t.Index.At(name); len(staged) > 0 && isFileMode(staged[0].Mode()) {
		if classOf(staged[0]) == programs {
			return blobEntry(path, staged[0], t.Checkpoint.ProgramMode)
		}
		return blobEntry(path, staged[0], t.Checkpoint.FileMode)
	}
	if len(git.Below(t.Index.Entries, name)) > 0 {
		return store.Entry{Path: path, Kind: store.Folder, Mode: t.Checkpoint.FolderMode}
	}
	return absent
}

func blobEntry(path string, staged git.IndexEntry, mode fs.FileMode) store.Entry {
	return store.Entry{Path: path, Kind: store.File, Mode: mode, Size: staged.Size(), Blob: staged.ID()}
}

// MayDiffer returns, sorted, all paths at which two trees of one folder may differ.
func MayDiffer(a, b *Tree) []string {
	paths := map[string]bool{}
	addTracked := func(name string) {
		if !filepath.IsLocal(name) {
			return
		}
		for path := filepath.Join(a.Project, name); len(path) > len(a.Project) && !paths[path]; path = filepath.Dir(path) {
			paths[path] = true
		}
	}
	for _, name := range store.IndexDiff(a.Index, b.Index) {
		addTracked(name)
	}
	x, y := a.Checkpoint, b.Checkpoint
	otherModes := x.FileMode != y.FileMode || x.ProgramMode != y.ProgramMode || x.FolderMode != y.FolderMode
	for _, t := range []*Tree{a, b} {
		below := t.hiddenTracked(a, b)
		if otherModes {
			below = t.Index.Entries
		}
		for _, entry := range below {
			addTracked(entry.Path)
		}
	}
	for _, entry := range slices.Concat(a.Entries, b.Entries) {
		paths[entry.Path] = true
	}
	return slices.Sorted(maps.Keys(paths))
}

// hiddenTracked returns the tracked files below the tree's entries, such as a deleted folder, where a and b differ.
func (t *Tree) hiddenTracked(a, b *Tree) (below []git.IndexEntry) {
	for _, entry := range t.Entries {
		hides := entry.Kind != store.Folder || entry.Omitted != ""
		if name, err := filepath.Rel(t.Project, entry.Path); err == nil && hides && a.saved[entry.Path] != b.saved[entry.Path] {
			below = append(below, git.Below(t.Index.Entries, filepath.ToSlash(name))...)
		}
	}
	return below
}

// HoldsBlob reports whether a file of that size has exactly the content of the blob with an id.
func HoldsBlob(path string, size int64, id string) bool {
	hash := sha1.New()
	if len(id) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	return store.CopyFile(hash, path) == nil && hex.EncodeToString(hash.Sum(nil)) == id
}
