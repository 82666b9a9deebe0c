// Package sandbox runs commands that a model wrote, where they can do no harm.
// This package is the interface. Each back end is a package below it, choose
// picks one from the settings, and sandboxtest is the suite that they all pass.
package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

// Sandbox starts commands. It is safe for concurrent use.
type Sandbox interface {
	// Start returns once the command runs. It is killed when ctx ends, so one
	// that outlives a call needs a context that does too.
	Start(ctx context.Context, spec Spec) (Process, error)
	// Has reports whether a template has a program on its PATH. It is cheap to ask again.
	Has(ctx context.Context, template, program string) bool
	// Inside returns where a work folder appears to a command.
	Inside(dir string) string
	// Info says what this sandbox can do. It is cheap to ask again.
	Info(ctx context.Context) Info
}

// Process is a command and all that it started. They end together: when the
// command exits, whatever it left running is killed.
type Process interface {
	// Wait returns once all have ended and all output is written. It may be
	// called often, or never. Its error is the sandbox's own failure, or that of
	// the context if that ended the command.
	Wait() (Exit, error)
	// Interrupt does what Ctrl-C would.
	Interrupt() error
	// Kill ends them all, and does not wait.
	Kill()
	// Dial connects to a server that listens on a loopback port inside.
	Dial(ctx context.Context, port int) (net.Conn, error)
}

// The templates. A back end that uses the machine's own programs treats them alike.
const (
	Default     = "default"
	DataScience = "data-science"
	Browser     = "browser"
)

// Spec is a command.
type Spec struct {
	// Args begins with the program, which is looked for on the PATH inside.
	Args []string
	// Dir is the work folder, which must exist. The command starts in it and may write to it.
	Dir string
	// Mounts are further folders.
	Mounts []Mount
	// Env is KEY=value pairs. Nothing is inherited from Hearth. Unless Env sets
	// them, there are also PATH, LANG, TMPDIR, and a HOME that is temporary.
	Env []string
	// Stdin may be nil. Wait does not wait for a Read, so close a pipe afterwards.
	Stdin io.Reader
	// Stdout and Stderr get output as it comes, one Write at a time between the
	// two, which must not block for good. Nil discards.
	Stdout, Stderr io.Writer
	Limits         Limits
	// Template is empty for Default.
	Template string
	// Proxy, if set, is the only way out. HTTP_PROXY and its kin name an address
	// inside, and each connection to it is handed to Proxy on a goroutine of its
	// own. The connection is closed when Proxy returns or the command ends.
	Proxy func(net.Conn)
}

// Mount is a folder of the machine. It appears under its own, absolute, path.
type Mount struct {
	Path     string
	Writable bool
}

// Limits bound a Process as a whole. A zero field takes the setting.
type Limits struct {
	Time time.Duration
	// Memory is bytes in use; address space that is merely reserved is free.
	Memory int64
	// Disk is the bytes in the work folder and the temporary one.
	Disk int64
	// Output is the bytes of Stdout and Stderr together.
	Output    int64
	Processes int
}

// Unlimited lifts a limit, such as the time of a background job.
const Unlimited = -1

// Limit names what ended a command. Its setting is "sandbox." and the name,
// but for Reserve.
type Limit string

// The limits.
const (
	Time      Limit = "time"
	Memory    Limit = "memory"
	Disk      Limit = "disk"
	Output    Limit = "output"
	Processes Limit = "processes"
	// Reserve is the room on the disk that Hearth keeps for messages.
	Reserve Limit = "reserve"
)

// Exit is how a command ended.
type Exit struct {
	// Code is 128 and the signal's number for a command that a signal ended, so 137 after Kill.
	Code int
	// Limit is empty unless one ended the command.
	Limit Limit
	// Reason says so in a sentence, for the person and the model.
	Reason string
}

// Info describes a sandbox as it is on this machine.
type Info struct {
	// Name is that of the back end.
	Name string
	// Confines is false if commands have Hearth's own reach. Each must then be approved.
	Confines bool
	// Proxy, Dial and Mounts say whether these work. If not, using them fails with ErrUnsupported.
	Proxy, Dial, Mounts bool
	// Summary is a sentence for the doctor, and Fix another if something could be better.
	Summary, Fix string
	// Broken means that no command can start, for the reason in Summary.
	Broken bool
}

// The kinds of error. Each comes as a chat.Problem that says more.
var (
	// ErrUnsupported is for what a back end cannot do.
	ErrUnsupported = errors.ErrUnsupported
	// ErrNoProgram is for a program that is not there. A back end that cannot
	// tell before it starts gives exit code 127 instead.
	ErrNoProgram = errors.New("no such program in the sandbox")
)

// Run starts a command and waits for it.
func Run(ctx context.Context, s Sandbox, spec Spec) (Exit, error) {
	p, err := s.Start(ctx, spec)
	if err != nil {
		return Exit{}, err
	}
	return p.Wait()
}
