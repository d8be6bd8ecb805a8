//go:build linux || darwin

package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// grace is how long a command that has run out of time gets to clean up.
const grace = 2 * time.Second

// Exec replaces this process with the confined command, so that signals, the
// terminal and the exit code need no relay. It returns only on failure.
func (p Policy) Exec(args []string) error {
	program, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	for _, pair := range p.Env {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return p.exec(program, args)
}

// Supervise runs cmd as a process group of its own, passes signals on to it,
// and ends all of it after timeout. The code is as a shell would give it.
func Supervise(cmd *exec.Cmd, timeout time.Duration) (code int, timedOut bool, err error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2)
	defer signal.Stop(signals)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Foreground: ownsTerminal(unix.Getpgrp())}
	if err := cmd.Start(); err != nil {
		return 0, false, err
	}
	group := cmd.Process.Pid
	signal.Ignore(unix.SIGTTOU) // taking the terminal back from the background raises it
	defer passTerminal(group, unix.Getpgrp())

	ended, expired := make(chan int, 1), time.After(timeout)
	go func() { ended <- wait(group) }()
	for {
		select {
		case received := <-signals:
			_ = unix.Kill(-group, received.(unix.Signal))
		case code := <-ended:
			return code, false, nil
		case <-expired:
			endGroup(group)
			return <-ended, true, nil
		}
	}
}

// wait returns the exit code of a group's leader. When Ctrl-Z stops the
// leader, this process stops too, so that the shell gets its prompt back.
func wait(leader int) int {
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(leader, &status, unix.WUNTRACED, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 1
		case status.Signaled():
			return 128 + int(status.Signal())
		case status.Exited():
			return status.ExitStatus()
		case ownsTerminal(leader):
			suspend(leader)
		}
	}
}

func suspend(group int) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	passTerminal(group, unix.Getpgrp())
	_ = unix.Kill(0, unix.SIGTSTP)
	select {
	case <-resumed:
	case <-time.After(time.Second): // without job control the signal does nothing
	}
	passTerminal(unix.Getpgrp(), group)
	_ = unix.Kill(-group, unix.SIGCONT)
}

func endGroup(group int) {
	_ = unix.Kill(-group, unix.SIGTERM)
	for end := time.Now().Add(grace); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		if unix.Kill(-group, 0) != nil {
			return
		}
	}
	_ = unix.Kill(-group, unix.SIGKILL)
}

func ownsTerminal(group int) bool {
	owner, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && owner == group
}

func passTerminal(from, to int) {
	if ownsTerminal(from) {
		_ = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCSPGRP, to)
	}
}
