//go:build amd64 || arm64

package native

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"hearth/internal/sandbox/native/helper"
)

const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

// What a filter can do with a call.
const (
	allow   = unix.SECCOMP_RET_ALLOW
	ask     = unix.SECCOMP_RET_USER_NOTIF
	pretend = unix.SECCOMP_RET_ERRNO // success, with nothing done
	deny    = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	// absent and unsupported make libraries take their older paths.
	absent      = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
	noFamily    = unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)
)

// Requests of ioctl that package unix does not name.
const (
	fioSetOwn  = 0x8901
	fsSetXattr = 0x401c5820
)

const socketType = 0xf // the bits of a type that are not flags

// baseFilter closes the doors to the kernel that no ordinary program needs.
func baseFilter() *filter {
	f := newFilter()
	f.calls(deny, unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT,
		unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR,
		unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_FANOTIFY_INIT,
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_OPEN_BY_HANDLE_AT)
	// A filter cannot see the arguments of these, nor what a ring does.
	f.calls(absent, unix.SYS_CLONE3, unix.SYS_OPENAT2, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	f.rule(deny, unix.SYS_CLONE, anyOf(0, namespaces))
	for _, request := range []uint32{unix.TIOCSTI, unix.TIOCLINUX} {
		f.rule(deny, unix.SYS_IOCTL, is(1, request))
	}
	// These would take memory or disk unseen, or faster than it is measured.
	f.calls(absent, unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_MEMFD_SECRET)
	f.calls(unsupported, unix.SYS_FALLOCATE)
	f.rule(pretend, unix.SYS_PRCTL, is(0, unix.PR_SET_DUMPABLE))
	// A pair of datagram sockets can send to any socket that has a name.
	f.rule(allow, unix.SYS_SOCKETPAIR, is(0, unix.AF_UNIX), masked(1, socketType, unix.SOCK_STREAM))
	f.rule(allow, unix.SYS_SOCKETPAIR, is(0, unix.AF_UNIX), masked(1, socketType, unix.SOCK_SEQPACKET))
	f.calls(deny, unix.SYS_SOCKETPAIR)
	if os.Geteuid() == 0 { // the command's files are root's, so none may run as its owner
		const setID = unix.S_ISUID | unix.S_ISGID
		for call, mode := range modeArguments() {
			f.rule(deny, call, anyOf(mode, setID))
		}
		for call, flags := range openFlagArguments() {
			f.rule(deny, call, anyOf(flags, unix.O_CREAT|unix.O_TMPFILE&^unix.O_DIRECTORY), anyOf(flags+1, setID))
		}
	}
	return f
}

// namespaceFilter allows the sockets that a network namespace contains.
func namespaceFilter(unixSockets bool) []helper.Instruction {
	f := baseFilter()
	families := []uint32{unix.AF_INET, unix.AF_INET6}
	if unixSockets {
		families = append(families, unix.AF_UNIX)
	}
	for _, family := range families {
		f.rule(allow, unix.SYS_SOCKET, is(0, family))
	}
	f.rule(allow, unix.SYS_SOCKET, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE))
	f.calls(noFamily, unix.SYS_SOCKET)
	return f.end()
}

// sharedFilter stands in for namespaces.
func sharedFilter(landlock int, proxy bool) []helper.Instruction {
	f := baseFilter()
	if proxy { // the broker gives out sockets that are connected already
		f.rule(ask, unix.SYS_SOCKET, is(0, unix.AF_INET), masked(1, socketType, unix.SOCK_STREAM))
		f.rule(pretend, unix.SYS_SETSOCKOPT, is(1, unix.IPPROTO_TCP))
		f.calls(pretend, unix.SYS_CONNECT)
	}
	f.calls(noFamily, unix.SYS_SOCKET)
	f.calls(deny, unix.SYS_CONNECT, unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_INOTIFY_ADD_WATCH, unix.SYS_IOPRIO_SET,
		unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL)

	// Landlock does not guard what is known about a file, only what is in it.
	f.calls(ask, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_UTIMENSAT)
	f.calls(pretend, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT)
	f.calls(unsupported, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR)
	legacyFileCalls(f)
	for _, request := range []uint32{unix.FS_IOC_SETFLAGS, fsSetXattr, unix.FS_IOC_ENABLE_VERITY} {
		f.rule(deny, unix.SYS_IOCTL, is(1, request))
	}
	if landlock < helper.LandlockTruncate {
		f.calls(deny, unix.SYS_TRUNCATE)
		for call, flags := range openFlagArguments() {
			f.rule(deny, call, masked(flags, unix.O_TRUNC|unix.O_ACCMODE, unix.O_TRUNC|unix.O_RDONLY))
			f.rule(deny, call, masked(flags, unix.O_ACCMODE, unix.O_ACCMODE))
		}
	}

	// The first argument of these is a process, and zero is the caller.
	aimed := []uint32{unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR}
	if landlock < helper.LandlockSignals {
		aimed = append(aimed, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_OPEN)
		// A file's owner gets signals too.
		f.rule(deny, unix.SYS_FCNTL, is(1, unix.F_SETOWN))
		f.rule(deny, unix.SYS_FCNTL, is(1, unix.F_SETOWN_EX))
		f.rule(deny, unix.SYS_IOCTL, is(1, fioSetOwn))
		f.rule(deny, unix.SYS_IOCTL, is(1, unix.SIOCSPGRP))
	}
	for _, call := range aimed {
		f.rule(ask, call, anyOf(0, ^uint32(0)))
	}
	f.rule(allow, unix.SYS_SETPRIORITY, is(0, unix.PRIO_PROCESS), is(1, 0))
	f.calls(deny, unix.SYS_SETPRIORITY)
	return f.end()
}

// filter assembles a seccomp program, in which the first rule that matches decides.
type filter struct{ program []helper.Instruction }

const (
	opLoad    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	opAnd     = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
	opEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	opGreater = unix.BPF_JMP | unix.BPF_JGT | unix.BPF_K
	opAnyOf   = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
	opReturn  = unix.BPF_RET | unix.BPF_K
)

// Offsets in struct seccomp_data.
const (
	atCall      = 0
	atArch      = 4
	atArguments = 16
)

// newFilter refuses the calls of other architectures, and those newer than the ones that were weighed here.
func newFilter() *filter {
	return &filter{[]helper.Instruction{
		{Op: opLoad, K: atArch},
		{Op: opEqual, K: auditArch, True: 1},
		{Op: opReturn, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Op: opLoad, K: atCall},
		{Op: opGreater, K: unix.SYS_CACHESTAT, False: 1},
		{Op: opReturn, K: absent},
	}}
}

// condition tests the low 32 bits of an argument. Its last instruction is the jump.
type condition []helper.Instruction

func is(argument, value uint32) condition { return masked(argument, ^uint32(0), value) }

func masked(argument, mask, value uint32) condition {
	return condition{{Op: opLoad, K: atArguments + 8*argument}, {Op: opAnd, K: mask}, {Op: opEqual, K: value}}
}

func anyOf(argument, bits uint32) condition {
	return condition{{Op: opLoad, K: atArguments + 8*argument}, {Op: opAnyOf, K: bits}}
}

func (f *filter) calls(action uint32, calls ...uint32) {
	for _, call := range calls {
		f.rule(action, call)
	}
}

// rule begins and ends with the call's number in the accumulator.
func (f *filter) rule(action, call uint32, conditions ...condition) {
	body := []helper.Instruction{{Op: opReturn, K: action}}
	for _, c := range slices.Backward(conditions) {
		c[len(c)-1].False = uint8(len(body))
		body = append(c, body...)
	}
	if len(conditions) > 0 {
		body = append(body, helper.Instruction{Op: opLoad, K: atCall})
	}
	f.program = append(append(f.program, helper.Instruction{Op: opEqual, K: call, False: uint8(len(body))}), body...)
}

func (f *filter) end() []helper.Instruction {
	return append(f.program, helper.Instruction{Op: opReturn, K: allow})
}
