//go:build unix

package connect

import "syscall"

// detached puts a child in its own session, beyond the host's clean-up of the hook.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
