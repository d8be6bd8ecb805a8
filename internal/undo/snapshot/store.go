// Package snapshot saves work just before a call destroys it, and puts it back.
//
// The store is one private folder: objects/ holds each distinct content once,
// calls/ a record of each destructive call, and runs/ what each agent run's
// files held before it first touched them.
package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

// A Store is the user's saved work.
type Store struct {
	dir      string
	off      bool
	maxBytes int64
	maxAge   time.Duration

	// Under the lock. A confined program may plant links in the store, so
	// whatever overwrites or deletes goes through root, which none can leave.
	root  *os.Root
	added int64 // bytes written
}

// Open returns the user's store. It touches no file.
func Open(cfg config.Snapshot) *Store {
	return &Store{
		dir:      state.Path("snapshots"),
		off:      cfg.Off,
		maxBytes: int64(cmp.Or(min(max(cfg.MaxMB, 0), 1<<30), 1024)) << 20,
		maxAge:   time.Duration(cmp.Or(min(max(cfg.MaxDays, 0), 36500), 14)) * 24 * time.Hour,
	}
}

// ContentDir returns the folder of saved content. A hook writes to it, but never reads it.
func ContentDir() string { return state.Path("snapshots", "objects") }

// Prepare lays the store out for a confined hook, which can open only what
// already exists, and returns the paths that the hook writes to.
func Prepare() (paths []string) {
	s := Open(config.Snapshot{})
	root, lock, err := s.open()
	if err != nil {
		return nil // the hook will say that it cannot save
	}
	_, _ = root.Close(), lock.Close()
	for _, name := range []string{"objects", "calls", "runs", "lock"} {
		paths = append(paths, filepath.Join(s.dir, name))
	}
	return paths
}

// open makes the store's folders and its lock file. It refuses a link in place of a folder.
func (s *Store) open() (root *os.Root, lock *os.File, err error) {
	for _, name := range []string{"", "objects", "calls", "runs"} {
		if err := state.MakeDir(filepath.Join(s.dir, name)); err != nil {
			return nil, nil, err
		}
	}
	if root, err = os.OpenRoot(s.dir); err != nil {
		return nil, nil, err
	}
	if lock, err = root.OpenFile("lock", os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", s.dir, err), root.Close())
	}
	return root, lock, nil
}

// remove deletes a path of the store, with all that is below it.
func (s *Store) remove(path string) error {
	name, err := filepath.Rel(s.dir, path)
	if err != nil {
		return err
	}
	return s.root.RemoveAll(name)
}

// locked runs change while no other process alters the store, and then keeps the store in bounds.
func (s *Store) locked(ctx context.Context, change func() error) error {
	root, lock, err := s.open()
	if err != nil {
		return err
	}
	defer root.Close()
	defer lock.Close()
	for {
		held, err := state.Lock(lock, false)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if held {
			s.root = root
			defer s.account(lock)
			return change()
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func (s *Store) objectPath(object string) string { return filepath.Join(s.dir, "objects", object) }

// putFiles stores the content of each file entry that lacks its Object.
func (s *Store) putFiles(ctx context.Context, entries []Entry) error {
	for i, entry := range entries {
		if entry.Kind != File || entry.Object != "" {
			continue
		}
		object, size, err := copyFile(ctx, io.Discard, entry.Path)
		if err != nil {
			return err
		}
		if info, err := os.Lstat(s.objectPath(object)); err != nil || info.Size() != size {
			object, err = s.put(func(w io.Writer) (object string, err error) {
				object, size, err = copyFile(ctx, w, entry.Path) // hashed again, in case it has changed
				return object, err
			})
			if err != nil {
				return err
			}
		}
		entries[i].Object, entries[i].Size = object, size
	}
	return nil
}

// put stores what write writes, under the hash that it returns.
func (s *Store) put(write func(io.Writer) (string, error)) (string, error) {
	const spare = "objects/new" // the lock makes the name ours
	_ = s.root.Remove(spare)    // a kill may have left one
	file, err := s.root.OpenFile(spare, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	object, err := write(file)
	size, _ := file.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = s.root.Remove(spare)
		return "", err
	}
	s.added += onDisk(size)
	return object, s.root.Rename(spare, "objects/"+object)
}

// Copy writes an entry's saved content to w, and fails if it is not what was saved.
func (s *Store) Copy(w io.Writer, entry Entry) error {
	object, _, err := copyFile(context.Background(), w, s.objectPath(entry.Object))
	if errors.Is(err, fs.ErrNotExist) || err == nil && object != entry.Object {
		return fmt.Errorf("the saved copy of %s is missing or damaged in %s", entry.Path, s.dir)
	}
	return err
}

// key turns any text into a file name.
func key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func within(dir, path string) bool {
	return pathname.Within(filepath.ToSlash(dir), filepath.ToSlash(path))
}

// Size spells a number of bytes for people.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f kB", float64(bytes)/(1<<10))
	}
	return plaintext.Count(int(bytes), "byte")
}
