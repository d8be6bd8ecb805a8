package state

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// Lock takes an exclusive lock on an open file, which lasts until the file is
// closed or the process dies. Without wait it returns false if another has it.
func Lock(file *os.File, wait bool) (bool, error) {
	var how uint32 = windows.LOCKFILE_EXCLUSIVE_LOCK
	if !wait {
		how |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return lock(file, how)
}

// LockShared takes a lock that many may hold at once, and that keeps Lock out.
// It returns false if another has the exclusive one.
func LockShared(file *os.File) (bool, error) { return lock(file, windows.LOCKFILE_FAIL_IMMEDIATELY) }

func lock(file *os.File, how uint32) (bool, error) {
	// Windows locks keep readers out, so lock a byte far past the content.
	err := windows.LockFileEx(windows.Handle(file.Fd()), how, 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}
