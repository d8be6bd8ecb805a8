package sandbox

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets into the kernel's seccomp_data, on a little-endian machine.
const (
	callNumber = 0
	callArch   = 4
	firstArg   = 16
	secondArg  = 24
)

// filterCalls closes what Landlock leaves open. It always refuses typing into
// the terminal, which the person's shell would run afterwards. With noNetwork
// it refuses every socket but a local one: Landlock knows only TCP and UDP.
func filterCalls(noNetwork bool) error {
	var arch uint32
	switch runtime.GOARCH {
	case "amd64":
		arch = unix.AUDIT_ARCH_X86_64
	case "arm64":
		arch = unix.AUDIT_ARCH_AARCH64
	default:
		return fmt.Errorf("no filter for %s", runtime.GOARCH)
	}
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// jump skips yes instructions if the loaded value passes the test, and no otherwise.
	jump := func(test uint16, value uint32, yes, no uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: yes, Jf: no}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	refuse := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}

	filter := []unix.SockFilter{
		// 32-bit and x32 calls have other numbers, and would pass unseen.
		load(callArch), jump(unix.BPF_JEQ, arch, 1, 0), refuse,
		load(callNumber), jump(unix.BPF_JGE, 0x40000000, 0, 1), refuse,
		jump(unix.BPF_JEQ, unix.SYS_IOCTL, 0, 5),
		load(secondArg), jump(unix.BPF_JEQ, unix.TIOCSTI, 1, 0), jump(unix.BPF_JEQ, unix.TIOCLINUX, 0, 1), refuse, allow,
	}
	if noNetwork {
		filter = append(filter,
			jump(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, 0, 1), refuse, // a ring can open sockets by itself
			jump(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 4),
			load(firstArg), jump(unix.BPF_JEQ, unix.AF_UNIX, 2, 0), jump(unix.BPF_JEQ, unix.AF_NETLINK, 1, 0), refuse,
		)
	}
	filter = append(filter, allow)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
