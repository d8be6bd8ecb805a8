//go:build unix

package ledger

import (
	"io/fs"
	"os"
	"syscall"
)

// openNoFollow refuses a link, and does not wait for the other end of a pipe.
func openNoFollow(path string, flag int) (*os.File, error) {
	// os.OpenFile would also start the runtime's poller, for a file that cannot use it.
	if flag&os.O_RDWR == 0 {
		flag |= syscall.O_NONBLOCK
	}
	fd, err := syscall.Open(path, flag|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}
