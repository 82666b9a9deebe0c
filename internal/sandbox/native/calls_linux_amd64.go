package native

import "golang.org/x/sys/unix"

const (
	auditArch = unix.AUDIT_ARCH_X86_64
	sysChmod  = unix.SYS_CHMOD
)

// modeArguments maps each call that sets a file's mode to the argument that holds it.
func modeArguments() map[uint32]uint32 {
	return map[uint32]uint32{unix.SYS_FCHMOD: 1, unix.SYS_FCHMODAT: 2, unix.SYS_MKNODAT: 2, unix.SYS_CHMOD: 1, unix.SYS_CREAT: 1, unix.SYS_MKNOD: 1}
}

// openFlagArguments does the same for the flags of opening, which the mode follows.
func openFlagArguments() map[uint32]uint32 {
	return map[uint32]uint32{unix.SYS_OPENAT: 2, unix.SYS_OPEN: 1}
}

// legacyFileCalls treats the older calls like those that replaced them.
func legacyFileCalls(f *filter) {
	f.calls(ask, unix.SYS_CHMOD)
	f.calls(pretend, unix.SYS_CHOWN, unix.SYS_LCHOWN)
	f.calls(deny, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT)
}
