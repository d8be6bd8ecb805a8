package detach

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Apart keeps the signals of this process's console from cmd. Windows cannot hand a lock on to it.
func Apart(cmd *exec.Cmd, _ ...*os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
