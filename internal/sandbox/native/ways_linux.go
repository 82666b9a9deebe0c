//go:build amd64 || arm64

package native

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"hearth/internal/sandbox"
	"hearth/internal/sandbox/native/helper"
	"hearth/internal/sandbox/native/proctree"
	"hearth/internal/sandbox/supervise"
)

const systemPATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin:/usr/local/sbin:/usr/sbin:/sbin:/run/current-system/sw/bin"

// systemPaths names what programs need of /etc, as nobody can list the secrets that may be there.
func systemPaths() []string {
	paths := []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/run/current-system/sw", "/var/cache/fontconfig"}
	patterns := strings.Fields(`alternatives ca-certificates chromium chromium.d crypto-policies fonts ImageMagick-* java-*
		ld.so.cache ld-musl-* libreoffice locale.alias localtime magic matplotlibrc mime.types os-release papersize perl
		protocols python3* R services terminfo texmf timezone X11`)
	entries, _ := os.ReadDir("/etc")
	for _, entry := range entries {
		if slices.ContainsFunc(patterns, func(pattern string) bool { ok, _ := filepath.Match(pattern, entry.Name()); return ok }) {
			paths = append(paths, "/etc/"+entry.Name())
		}
	}
	return append(paths, "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem")
}

// systemSecrets are where settings and home folders are found inside systemPaths.
func systemSecrets() []string {
	return []string{"/usr/etc", "/usr/home", "/usr/local/etc", "/usr/local/var"}
}

func devices() (all []sandbox.Mount) {
	for _, name := range []string{"null", "zero", "full", "random", "urandom"} {
		all = append(all, sandbox.Mount{Path: "/dev/" + name, Writable: true})
	}
	return all
}

func ways() []way {
	landlock := helper.LandlockVersion()
	if landlock == 0 {
		return []way{withNamespaces(0)}
	}
	return []way{withNamespaces(landlock), withLandlock(landlock)}
}

// withNamespaces gives the command a file system, a network and a process table of its own.
func withNamespaces(landlock int) way {
	w := way{info: sandbox.Info{
		Name: name, Confines: true, Proxy: true, Dial: true, Mounts: true,
		Summary: "Commands are confined by namespaces, Landlock and seccomp.",
	}}
	if landlock == 0 {
		w.info.Summary = "Commands are confined by namespaces and seccomp."
	}
	w.plan = func(p *process) error {
		v := p.box.view(p.folders(devices()...)...)
		p.plan.Root, p.plan.Links, p.plan.Landlock = filepath.Join(p.scratch, "root"), v.links, landlock
		p.plan.Mounts = append([]helper.Mount{{Source: p.temp, Target: "/tmp", Writable: true}}, v.mounts...)
		p.plan.Rules = []helper.Rule{{Path: "/"}, {Path: "/dev", Writable: true}}
		for _, m := range p.plan.Mounts {
			if m.Writable {
				p.plan.Rules = append(p.plan.Rules, helper.Rule{Path: m.Target, Writable: true})
			}
		}
		// A socket in a folder that is shown leads out, unless Landlock can tell it from the command's own.
		p.plan.Filter = namespaceFilter(landlock >= helper.LandlockSockets || len(p.spec.Mounts)+len(p.box.config.ReadOnly) == 0)
		p.plan.Env, p.plan.Proxy = p.env("/tmp"), p.spec.Proxy != nil
		// A backstop, which the kernel does not apply to root. The helper's threads count too.
		if most := p.spec.Limits.Processes; most > 0 {
			p.plan.Threads = int64(most+2) * supervise.ThreadsPerProcess
		}
		attr := p.cmd.SysProcAttr
		attr.Cloneflags = namespaces
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: helper.User, HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: helper.User, HostID: os.Getegid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
		return os.Mkdir(p.plan.Root, 0o700)
	}
	w.attach = func(p *process, handed []*os.File) error {
		p.proc, p.root = proctree.Proc(fmt.Sprint("/proc/self/fd/", handed[0].Fd())), 1
		if !p.plan.Proxy {
			return nil
		}
		listener, err := net.FileListener(handed[1])
		if err == nil {
			p.Serve(listener, p.spec.Proxy)
		}
		return err
	}
	return w
}

// withLandlock is for where namespaces are forbidden. The command shares the
// machine's, so it may open no socket, and a broker decides the calls that
// Landlock has no say in.
func withLandlock(landlock int) way {
	w := way{info: sandbox.Info{
		Name: name, Confines: true, Proxy: true, Mounts: true,
		Summary: "Commands are confined by Landlock and seccomp. This system forbids user namespaces, so they cannot run a server.",
		Fix:     "To preview servers, allow Hearth user namespaces: see docs/sandbox.md.",
	}}
	w.plan = func(p *process) error {
		p.plan.Mounts = p.box.view(p.folders(append(devices(), sandbox.Mount{Path: p.temp, Writable: true})...)...).mounts
		for _, m := range p.plan.Mounts {
			if m.Source != "" {
				p.plan.Rules = append(p.plan.Rules, around(m.Target, m.Writable, p.plan.Mounts)...)
			}
		}
		for path := range strings.FieldsSeq(`/etc/passwd /etc/group /etc/nsswitch.conf /sys/devices/system/cpu
			/proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime`) {
			p.plan.Rules = append(p.plan.Rules, helper.Rule{Path: path})
		}
		// Git gives up on a file of settings that is there and cannot be read.
		p.plan.Landlock, p.plan.Env = landlock, append(p.env(p.temp), "GIT_CONFIG_NOSYSTEM=1")
		p.plan.Filter, p.plan.Notify = sharedFilter(landlock, p.spec.Proxy != nil), true
		return nil
	}
	w.attach = func(p *process, handed []*os.File) error {
		b := broker{listener: int(handed[0].Fd()), helper: p.root, view: view{mounts: p.plan.Mounts}, proxy: p.Proxy(p.spec.Proxy)}
		p.Go(func() { b.serve(p.Context()) })
		return nil
	}
	return w
}

// around returns rules for path that leave out the mounts below it that allow
// less. Landlock cannot take a right away, so it is given to their siblings.
func around(path string, writable bool, mounts []helper.Mount) (rules []helper.Rule) {
	if !slices.ContainsFunc(mounts, func(m helper.Mount) bool {
		return m.Target != path && supervise.Within(m.Target, path) && (m.Source == "" || writable && !m.Writable)
	}) {
		return []helper.Rule{{Path: path, Writable: writable}}
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		if !slices.ContainsFunc(mounts, func(m helper.Mount) bool { return m.Target == inner }) {
			rules = append(rules, around(inner, writable, mounts)...)
		}
	}
	return rules
}

func (p *process) env(temp string) []string {
	if p.spec.Proxy == nil {
		return supervise.Env(p.spec, p.box.path(), temp, "")
	}
	return supervise.Env(p.spec, p.box.path(), temp, fmt.Sprint("127.0.0.1:", helper.ProxyPort))
}
