package sandbox

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// seccompArch is zero on a processor for which there is no filter.
var seccompArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]

// A refusal fails a system call whose argument has a value under a mask. With no mask, it always does.
type refusal struct {
	call, argument, mask, value uint32
	errno                       unix.Errno
}

// gaps returns the calls that must be refused outright, because this version of Landlock does not judge them.
func (r rules) gaps(abi int) (refusals []refusal) {
	const all, socketType, amd64Open = ^uint32(0), 0xf, 2
	if abi < abiSockets && !r.UnixSockets {
		refusals = append(refusals,
			refusal{unix.SYS_SOCKET, 0, all, unix.AF_UNIX, unix.EACCES},
			// One of a pair of datagram sockets can still send to any address. The kernel takes raw for datagram.
			refusal{unix.SYS_SOCKETPAIR, 1, socketType, unix.SOCK_DGRAM, unix.EACCES},
			refusal{unix.SYS_SOCKETPAIR, 1, socketType, unix.SOCK_RAW, unix.EACCES},
		)
	}
	if abi < abiTruncate {
		// A file can be truncated by opening it for reading, or for neither reading nor writing.
		for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
			refusals = append(refusals, refusal{unix.SYS_OPENAT, 2, unix.O_ACCMODE | unix.O_TRUNC, mode | unix.O_TRUNC, unix.EACCES})
			if runtime.GOARCH == "amd64" {
				refusals = append(refusals, refusal{amd64Open, 1, unix.O_ACCMODE | unix.O_TRUNC, mode | unix.O_TRUNC, unix.EACCES})
			}
		}
		refusals = append(refusals, refusal{call: unix.SYS_TRUNCATE, errno: unix.EACCES}, refusal{call: unix.SYS_OPENAT2, errno: unix.ENOSYS})
	}
	if refusals != nil {
		// A ring makes calls that no filter sees.
		refusals = append(refusals, refusal{call: unix.SYS_IO_URING_SETUP, errno: unix.ENOSYS})
	}
	return refusals
}

// filterCalls has seccomp refuse calls of this thread, and of all that it starts.
func filterCalls(refusals []refusal) error {
	if refusals == nil {
		return nil
	}
	const (
		callAt, archAt, argumentsAt = 0, 4, 16 // in struct seccomp_data
		firstX32Call                = 0x40000000

		load, and       = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		equals, atLeast = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
	)
	fail := func(errno unix.Errno) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	// The processor's other calling conventions number the calls differently.
	filter := []unix.SockFilter{
		{Code: load, K: archAt}, {Code: equals, K: seccompArch, Jt: 1}, fail(unix.ENOSYS),
		{Code: load, K: callAt}, {Code: atLeast, K: firstX32Call, Jf: 1}, fail(unix.ENOSYS),
	}
	for _, r := range refusals {
		filter = append(filter, []unix.SockFilter{
			{Code: load, K: callAt}, {Code: equals, K: r.call, Jf: 4},
			{Code: load, K: argumentsAt + 8*r.argument}, {Code: and, K: r.mask}, {Code: equals, K: r.value, Jf: 1}, fail(r.errno),
		}...)
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
