//go:build amd64 || arm64

package native

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hearth/internal/needtest"
	"hearth/internal/sandbox"
	"hearth/internal/sandbox/native/helper"
	st "hearth/internal/sandbox/sandboxtest"
)

// eachWay also runs as older kernels would have it.
func eachWay(t *testing.T, c Config, test func(*testing.T, *Sandbox)) {
	newest := helper.LandlockVersion()
	for name, w := range map[string]way{
		"namespaces": withNamespaces(newest), "namespaces_alone": withNamespaces(0),
		"landlock": withLandlock(max(newest, 1)), "old_landlock": withLandlock(max(min(newest, 2), 1)),
	} {
		t.Run(name, func(t *testing.T) {
			c.Scratch = t.TempDir()
			box := New(c)
			box.ways = []way{w}
			if info := box.Info(t.Context()); !info.Confines {
				needtest.Missing(t, "a sandbox. "+info.Summary)
			}
			test(t, box)
			if left, _ := os.ReadDir(c.Scratch); len(left) > 0 {
				t.Errorf("%d temporary folders are left", len(left))
			}
		})
	}
}

func TestSuite(t *testing.T) {
	eachWay(t, Config{}, func(t *testing.T, box *Sandbox) { st.Suite{Sandbox: box}.Run(t) })
	t.Run("unconfined", st.Suite{Sandbox: New(Config{Scratch: t.TempDir(), Unconfined: true})}.Run)
}

func TestCommandsDieWithHearth(t *testing.T) {
	eachWay(t, Config{}, func(t *testing.T, box *Sandbox) { st.Crash(t, box) })
}

func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 || testing.Short() {
		t.Skip("the other tests already run as one, or time is short")
	}
	dir := t.TempDir()
	binary, err := os.ReadFile("/proc/self/exe")
	st.Must(t, err)
	st.Must(t, os.WriteFile(dir+"/test", binary, 0o755))
	st.Must(t, os.Chmod(filepath.Dir(dir), 0o755))
	st.Must(t, os.Chmod(dir, 0o777))
	cmd := exec.Command(dir + "/test")
	cmd.Dir, cmd.Env = dir, []string{"TMPDIR=" + dir, "PATH=" + systemPATH, "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// The test forbids namespaces below one of its own, which leaves the machine's setting alone.
func TestFallsBackWhereNamespacesAreForbidden(t *testing.T) {
	if os.Getenv("HEARTH_TEST_NESTED") == "" {
		if !New(Config{Scratch: t.TempDir()}).Info(t.Context()).Dial || helper.LandlockVersion() == 0 {
			t.Skip("it takes both namespaces and Landlock")
		}
		cmd := st.Again(t, "HEARTH_TEST_NESTED=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	if ids, _ := os.ReadFile("/proc/self/uid_map"); !strings.HasSuffix(string(ids), " 1\n") {
		t.Fatal("not in a namespace of the test's")
	}
	st.Must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
	box := New(Config{Scratch: t.TempDir()})
	if out, _ := st.Output(t, box, st.Script(t, "echo works")); out != "works\n" || !box.Info(t.Context()).Confines || box.Info(t.Context()).Dial {
		t.Errorf("got %q with %+v", out, box.Info(t.Context()))
	}
	box = New(Config{Scratch: t.TempDir()})
	if box.ways = box.ways[:1]; box.Info(t.Context()).Confines {
		t.Error("it claims to confine with neither")
	}
}

func TestSecretsStayHiddenInsideWhatIsShown(t *testing.T) {
	system := t.TempDir()
	work := filepath.Join(system, "var", "data", "work")
	st.Must(t, os.MkdirAll(work, 0o700))
	for name, text := range map[string]string{"var/data/secrets": "private", "var/shown": "public\n", "var/data/work/own": "own\n"} {
		st.Must(t, os.WriteFile(filepath.Join(system, name), []byte(text), 0o600))
	}
	eachWay(t, Config{ReadOnly: []string{system}, Hidden: []string{filepath.Dir(work)}}, func(t *testing.T, box *Sandbox) {
		spec := st.Script(t, `exec 2> /dev/null; cat ../secrets ../../shown own; true > ../new && echo wrote; echo > new && echo kept`)
		spec.Dir = work
		if out, _ := st.Output(t, box, spec); out != "public\nown\nkept\n" {
			t.Errorf("got %q", out)
		}
	})
	for _, path := range []string{"/etc/shadow", "/etc/ssh", "/etc/ssl/private", "/usr/local/etc/key", "/root", "/home", "/opt", "/run", "/var/lib"} {
		if _, err := os.Stat(filepath.Dir(path)); err == nil && New(Config{}).view().at(path).Source != "" {
			t.Errorf("%s is shown", path)
		}
	}
}

const attempts = `
import ctypes, os, socket as s, sys
tcp, udp, stream, datagram = ("127.0.0.1", int(sys.argv[1])), ("127.0.0.1", int(sys.argv[2])), sys.argv[3], sys.argv[4]
def call(*args):
    if ctypes.CDLL(None).syscall(*args) < 0: raise OSError()
def set_id():
    os.close(os.open("own", os.O_CREAT, 0o700)); os.chmod("own", 0o4700)
    if sys.argv[5] != "0": raise OSError()
for name, attempt in dict(
    multipath=lambda: s.socket(s.AF_INET, s.SOCK_STREAM, 262).connect(tcp),
    fast_open=lambda: s.socket().sendto(b"x", s.MSG_FASTOPEN, tcp),
    udp=lambda: (u := s.socket(type=s.SOCK_DGRAM), u.connect(udp), u.send(b"x"), u.send(b"x")),
    unix=lambda: s.socket(s.AF_UNIX).connect(stream),
    abstract=lambda: s.socket(s.AF_UNIX).connect("\0" + stream),
    pair=lambda: s.socketpair(type=s.SOCK_DGRAM)[0].sendto(b"x", datagram),
    ring=lambda: call(425, 1, ctypes.create_string_buffer(120)),
    capability=lambda: os.mknod("node", 0o20600, os.makedev(1, 3)),
    set_id=set_id,
).items():
    try: attempt(); print(name)
    except OSError: pass
print("finished")
`

func TestNoSideDoorIsOpen(t *testing.T) {
	shared, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	st.Must(t, err)
	defer os.RemoveAll(shared)
	listen := func(network, address string) net.Addr {
		if network == "udp" || network == "unixgram" {
			c, err := net.ListenPacket(network, address)
			st.Must(t, err)
			t.Cleanup(func() { c.Close() })
			return c.LocalAddr()
		}
		l, err := net.Listen(network, address)
		st.Must(t, err)
		t.Cleanup(func() { l.Close() })
		return l.Addr()
	}
	listen("unix", "@"+shared+"/s")
	args := []string{
		"python3", "-c", attempts, fmt.Sprint(listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port), fmt.Sprint(listen("udp", "127.0.0.1:0").(*net.UDPAddr).Port),
		listen("unix", shared+"/s").String(), listen("unixgram", shared+"/d").String(), fmt.Sprint(os.Geteuid()),
	}
	eachWay(t, Config{}, func(t *testing.T, box *Sandbox) {
		st.Need(t, box, "python3")
		if out, _ := st.Output(t, box, sandbox.Spec{Args: args, Dir: t.TempDir(), Mounts: []sandbox.Mount{{Path: shared, Writable: true}}}); out != "finished\n" {
			t.Errorf("these worked: %s", out)
		}
	})
}

func TestRealProgramsWorkWithinTheLimits(t *testing.T) {
	eachWay(t, Config{}, func(t *testing.T, box *Sandbox) {
		for _, c := range [][2]string{
			{"python3", `python3 -c 'import asyncio, mmap, shutil, urllib.request as u; m = mmap.mmap(-1, 8 << 30, mmap.MAP_PRIVATE, 0); asyncio.run(asyncio.sleep(0.1))
open("a", "w"); shutil.copy2("a", "b"); print(u.urlopen("http://site.invalid/").read().decode())'`},
			{"node", `node -e 'const p = new URL(process.env.HTTP_PROXY); new WebAssembly.Memory({initial: 1})
http.get({host: p.hostname, port: p.port, agent: new http.Agent, path: "http://site.invalid/"}, r => r.on("data", d => console.log(""+d)))'`},
			{"curl", "curl -sS http://site.invalid/ && echo"},
		} {
			t.Run(c[0], func(t *testing.T) {
				st.Need(t, box, c[0])
				spec := st.Script(t, c[1])
				spec.Proxy, spec.Limits.Memory, spec.Limits.Processes = st.Echo, 128<<20, 8
				if out, exit := st.Output(t, box, spec); out != "http://site.invalid/\n" || exit.Code != 0 {
					t.Errorf("got %+v: %s", exit, out)
				}
			})
		}
	})
}

func TestFilesWithNoNameCount(t *testing.T) {
	eachWay(t, Config{}, func(t *testing.T, box *Sandbox) {
		st.Need(t, box, "python3")
		for limit, open := range map[sandbox.Limit]string{sandbox.Memory: `os.memfd_create("m")`, sandbox.Disk: `os.open(".", os.O_TMPFILE | os.O_RDWR, 0o600)`} {
			spec := st.Script(t, `python3 -c "$1"`, "import os, time\nfor _ in range(100): os.write("+open+", bytes(1 << 20))\ntime.sleep(5)")
			if spec.Limits.Memory = 48 << 20; limit == sandbox.Disk {
				spec.Limits.Disk = 8 << 20
			}
			if out, exit := st.Output(t, box, spec); exit.Limit != limit {
				t.Errorf("got %+v, want %s: %s", exit, limit, out)
			}
		}
	})
}

func TestWritingStopsAtTheReserve(t *testing.T) {
	box := New(Config{Scratch: t.TempDir(), Floor: 1 << 60})
	spec := st.Script(t, "for i in $(seq 400); do head -c 100000 /dev/urandom > f$i; sleep 0.005; done")
	if out, exit := st.Output(t, box, spec); exit.Limit != sandbox.Reserve {
		t.Errorf("got %+v: %s", exit, out)
	}
}
