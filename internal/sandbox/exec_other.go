//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
	"runtime"
	"time"
)

// Supported says why this system cannot confine a command, if it cannot.
func Supported() error {
	return errors.New("cannot confine a command on " + runtime.GOOS + "; use Linux (WSL 2 will do) or macOS")
}

// Exec refuses: this system has no sandbox that Gate can use.
func (Policy) Exec([]string) error { return Supported() }

// Supervise refuses, as Exec does.
func Supervise(*exec.Cmd, time.Duration) (code int, timedOut bool, err error) {
	return 0, false, Supported()
}
