package connect

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives a child no console and its own group, beyond the host's clean-up of the hook.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
