package state

import (
	"io/fs"
	"os"
	"path/filepath"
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
