package state

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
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
	return place(path, data, os.Rename)
}

// CreateFile is like WriteFile, but fails with fs.ErrExist if the file is
// there, so that only one of several racing writers wins.
func CreateFile(path string, data []byte) error {
	return place(path, data, os.Link)
}

func place(path string, data []byte, publish func(from, to string) error) error {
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
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return publish(file.Name(), path)
}
