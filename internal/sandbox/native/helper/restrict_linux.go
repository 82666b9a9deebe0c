package helper

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans = true
	receiveFlags  = unix.MSG_CMSG_CLOEXEC
)

// Pair returns connected sockets for messages.
func Pair() ([2]int, error) {
	return unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
}

// prepare does what concerns the whole helper.
func prepare(plan *Plan) (handed []int, err error) {
	// Should memory run out before Hearth notices, the kernel is to pick the command.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// Whatever started Hearth may have left descriptors open.
	_ = unix.CloseRange(PlanFD, ^uint(0)>>1, unix.CLOSE_RANGE_CLOEXEC)
	if plan.Root != "" {
		if handed, err = furnish(plan); err != nil {
			return nil, err
		}
	}
	return handed, errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// restrictThread confines the calling thread for good, and returns the filter's listener if it has one.
func restrictThread(plan *Plan) ([]int, error) {
	if plan.Filter == nil {
		return nil, nil
	}
	// With no new privileges and none left, even user 0 gains none from a program.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	if plan.Landlock > 0 {
		if err := landlock(plan.Landlock, plan.Rules); err != nil {
			return nil, os.NewSyscallError("landlock", err)
		}
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return nil, os.NewSyscallError("capset", err)
	}
	var flags uintptr
	if plan.Notify {
		flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	}
	program := unix.SockFprog{Len: uint16(len(plan.Filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&plan.Filter[0]))}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return nil, os.NewSyscallError("seccomp", errno)
	case plan.Notify:
		return []int{int(listener)}, nil
	}
	return nil, nil
}

// The versions of Landlock that brought what Hearth uses.
const (
	LandlockRefer    = 2
	LandlockTruncate = 3
	LandlockSignals  = 6
	LandlockSockets  = 9
)

// LandlockVersion is zero if the kernel has no Landlock.
func LandlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// landlock uses the system calls directly, as the libraries restrict every thread.
func landlock(version int, rules []Rule) error {
	const (
		read    = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
		forFile = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	)
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1}
	for since, access := range map[int]uint64{
		LandlockRefer:    unix.LANDLOCK_ACCESS_FS_REFER,
		LandlockTruncate: unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		LandlockSockets:  unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if version >= since {
			attr.Handled_access_fs |= access
		}
	}
	if version >= LandlockSignals {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for _, rule := range rules {
		fd, err := unix.Open(rule.Path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			continue // what is not allowed is denied
		}
		beneath := unix.LandlockPathBeneathAttr{Allowed_access: read, Parent_fd: int32(fd)}
		if rule.Writable {
			// No rule gives the host's sockets. The command's own need none.
			beneath.Allowed_access = attr.Handled_access_fs &^ unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
		}
		if file := new(unix.Stat_t); unix.Fstat(fd, file) != nil || file.Mode&unix.S_IFMT != unix.S_IFDIR {
			beneath.Allowed_access &= forFile
		}
		_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&beneath)), 0, 0, 0)
		if unix.Close(fd); errno != 0 {
			return errno
		}
	}
	if _, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
