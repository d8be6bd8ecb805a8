//go:build unix

package state

import (
	"errors"
	"os"
	"syscall"
)

// Lock takes an exclusive lock on an open file, which lasts until the file is
// closed or the process dies. Without wait it returns false if another has it.
func Lock(file *os.File, wait bool) (bool, error) {
	how := syscall.LOCK_EX
	if !wait {
		how |= syscall.LOCK_NB
	}
	return lock(file, how)
}

// LockShared takes a lock that many may hold at once, and that keeps Lock out.
// It returns false if another has the exclusive one.
func LockShared(file *os.File) (bool, error) { return lock(file, syscall.LOCK_SH|syscall.LOCK_NB) }

func lock(file *os.File, how int) (bool, error) {
	for {
		err := syscall.Flock(int(file.Fd()), how)
		switch {
		case errors.Is(err, syscall.EWOULDBLOCK):
			return false, nil
		case !errors.Is(err, syscall.EINTR):
			return err == nil, err
		}
	}
}
