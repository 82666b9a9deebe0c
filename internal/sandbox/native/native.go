// Package native is the sandbox that needs no other program. Commands use the
// machine's own programs, confined by namespaces, Landlock and seccomp on
// Linux and by sandbox-exec on macOS. Elsewhere they are not confined.
package native

import (
	"cmp"
	"context"
	"net"
	"os"
	"slices"
	"sync"

	"hearth/chat"
	"hearth/internal/sandbox"
	"hearth/internal/sandbox/supervise"
)

const name = "native"

// Config is what a Sandbox is made from.
type Config struct {
	// Scratch is where the commands' temporary folders go. It is made if needed.
	Scratch string
	// Hidden are folders that stay out of sight even inside one that is shown.
	Hidden []string
	// ReadOnly are folders to show beside the system's. The bin folder of each leads the PATH.
	ReadOnly []string
	// Floor is the free space at which writing is stopped. Zero means supervise.Floor.
	Floor int64
	// Unconfined keeps the limits and gives up the rest.
	Unconfined bool
}

// Sandbox implements sandbox.Sandbox.
type Sandbox struct {
	config Config
	// ways are those to try, the best first.
	ways []way

	mu     sync.Mutex
	chosen *way
	// shown says, by a program's resolved path, whether commands can see it.
	shown sync.Map
	found sync.Map // what Has last said, by program
}

// New does no work until the Sandbox is used.
func New(c Config) *Sandbox {
	c.Floor = cmp.Or(c.Floor, supervise.Floor)
	if c.Unconfined {
		return &Sandbox{config: c, chosen: unconfined("sandbox.backend is none", "Set sandbox.backend to native.")}
	}
	return &Sandbox{config: c, ways: ways()}
}

func unconfined(why, fix string) *way {
	return &way{info: sandbox.Info{
		Name: "none", Proxy: true, Mounts: true, Fix: fix,
		Summary: "Commands are not confined, so each one asks first: " + why + ".",
	}}
}

// way returns the best that works on this machine, trying them the first time.
func (s *Sandbox) way(ctx context.Context) *way {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.chosen != nil {
		return s.chosen
	}
	// A full disk is no reason to settle for less, so it is not remembered.
	dir, err := supervise.Temp(s.config.Scratch)
	if err != nil {
		return &way{info: sandbox.Info{Name: name, Broken: true, Summary: err.Error()}}
	}
	defer os.Remove(dir)
	why := "this system has no way to confine them"
	for _, w := range s.ways {
		err := s.try(context.WithoutCancel(ctx), &w, dir)
		if err == nil {
			s.chosen = &w
			return s.chosen
		}
		why = "the system refused (" + err.Error() + ")"
	}
	s.chosen = unconfined(why, "Install Docker or Podman, and set sandbox.backend to it.")
	return s.chosen
}

// Info implements sandbox.Sandbox.
func (s *Sandbox) Info(ctx context.Context) sandbox.Info { return s.way(ctx).info }

// Inside implements sandbox.Sandbox. Every folder keeps its path.
func (*Sandbox) Inside(dir string) string { return dir }

// Start implements sandbox.Sandbox.
func (s *Sandbox) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	w := s.way(ctx)
	if err := cmp.Or(ctx.Err(), supervise.Check(spec, w.info)); err != nil {
		return nil, err
	}
	for _, m := range spec.Mounts {
		// Renaming a folder on the way to a hidden one would uncover it for the next command.
		if m.Writable && w.info.Confines && slices.ContainsFunc(s.config.Hidden, func(dir string) bool { return supervise.Holds(m.Path, dir) }) {
			return nil, chat.Problemf(chat.ErrForbidden, "The sandbox cannot write to a folder that holds Hearth's data. Choose a narrower one.")
		}
	}
	return s.start(ctx, w, spec)
}

func noProgram() error {
	return chat.Problemf(sandbox.ErrNoProgram, "The sandbox has no such program. One that is installed outside the system's folders needs its folder in sandbox.read_only.")
}

// listenOnHost returns the address of the command's proxy, if it has one.
func listenOnHost(g *supervise.Guard, spec sandbox.Spec) (string, error) {
	if spec.Proxy == nil {
		return "", nil
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	g.Serve(l, spec.Proxy)
	return l.Addr().String(), nil
}
