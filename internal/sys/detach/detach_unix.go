//go:build unix

package detach

import (
	"os"
	"os/exec"
	"syscall"
)

// Apart keeps the signals of this process's terminal and group from cmd.
// Where the system allows it, the locks on held last until cmd has ended too.
func Apart(cmd *exec.Cmd, held ...*os.File) {
	cmd.SysProcAttr, cmd.ExtraFiles = &syscall.SysProcAttr{Setsid: true}, held
}
