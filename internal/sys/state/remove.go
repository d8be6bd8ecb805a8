package state

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// RemoveAll is os.RemoveAll that read-only folders do not stop.
func RemoveAll(path string) error {
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // if this fails, so does the removal
		}
		return nil
	})
	return os.RemoveAll(path)
}

// Prune removes the files in dir that are older than age, but for those named. Another process may be doing the same.
func Prune(dir string, age time.Duration, spared ...string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age && !slices.Contains(spared, entry.Name()) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
