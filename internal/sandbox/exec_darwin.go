package sandbox

import (
	"fmt"
	"os"
	"syscall"
)

// exec leaves it to sandbox-exec, which refuses a profile that it cannot apply.
func (p Policy) exec(program string, args []string) error {
	const tool = "/usr/bin/sandbox-exec"
	profile, params := p.seatbelt()
	line := []string{tool, "-p", profile}
	for _, param := range params {
		line = append(line, "-D", param)
	}
	line = append(append(line, "--", program), args[1:]...)
	return fmt.Errorf("cannot confine the command: %s: %w", tool, syscall.Exec(tool, line, os.Environ()))
}

// Supported says why this system cannot confine a command, if it cannot.
func Supported() error { return nil }
