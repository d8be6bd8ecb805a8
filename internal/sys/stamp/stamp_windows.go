package stamp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Of describes a path.
func Of(path string) (Info, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Info{}, err
	}
	return Info{Mode: info.Mode(), Size: info.Size(), Stamp: Stamp{Modified: info.ModTime().UnixNano()}}, nil
}

// List describes what a folder holds. It asks about each name, since a folder's own notes lag behind an open file.
func List(dir string) (infos []Info, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch info, err := Of(filepath.Join(dir, entry.Name())); {
		case err == nil:
			info.Name = entry.Name()
			infos = append(infos, info)
		case !errors.Is(err, fs.ErrNotExist): // one that has just gone is no error
			return nil, err
		}
	}
	return infos, err
}
