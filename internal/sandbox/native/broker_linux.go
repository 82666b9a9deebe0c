//go:build amd64 || arm64

package native

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"hearth/internal/sandbox/native/proctree"
)

// broker answers the calls that sharedFilter asks about; see seccomp_unotify(2).
// A command can change its memory after that was read, so a call with a pointer
// in it is never let through. The broker makes it instead.
type broker struct {
	listener int
	helper   int
	view     view
	proxy    func(net.Conn)
}

// request is a struct seccomp_notif.
type request struct {
	id        uint64
	thread, _ uint32
	call, _   int32
	_         uint64
	args      [6]uint64
}

// response is a struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// newDescriptor is a struct seccomp_notif_addfd.
type newDescriptor struct {
	id                   uint64
	_, source, _, fdFlag uint32
}

func (b *broker) ioctl(op uintptr, arg unsafe.Pointer) (int64, error) {
	result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), op, uintptr(arg))
	if errno != 0 {
		return 0, errno
	}
	return int64(result), nil
}

// serve returns when no process has the filter any more.
func (b *broker) serve(ctx context.Context) {
	for ctx.Err() == nil {
		ready := []unix.PollFd{{Fd: int32(b.listener), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, 500)
		if ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		var r request
		if _, err := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r)); err != nil {
			continue // the caller was interrupted
		}
		answer := response{id: r.id}
		if err := b.decide(&r, &answer); err != nil {
			errno := unix.EPERM
			errors.As(err, &errno)
			answer = response{id: r.id, errno: -int32(errno)}
		}
		_, _ = b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
	}
}

func (b *broker) decide(r *request, answer *response) (err error) {
	first := int(int32(r.args[0]))
	chmod := func(mode uint64) func(string) error {
		return func(file string) error { return unix.Chmod(file, uint32(mode)&0o7777) }
	}
	switch r.call {
	case unix.SYS_SOCKET:
		answer.value, err = b.connect(r)
		return err
	case unix.SYS_FCHMOD:
		return b.change(r, first, 0, 0, chmod(r.args[1]))
	case sysChmod:
		return b.change(r, unix.AT_FDCWD, r.args[0], 0, chmod(r.args[1]))
	case unix.SYS_FCHMODAT:
		return b.change(r, first, r.args[1], 0, chmod(r.args[2]))
	case unix.SYS_UTIMENSAT:
		return b.change(r, first, r.args[1], r.args[3], func(file string) error {
			times := [2]unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
			raw := (*[unsafe.Sizeof(times)]byte)(unsafe.Pointer(&times))
			if r.args[2] != 0 && r.read(raw[:], r.args[2]) < len(raw) {
				return unix.EFAULT
			}
			return unix.UtimesNano(file, times[:])
		})
	}
	inGroup := func(p proctree.Process) bool { return p.Group == -first }
	if first > 0 && proctree.Host.Descends(first, b.helper) || first < -1 && slices.ContainsFunc(proctree.Host.Below(b.helper), inGroup) {
		answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		return nil
	}
	return unix.ESRCH
}

// connect gives the command, in place of a TCP socket, one end of a pair whose other end the proxy has.
func (b *broker) connect(r *request) (int64, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|int(r.args[1]&unix.SOCK_NONBLOCK), 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(ends[1])
	ours := os.NewFile(uintptr(ends[0]), "proxy")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return 0, err
	}
	b.proxy(conn)
	theirs := newDescriptor{id: r.id, source: uint32(ends[1]), fdFlag: uint32(r.args[1] & unix.SOCK_CLOEXEC)}
	return b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&theirs))
}

// change finds the file that the caller means, holds on to it, and applies
// apply if it is the caller's own and in a folder that it may write to.
func (b *broker) change(r *request, dir int, pathAt, flags uint64, apply func(file string) error) error {
	caller := fmt.Sprint("/proc/", r.thread)
	path, how := fmt.Sprint(caller, "/fd/", dir), unix.O_PATH|unix.O_CLOEXEC
	if dir == unix.AT_FDCWD {
		path = caller + "/cwd"
	}
	if pathAt != 0 {
		buffer := make([]byte, unix.PathMax)
		name, _, whole := bytes.Cut(buffer[:r.read(buffer, pathAt)], []byte{0})
		if !whole {
			return unix.EFAULT
		}
		if own, ok := strings.CutPrefix(string(name), "/proc/self/"); ok {
			path = caller + "/" + own
		} else if bytes.HasPrefix(name, []byte("/")) {
			path = string(name)
		} else {
			path += "/" + string(name)
		}
		if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
			how |= unix.O_NOFOLLOW
		}
	}
	fd, err := unix.Open(path, how, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	held := fmt.Sprint("/proc/self/fd/", fd)
	resolved, err := os.Readlink(held)
	var file unix.Stat_t
	switch {
	case err != nil || unix.Fstat(fd, &file) != nil || int(file.Uid) != os.Geteuid():
		return unix.EPERM
	case !b.view.at(resolved).Writable || file.Mode&unix.S_IFMT == unix.S_IFCHR:
		return unix.EPERM
	}
	return apply(held)
}

// read fills buffer from the caller's memory as far as that goes.
func (r *request) read(buffer []byte, address uint64) int {
	memory, err := os.Open(fmt.Sprint("/proc/", r.thread, "/mem"))
	if err != nil {
		return 0
	}
	defer memory.Close()
	n, _ := memory.ReadAt(buffer, int64(address))
	return n
}
