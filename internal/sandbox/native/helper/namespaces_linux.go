package helper

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// furnish fills the helper's new namespaces, and returns the descriptors that go with Ready.
func furnish(plan *Plan) ([]int, error) {
	if err := enterRoot(plan); err != nil {
		return nil, err
	}
	if err := loopback(); err != nil {
		return nil, err
	}
	_ = unix.Sethostname([]byte("sandbox")) // some containers refuse, and the machine's name is no secret
	proc, err := unix.Open("/proc", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil || !plan.Proxy {
		return []int{proc}, err
	}
	listener, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.Bind(listener, &unix.SockaddrInet4{Port: ProxyPort, Addr: [4]byte{127, 0, 0, 1}})
	return []int{proc, listener}, errors.Join(err, unix.Listen(listener, unix.SOMAXCONN))
}

func loopback() error {
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("start the loopback interface", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// enterRoot builds a file system of the plan's mounts alone, and moves into it.
func enterRoot(plan *Plan) error {
	b := builder{root: plan.Root}
	b.try("make mounts private", func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") })
	b.mount("tmpfs", "", "mode=755")
	b.mount("proc", "/proc", "")
	b.mount("devpts", "/dev/pts", "newinstance,ptmxmode=666,max=32")
	sealed := []string{"/", "/proc"}
	for _, m := range plan.Mounts {
		if m.Source == "" {
			b.mount("tmpfs", m.Target, "mode=755")
			sealed = append(sealed, m.Target)
		} else {
			b.bind(m)
		}
	}
	// User 0 may read these without any capability, or they tell of the machine's secrets.
	for _, name := range []string{"cmdline", "keys", "kpagecgroup", "kpagecount", "kpageflags", "slabinfo", "timer_list", "vmallocinfo"} {
		if unix.Access(b.root+"/proc/"+name, unix.F_OK) == nil {
			b.bind(Mount{Source: "/dev/null", Target: "/proc/" + name})
		}
	}
	b.try("enter the new root", func() error {
		if err := unix.Chdir(b.root); err != nil {
			return err
		}
		if err := unix.PivotRoot(".", "."); err != nil {
			return err
		}
		return errors.Join(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/"))
	})
	if b.err != nil {
		return b.err
	}
	decorate(plan.Links)
	for _, path := range sealed {
		b.try("seal "+path, func() error {
			return unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		})
	}
	return b.err
}

// decorate adds what programs expect to find. A name that a mount has taken is left alone.
func decorate(links map[string]string) {
	for path, target := range links {
		_ = os.MkdirAll(parent(path), 0o755)
		_ = os.Symlink(target, path)
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx", "shm": "/tmp",
	} {
		_ = os.Symlink(target, "/dev/"+name)
	}
	id := strconv.Itoa(User)
	for name, text := range map[string]string{
		"passwd": "sandbox:x:" + id + ":" + id + "::/tmp:/bin/sh\n",
		"group":  "sandbox:x:" + id + ":\n",
		"hosts":  "127.0.0.1 localhost sandbox\n::1 localhost\n",
	} {
		if f, err := os.OpenFile("/etc/"+name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
			_, _ = f.WriteString(text)
			f.Close()
		}
	}
}

// builder keeps the first error, and does nothing after it.
type builder struct {
	root string
	err  error
}

func (b *builder) try(what string, step func() error) {
	if b.err == nil {
		b.err = os.NewSyscallError(what, step())
	}
}

func (b *builder) mount(kind, path, options string) {
	b.try("mount "+kind, func() error {
		if err := os.MkdirAll(b.root+path, 0o755); err != nil {
			return err
		}
		return unix.Mount(kind, b.root+path, kind, unix.MS_NOSUID|unix.MS_NOEXEC, options)
	})
}

func (b *builder) bind(m Mount) {
	b.try("mount "+m.Target, func() error {
		source, err := os.Stat(m.Source)
		if err != nil {
			return err
		}
		target := b.root + m.Target
		// If these fail and nothing is there, so does the mount.
		if _ = os.MkdirAll(parent(target), 0o755); source.IsDir() {
			_ = unix.Mkdir(target, 0o755)
		} else {
			_ = unix.Mknod(target, unix.S_IFREG|0o644, 0)
		}
		if err := unix.Mount(m.Source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return err
		}
		attr := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOSUID}
		if source.IsDir() {
			attr.Attr_set |= unix.MOUNT_ATTR_NODEV
		}
		// A device can be written to all the same, and this way its mode cannot be changed.
		if !m.Writable || source.Mode()&os.ModeDevice != 0 {
			attr.Attr_set |= unix.MOUNT_ATTR_RDONLY
		}
		return unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &attr)
	})
}

func parent(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }
