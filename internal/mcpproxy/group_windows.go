package mcpproxy

import (
	"errors"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is the server and every process that it starts.
type group struct{ job windows.Handle }

func startGroup(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	// A client on Windows ends Gate with no warning, and the job's handle closes with it.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return group{}, err
	}
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	var assigned error
	err = cmd.Process.WithHandle(func(process uintptr) { assigned = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	if err = errors.Join(err, assigned); err != nil {
		return group{}, errors.Join(err, cmd.Process.Kill())
	}
	return group{job}, nil
}

// interrupt does nothing, since Windows has no gentle way to end a program without a console.
func (g group) interrupt() {}

func (g group) kill() { _ = windows.TerminateJobObject(g.job, 1) } // it fails only if the job has already ended
