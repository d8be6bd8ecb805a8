// Package store keeps saved work, encrypted and within its cap, and puts it back all or none.
//
// It is one private folder. A record says what some paths held at one moment,
// and names their contents, each of which is kept once as an object.
package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

// The store's folders.
const (
	Calls       = "calls"       // a record for each destructive call
	Checkpoints = "checkpoints" // a folder of records for each run
	Notes       = "runs"        // a folder for each run that an earlier Gate noted, file by file

	objects = "objects" // contents, which a hook writes and never reads
	lists   = "lists"   // parts of checkpoints' entries, which they share
)

// The store's files.
const (
	tallyFile   = "lock"    // the store's size, and when it was last pruned
	writersFile = "writers" // writers share a lock on it, which keeps pruning out
)

func folders() []string { return []string{objects, lists, Calls, Checkpoints, Notes} }

// A Store is the user's saved work.
type Store struct {
	dir      string
	maxBytes int64
	maxAge   time.Duration
	keys     func() (*keys, error)
}

// Open returns the user's store. It touches no file.
func Open(cfg config.Snapshot) *Store {
	return &Store{
		dir:      state.Path("snapshots"),
		maxBytes: int64(cmp.Or(min(max(cfg.MaxMB, 0), 1<<30), 1024)) << 20,
		maxAge:   time.Duration(cmp.Or(min(max(cfg.MaxDays, 0), 36500), 14)) * 24 * time.Hour,
		keys:     sync.OnceValues(loadKeys),
	}
}

// Room returns how many bytes one record may hold.
func (s *Store) Room() int64 { return s.maxBytes / 2 }

// Path returns where a name of the store lies.
func (s *Store) Path(name ...string) string { return filepath.Join(s.dir, filepath.Join(name...)) }

// ContentDir returns the folder of saved content. A hook writes to it, but never reads it.
func ContentDir() string { return state.Path("snapshots", objects) }

// Prepare lays the store out for a confined hook, which can open only what
// already exists, and returns the paths that the hook writes to.
func Prepare() (paths []string) {
	s := Open(config.Snapshot{})
	w, err := s.open()
	if err != nil {
		return nil // the hook will say that it cannot save
	}
	w.close()
	for _, name := range append(folders(), tallyFile, writersFile) {
		paths = append(paths, s.Path(name))
	}
	return paths
}

// OpenFile opens a file of the store. A confined program may plant links there,
// so whatever writes or deletes goes through an os.Root, which none can leave.
func (s *Store) OpenFile(name string, flag int) (*os.File, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(name, flag, 0o600)
}

// Remove deletes a file of the store.
func (s *Store) Remove(name string) error {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(root.Remove(name), root.Close())
}

// Key turns any text into a file name.
func Key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	return pathname.Within(filepath.ToSlash(dir), filepath.ToSlash(path))
}

// OnDisk rounds a file's size up to whole blocks, so that many small files count for what they take.
func OnDisk(size int64) int64 { return blocks(sealedSize(size)) }

func blocks(size int64) int64 { return (size + 4095) &^ 4095 }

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
