package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

const (
	// Before this version of Landlock, a confined command can truncate any file.
	minABI = 3

	read      = ll.AccessFSReadFile | ll.AccessFSExecute
	writeFile = ll.AccessFSWriteFile | ll.AccessFSTruncate
	// Making a device is left out: root could reach a whole disk through one.
	writeDir = writeFile | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock |
		ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer | ll.AccessFSResolveUnix
)

// Supported says why this system cannot confine a command, if it cannot.
func Supported() error { return supported(ll.LandlockGetABIVersion()) }

func supported(abi int, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("cannot confine a command: Landlock is not available (%w); it needs Linux 6.2 or later, with landlock in the lsm= boot option", err)
	case abi < minABI:
		return fmt.Errorf("cannot confine a command: this kernel's Landlock (ABI %d) does not stop files from being truncated; it needs Linux 6.2 or later", abi)
	}
	return nil
}

func (p Policy) exec(program string, args []string) error {
	if err := Supported(); err != nil {
		return err
	}
	// With the floor checked, best effort only drops the limits on sockets and signals that newer kernels add.
	limits := landlock.V9.BestEffort()
	limits.HandledAccessNet = 0
	if err := limits.Restrict(p.rules()...); err != nil {
		return fmt.Errorf("cannot confine the command: %w", err)
	}
	runtime.LockOSThread() // the filter is this thread's, which exec keeps
	if err := filterCalls(p.NoNetwork); err != nil {
		return fmt.Errorf("cannot confine the command: seccomp: %w", err)
	}
	return &os.PathError{Op: "exec", Path: program, Err: syscall.Exec(program, args, os.Environ())}
}

func (p Policy) rules() []landlock.Rule {
	allow := func(access landlock.AccessFSSet, paths ...string) landlock.Rule {
		return landlock.PathAccess(access, existing(paths)...).IgnoreIfMissing()
	}
	rules := []landlock.Rule{
		allow(ll.AccessFSReadDir, "/"),
		allow(read, around("/", p.Hidden)...),
		allow(writeFile|ll.AccessFSIoctlDev, "/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"),
		allow(ll.AccessFSResolveUnix, "/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes"), // look-ups of names
	}
	// Output that the caller sent to a file stays reachable as /dev/stdout.
	for _, path := range append([]string{"/proc/self/fd/1", "/proc/self/fd/2"}, p.Writable...) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, allow(writeDir, path))
		} else if err == nil && info.Mode().IsRegular() {
			rules = append(rules, allow(writeFile, resolve(path)))
		}
	}
	return rules
}

// around covers dir with the largest parts that hold no hidden path, since
// Landlock can only allow. A link needs no rule: its target has one or is hidden.
func around(dir string, hidden []string) (parts []string) {
	hidden = slices.DeleteFunc(slices.Clone(hidden), func(path string) bool { return !within(dir, path) })
	if len(hidden) == 0 {
		return []string{dir}
	}
	if slices.Contains(hidden, dir) {
		return nil
	}
	for _, child := range children(dir, hidden) {
		parts = append(parts, around(filepath.Join(dir, child), hidden)...)
	}
	return parts
}

// children names what dir holds, links aside. Of a folder that can be entered
// but not listed, as /home may be, it names the ways to the paths below it.
func children(dir string, below []string) (names []string) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			names = append(names, entry.Name())
		}
	}
	if !errors.Is(err, fs.ErrPermission) {
		return names
	}
	for _, path := range below {
		name, _, _ := strings.Cut(strings.TrimPrefix(path[len(dir):], "/"), "/")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// existing keeps the paths that this user can reach.
func existing(paths []string) (kept []string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			kept = append(kept, path)
		}
	}
	return kept
}
