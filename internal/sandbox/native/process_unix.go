//go:build unix

package native

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"hearth/chat"
	"hearth/internal/sandbox"
	"hearth/internal/sandbox/native/helper"
	"hearth/internal/sandbox/native/proctree"
	"hearth/internal/sandbox/supervise"
)

// way is one way to confine a command. Its functions may be nil.
type way struct {
	info sandbox.Info
	// trial is a command that shows whether it works. Without one the helper does all but start it.
	trial []string
	// plan completes p.plan, its environment too, and may change how the helper starts.
	plan func(p *process) error
	// attach takes the files that came with helper.Ready, which stay open until the end.
	attach func(p *process, handed []*os.File) error
}

// process is a helper and its command.
type process struct {
	*supervise.Guard
	box  *Sandbox
	way  *way
	spec sandbox.Spec
	// scratch is removed at the end. It holds temp, the command's temporary folder.
	scratch, temp string
	plan          helper.Plan
	cmd           *exec.Cmd
	control       *os.File
	handed        []*os.File
	// The helper is process root in proc.
	proc proctree.Proc
	root int
}

func (s *Sandbox) try(ctx context.Context, w *way, dir string) error {
	p, err := s.start(ctx, w, sandbox.Spec{Args: w.trial, Dir: dir})
	if err != nil {
		return err
	}
	exit, err := p.Wait()
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("exit code %d", exit.Code)
	}
	return err
}

func (s *Sandbox) start(ctx context.Context, w *way, spec sandbox.Spec) (_ sandbox.Process, err error) {
	p := &process{box: s, way: w, spec: spec, proc: proctree.Host}
	if p.scratch, err = supervise.Temp(s.config.Scratch); err != nil {
		return nil, err
	}
	p.Guard, p.temp = supervise.New(ctx, spec.Limits), filepath.Join(p.scratch, "tmp")
	disk := p.Disk(s.config.Floor, spec.Dir, p.scratch)
	p.plan = helper.Plan{Args: spec.Args, Dir: spec.Dir, LargestFile: disk.LargestFile()}
	if err := p.launch(); err != nil {
		if p.Kill(); p.cmd != nil && p.cmd.Process != nil {
			p.hangUp()
			_ = p.cmd.Wait()
		}
		p.release()
		return nil, err
	}
	p.WatchUsage(p.usage)
	disk.Watch(func() int64 { return p.proc.Unlinked(p.proc.Below(p.root)) })
	p.Go(func() {
		<-p.Context().Done()
		p.hangUp()
	})
	p.Run(func() (int, error) {
		err := p.cmd.Wait()
		if p.cmd.ProcessState == nil {
			return 0, err
		}
		disk.Check()
		if code := p.cmd.ProcessState.ExitCode(); code >= 0 {
			return code, nil
		}
		return 128 + int(syscall.SIGKILL), nil
	}, p.release)
	return p, nil
}

// launch starts the helper, and returns when that has started the command.
func (p *process) launch() (err error) {
	self := "/proc/self/exe" // still there after an upgrade has replaced the file
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return err
		}
	}
	p.cmd = &exec.Cmd{
		Path: self, Args: []string{helper.Marker}, Env: []string{"GOMAXPROCS=1"}, Dir: "/",
		Stdout: p.Output(p.spec.Stdout), Stderr: p.Output(p.spec.Stderr),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if supervise.SameWriter(p.spec) {
		p.cmd.Stderr = p.cmd.Stdout
	}
	if runtime.GOOS != "linux" || !p.way.info.Confines {
		p.cmd.WaitDelay = 2 * time.Second // a process that got away may hold the pipes
	}
	plan := p.way.plan
	if plan == nil {
		plan = (*process).planOnHost
	}
	if err := os.Mkdir(p.temp, 0o700); err != nil {
		return err
	}
	if err := plan(p); err != nil {
		return err
	}
	if err := p.spawn(); err != nil {
		return err
	}
	var message []byte
	message, p.handed, err = receive(p.control)
	switch {
	case err != nil:
		return fmt.Errorf("start the sandbox: %w", err)
	case message[0] == helper.NoProgram:
		return noProgram()
	case message[0] != helper.Ready:
		return chat.Problemf(chat.ErrUnavailable, "The command could not start: %s.", message[1:])
	case p.way.attach != nil:
		return p.way.attach(p, p.handed)
	}
	return nil
}

func (p *process) spawn() error {
	ours, theirs, err := pair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	p.control = ours
	planOut, planIn, err := os.Pipe()
	if err != nil {
		return err
	}
	defer planIn.Close()
	p.cmd.ExtraFiles = []*os.File{theirs, planOut}
	stdin, err := p.cmd.StdinPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if planOut.Close(); err != nil {
		return err
	}
	p.root = p.cmd.Process.Pid
	supervise.Feed(stdin, p.spec.Stdin)
	return p.plan.Write(planIn)
}

// planOnHost is for a command that shares the machine's network, where its proxy needs a real port.
func (p *process) planOnHost() error {
	proxy, err := listenOnHost(p.Guard, p.spec)
	p.plan.Env = supervise.Env(p.spec, p.box.path(), p.temp, proxy)
	return err
}

// hangUp has the helper kill everything.
func (p *process) hangUp() {
	_ = withSocket(p.control, func(fd int) error { return syscall.Shutdown(fd, syscall.SHUT_RDWR) })
}

func (p *process) release() {
	for _, f := range append(p.handed, p.control) {
		f.Close()
	}
	_ = supervise.Remove(p.scratch) // what is left goes at the next start
}

func (p *process) usage() (u supervise.Usage) {
	all := p.proc.Below(p.root)
	for _, each := range all {
		u.Memory += each.Resident
		u.Threads += each.Threads
	}
	u.Processes = len(all)
	if limits := p.spec.Limits; limits.Memory <= 0 || limits.Processes > 0 && u.Processes > limits.Processes {
		return u
	}
	if u.Memory > p.spec.Limits.Memory {
		u.Memory = 0
		for _, each := range all {
			u.Memory += p.proc.Share(each)
		}
	}
	u.Memory += p.proc.InMemory(all)
	return u
}

// Interrupt implements sandbox.Process.
func (p *process) Interrupt() error {
	return withSocket(p.control, func(fd int) error { return helper.Send(fd, []byte{helper.Interrupt}) })
}

// Dial implements sandbox.Process. The helper connects, as it is in the command's network.
func (p *process) Dial(ctx context.Context, port int) (net.Conn, error) {
	if !p.way.info.Dial {
		return nil, supervise.NoDial(p.way.info.Name)
	}
	refused := chat.Problemf(chat.ErrUnavailable, "No server in the sandbox listens on port %d.", port)
	if port < 1 || port > 65535 || p.plan.Proxy && port == helper.ProxyPort {
		return nil, refused
	}
	ours, theirs, err := pair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer context.AfterFunc(ctx, func() {
		_ = withSocket(ours, func(fd int) error { return syscall.Shutdown(fd, syscall.SHUT_RDWR) })
	})()
	// If the command has ended, no answer comes.
	_ = withSocket(p.control, func(fd int) error {
		return helper.Send(fd, []byte{helper.Dial, byte(port >> 8), byte(port)}, int(theirs.Fd()))
	})
	theirs.Close()
	if _, handed, _ := receive(ours); len(handed) == 1 {
		defer handed[0].Close()
		return net.FileConn(handed[0])
	}
	return nil, errors.Join(ctx.Err(), refused)
}

func pair() (ours, theirs *os.File, err error) {
	fds, err := helper.Pair()
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "sandbox"), os.NewFile(uintptr(fds[1]), "sandbox"), nil
}

func receive(socket *os.File) (message []byte, handed []*os.File, err error) {
	err = withSocket(socket, func(fd int) error {
		var fds []int
		message, fds, err = helper.Receive(fd)
		for _, fd := range fds {
			handed = append(handed, os.NewFile(uintptr(fd), "sandbox"))
		}
		return err
	})
	return message, handed, err
}

// withSocket keeps the descriptor from being closed and reused while use runs.
func withSocket(f *os.File, use func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = use(int(fd)) }); closed != nil {
		return closed
	}
	return err
}
