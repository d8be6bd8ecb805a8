//go:build unix

package mcpproxy

import (
	"os/exec"
	"syscall"
)

// A group is the server and every process that it starts.
type group struct{ id int }

func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	return group{cmd.Process.Pid}, nil
}

// Both fail only if the group has already ended.
func (g group) interrupt() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }
func (g group) kill()      { _ = syscall.Kill(-g.id, syscall.SIGKILL) }
