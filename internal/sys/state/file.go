package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// ErrTooLarge is returned by ReadFile for a file past the limit.
var ErrTooLarge = errors.New("file is too large")

// ReadFile reads a plain file of at most limit bytes. It refuses a pipe or a
// device, where a read could wait for ever.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %w (over %d bytes)", path, ErrTooLarge, limit)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// WriteFile replaces a private file in one step, making its folder if need be.
// A reader sees the old content or the new, even if the writer is killed.
func WriteFile(path string, data []byte) error {
	return place(path, data, os.Rename, false)
}

// WriteDurably is like WriteFile, and returns only once the file would survive a power cut.
func WriteDurably(path string, data []byte) error {
	return place(path, data, os.Rename, true)
}

// CreateFile is like WriteDurably, but fails with fs.ErrExist if the file is
// there, so that only one of several racing writers wins.
func CreateFile(path string, data []byte) error {
	return place(path, data, os.Link, true)
}

func place(path string, data []byte, publish func(from, to string) error, durable bool) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err = publishPatiently(publish, file.Name(), path); err == nil && durable {
		SyncDir(dir)
	}
	return err
}

// publishPatiently tries again on Windows, which refuses to replace a file while another hook reads it.
func publishPatiently(publish func(from, to string) error, from, to string) error {
	const sharingViolation = syscall.Errno(32)
	for pause := time.Millisecond; ; pause *= 2 {
		err := publish(from, to)
		inUse := errors.Is(err, fs.ErrPermission) || errors.Is(err, sharingViolation)
		if runtime.GOOS != "windows" || !inUse || pause > 250*time.Millisecond {
			return err
		}
		time.Sleep(pause)
	}
}

// SyncDir makes the names in a folder, and the folder's own, survive a power cut where the system allows that.
func SyncDir(dir string) {
	for _, name := range []string{dir, filepath.Dir(dir)} {
		if folder, err := os.Open(name); err == nil {
			_ = folder.Sync() // Windows and some file systems cannot, and the file is in place all the same
			folder.Close()
		}
	}
}
