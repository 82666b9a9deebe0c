package native

import "golang.org/x/sys/unix"

const (
	auditArch = unix.AUDIT_ARCH_AARCH64
	sysChmod  = -1 // there is none
)

func modeArguments() map[uint32]uint32 {
	return map[uint32]uint32{unix.SYS_FCHMOD: 1, unix.SYS_FCHMODAT: 2, unix.SYS_MKNODAT: 2}
}

func openFlagArguments() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPENAT: 2} }

func legacyFileCalls(*filter) {}
