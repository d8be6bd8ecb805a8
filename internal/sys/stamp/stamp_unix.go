//go:build unix

package stamp

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Of describes a path.
func Of(path string) (Info, error) { return at(unix.AT_FDCWD, path) }

// List describes what a folder holds, sorted by name. It asks by names within
// the open folder, which spares the system from walking the whole path for each.
func List(dir string) ([]Info, error) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	infos := make([]Info, 0, len(names))
	for _, name := range names {
		switch info, err := at(fd, name); {
		case err == nil:
			info.Name = name
			infos = append(infos, info)
		case !errors.Is(err, fs.ErrNotExist): // one that has just gone is no error
			return nil, err
		}
	}
	return infos, nil
}

func at(dir int, path string) (Info, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(dir, path, &stat, unix.AT_SYMLINK_NOFOLLOW)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(dir, path, &stat, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Info{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	mode := fs.FileMode(stat.Mode) & fs.ModePerm
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	if stat.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if stat.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if stat.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	return Info{Mode: mode, Size: stat.Size, Stamp: Stamp{stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}}, nil
}
