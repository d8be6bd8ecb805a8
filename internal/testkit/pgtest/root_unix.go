//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// dropRoot gives cmd and its folder to "nobody", since PostgreSQL does not run as root.
func dropRoot(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	const nobody = 65534
	if err := os.Chown(cmd.Dir, nobody, nobody); err != nil {
		t.Fatal(err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}
