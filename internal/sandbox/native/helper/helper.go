//go:build unix

package helper

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"hearth/internal/sandbox/native/proctree"
)

// An init, so that any program with this package in it can be the helper: tests and users of the library too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == Marker {
		syscall.Exit(run())
	}
}

func run() int {
	syscall.CloseOnExec(ControlFD)
	var plan Plan
	pid, handed, err := start(&plan)
	if err != nil {
		kind := Failed
		if errors.Is(err, errNoProgram) {
			kind = NoProgram
		}
		_ = Send(ControlFD, []byte(string(kind)+err.Error()))
		return 1
	}
	_ = Send(ControlFD, []byte{Ready}, handed...) // if Hearth has gone, obey finds out
	for _, fd := range handed {
		syscall.Close(fd)
	}
	if pid == 0 {
		return 0
	}
	exited := make(chan int, 2)
	go func() { exited <- reap(pid) }()
	go func() {
		obey(pid)
		exited <- 128 + int(syscall.SIGKILL)
	}()
	code := <-exited
	if plan.Root == "" { // or else the kernel does it, when the first process of the namespace exits
		killAll(pid)
	}
	return code
}

var errNoProgram = errors.New("no such program")

func start(plan *Plan) (pid int, handed []int, err error) {
	in := os.NewFile(PlanFD, "plan")
	if err := errors.Join(plan.read(in), in.Close()); err != nil {
		return 0, nil, err
	}
	if handed, err = prepare(plan); err != nil {
		return 0, nil, err
	}
	err = limit(unix.RLIMIT_CORE, 0)
	if plan.LargestFile > 0 {
		err = errors.Join(err, limit(unix.RLIMIT_FSIZE, plan.LargestFile))
	}
	if plan.Threads > 0 {
		err = errors.Join(err, limit(unix.RLIMIT_NPROC, plan.Threads))
	}
	if err != nil {
		return 0, nil, err
	}
	// Restrictions bind one thread and its children. This one ends with its
	// goroutine, so the rest of the helper stays out of the command's reach.
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var listener []int
		if listener, err = restrictThread(plan); err == nil && len(plan.Args) > 0 {
			pid, err = spawn(plan)
		}
		handed = append(handed, listener...)
	}()
	<-done
	return pid, handed, err
}

func limit(resource int, to int64) error {
	var r syscall.Rlimit
	if err := syscall.Getrlimit(resource, &r); err != nil {
		return err
	}
	lower(&r.Max, to)
	r.Cur = r.Max
	return syscall.Setrlimit(resource, &r)
}

// lower is generic because systems differ in the type of a limit.
func lower[T int64 | uint64](value *T, to int64) { *value = min(*value, T(to)) }

func spawn(plan *Plan) (int, error) {
	if err := syscall.Chdir(plan.Dir); err != nil {
		return 0, os.NewSyscallError("chdir", err)
	}
	if signal.Ignored(syscall.SIGINT) { // as in a shell's background job, and the command would inherit that
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	}
	for _, path := range Candidates(plan.Args[0], plan.Env) {
		if unix.Access(path, unix.X_OK) != nil {
			continue
		}
		attr := &syscall.ProcAttr{Env: plan.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true}}
		pid, err := syscall.ForkExec(path, plan.Args, attr)
		if !errors.Is(err, syscall.EACCES) && !errors.Is(err, syscall.ENOENT) {
			return pid, err
		}
	}
	return 0, errNoProgram
}

// Candidates lists where a program may be, given the PATH in env.
func Candidates(program string, env []string) (paths []string) {
	if strings.Contains(program, "/") {
		return []string{program}
	}
	for _, pair := range env {
		if dirs, ok := strings.CutPrefix(pair, "PATH="); ok {
			for dir := range strings.SplitSeq(dirs, ":") {
				paths = append(paths, dir+"/"+program)
			}
		}
	}
	return paths
}

// reap collects orphans until the command itself exits.
func reap(command int) int {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case pid == command && status.Signaled():
			return 128 + int(status.Signal())
		case pid == command:
			return status.ExitStatus()
		case errors.Is(err, syscall.ECHILD): // killAll was quicker
			return 128 + int(syscall.SIGKILL)
		}
	}
}

// obey returns when Hearth closes the socket, or dies.
func obey(command int) {
	for {
		message, fds, err := Receive(ControlFD)
		switch {
		case err != nil:
			return
		case message[0] == Interrupt:
			_ = syscall.Kill(-command, syscall.SIGINT)
		case message[0] == Dial && len(message) == 3 && len(fds) == 1:
			go dial(int(message[1])<<8|int(message[2]), fds[0])
		}
	}
}

func dial(port, reply int) {
	defer syscall.Close(reply)
	for family, address := range map[int]syscall.Sockaddr{
		syscall.AF_INET:  &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}},
		syscall.AF_INET6: &syscall.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}},
	} {
		if fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0); err == nil {
			if err = syscall.Connect(fd, address); err == nil {
				_ = Send(reply, []byte{Ready}, fd)
			}
			if syscall.Close(fd); err == nil {
				return
			}
		}
	}
	_ = Send(reply, []byte{Failed})
}

// killAll returns when the helper has no children. It kills whole groups, which
// a fork cannot outrun. None is the helper's: the command has its own session.
func killAll(command int) {
	for {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			break
		}
		if pid > 0 {
			continue
		}
		for _, p := range proctree.Host.Below(os.Getpid()) {
			if p.Group > 1 {
				_ = syscall.Kill(-p.Group, syscall.SIGKILL)
			}
		}
		time.Sleep(time.Millisecond)
	}
	if !adoptsOrphans {
		_ = syscall.Kill(-command, syscall.SIGKILL)
	}
}
