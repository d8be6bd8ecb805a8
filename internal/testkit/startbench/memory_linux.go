package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// peakKB runs cmd and returns its peak resident memory, or 0 if that cannot be had.
//
// A child's rusage would count this process too, since Go starts it with vfork.
// So the child is stopped as it exits, and its own high-water mark is read.
func peakKB(cmd *exec.Cmd) (peak int) {
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if cmd.Start() != nil {
		return 0
	}
	defer cmd.Wait() //nolint:errcheck // only the memory is wanted
	pid := cmd.Process.Pid
	for {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(pid, &status, 0, nil); err != nil || !status.Stopped() {
			return peak
		}
		signal := status.StopSignal()
		if signal == syscall.SIGTRAP { // an exec, or the exit
			signal = 0
			_ = syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACEEXIT)
		}
		if status.TrapCause() == syscall.PTRACE_EVENT_EXIT {
			text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			_, field, _ := strings.Cut(string(text), "VmHWM:")
			_, _ = fmt.Sscan(field, &peak)
		}
		_ = syscall.PtraceCont(pid, int(signal))
	}
}
