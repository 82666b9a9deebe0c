package native

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"hearth/internal/sandbox"
	"hearth/internal/sandbox/supervise"
)

type way struct{ info sandbox.Info }

func ways() []way { return nil }

func (*Sandbox) try(context.Context, *way, string) error { return errors.ErrUnsupported }

// Has implements sandbox.Sandbox.
func (*Sandbox) Has(_ context.Context, _, program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

type process struct{ *supervise.Guard }

// start limits time, output and disk, and nothing else.
func (s *Sandbox) start(ctx context.Context, _ *way, spec sandbox.Spec) (sandbox.Process, error) {
	temp, err := supervise.Temp(s.config.Scratch)
	if err != nil {
		return nil, err
	}
	g := supervise.New(ctx, spec.Limits)
	disk := g.Disk(s.config.Floor, spec.Dir, temp)
	proxy, listenErr := listenOnHost(g, spec)
	cmd := exec.CommandContext(g.Context(), spec.Args[0], spec.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = spec.Dir, g.Output(spec.Stdout), g.Output(spec.Stderr), 2*time.Second
	cmd.Env = append(supervise.Env(spec, os.Getenv("PATH"), temp, proxy), "TEMP="+temp, "TMP="+temp)
	cmd.Cancel = func() error { return exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	stdin, err := cmd.StdinPipe()
	if err = errors.Join(err, listenErr); err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		err = noProgram()
	}
	if err != nil {
		g.Kill()
		return nil, errors.Join(err, supervise.Remove(temp))
	}
	supervise.Feed(stdin, spec.Stdin)
	disk.Watch(nil)
	g.Run(func() (int, error) {
		if err := cmd.Wait(); cmd.ProcessState == nil {
			return 0, err
		}
		return cmd.ProcessState.ExitCode(), nil
	}, func() { _ = supervise.Remove(temp) })
	return process{g}, nil
}

func (process) Interrupt() error { return supervise.Unsupported(name, "interrupt a command") }

func (process) Dial(context.Context, int) (net.Conn, error) { return nil, supervise.NoDial(name) }
