// Package supervise is what the sandbox's back ends share: it holds a running
// command to its limits, and tells how it ended.
package supervise

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"hearth/internal/config"
	"hearth/internal/sandbox"
)

// killed is the exit code after SIGKILL.
const killed = 137

// Guard watches one command. It is the Wait and Kill of a sandbox.Process.
type Guard struct {
	limits  sandbox.Limits
	ctx     context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup

	writing sync.Mutex
	written int64

	done chan struct{}
	exit sandbox.Exit
	err  error
}

// ended is the cause of a Guard's context when the caller's did not end it.
type ended struct{ limit sandbox.Limit }

func (ended) Error() string { return "the command has ended" }

// New returns a Guard for a command that is about to start. Limits that are not
// positive do not apply. The caller goes on to Run, or else calls Kill.
func New(ctx context.Context, limits sandbox.Limits) *Guard {
	g := &Guard{limits: limits, done: make(chan struct{})}
	g.ctx, g.stop = context.WithCancelCause(ctx)
	return g
}

// Context ends when the command has ended or must.
func (g *Guard) Context() context.Context { return g.ctx }

// Go runs fn, which must return when Context ends. Wait waits for it.
func (g *Guard) Go(fn func()) { g.workers.Go(fn) }

// Run starts the clock and returns. wait blocks until the command has ended,
// and ends it when Context does. release, if set, runs last of all.
func (g *Guard) Run(wait func() (code int, err error), release func()) {
	if g.limits.Time > 0 {
		g.Go(func() {
			if g.sleep(g.limits.Time) {
				g.Exceed(sandbox.Time)
			}
		})
	}
	go func() {
		defer close(g.done)
		g.exit.Code, g.err = wait()
		if g.ctx.Err() != nil && g.err == nil {
			g.exit.Code = killed
		}
		g.Kill()
		g.workers.Wait()
		if cause, ours := context.Cause(g.ctx).(ended); ours { //nolint:errorlint // never wrapped
			g.exit.Limit, g.exit.Reason = cause.limit, g.reason(cause.limit)
		} else {
			g.err = g.ctx.Err()
		}
		if release != nil {
			release()
		}
	}()
}

// Wait implements sandbox.Process.
func (g *Guard) Wait() (sandbox.Exit, error) {
	<-g.done
	return g.exit, g.err
}

// Kill implements sandbox.Process.
func (g *Guard) Kill() { g.stop(ended{}) }

// Exceed ends the command for passing a limit, unless something ended it before.
func (g *Guard) Exceed(limit sandbox.Limit) { g.stop(ended{limit}) }

func (g *Guard) reason(limit sandbox.Limit) string {
	var what string
	switch limit {
	case sandbox.Time:
		what = fmt.Sprintf("ran for more than %v", g.limits.Time)
	case sandbox.Memory:
		what = fmt.Sprintf("used more than %v of memory", config.Size(g.limits.Memory))
	case sandbox.Disk:
		what = fmt.Sprintf("filled the %v that its files may take", config.Size(g.limits.Disk))
	case sandbox.Output:
		what = fmt.Sprintf("printed more than %v", config.Size(g.limits.Output))
	case sandbox.Processes:
		what = fmt.Sprintf("had more than %d processes, or too many threads", g.limits.Processes)
	case sandbox.Reserve:
		return "The command was stopped because the disk is nearly full. Free some space and try again."
	default:
		return ""
	}
	return fmt.Sprintf("The command was stopped because it %s (the setting sandbox.%s).", what, limit)
}

// sleep reports whether the command is still to run after d.
func (g *Guard) sleep(d time.Duration) bool {
	select {
	case <-g.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Output wraps one of the command's writers, which may be nil. The result never fails.
func (g *Guard) Output(w io.Writer) io.Writer { return output{g, w} }

type output struct {
	*Guard
	to io.Writer
}

func (o output) Write(p []byte) (int, error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	kept := p
	if room := o.limits.Output - o.written; o.limits.Output > 0 && int64(len(p)) > room {
		kept = p[:room]
		o.Exceed(sandbox.Output)
	}
	o.written += int64(len(kept))
	if o.to != nil && len(kept) > 0 {
		_, _ = o.to.Write(kept) // a reader that has gone away must not stall the command
	}
	return len(p), nil
}

// Usage is what a command's processes take together.
type Usage struct {
	Memory             int64
	Processes, Threads int
}

// ThreadsPerProcess turns the limit on processes into one on threads.
const ThreadsPerProcess = 16

// The bounds on the pause between two measurements, which grows while nothing changes.
const (
	busyPause = 10 * time.Millisecond
	idlePause = 100 * time.Millisecond
)

// WatchUsage enforces the limits on memory and processes where the system does not.
func (g *Guard) WatchUsage(measure func() Usage) {
	g.Go(func() {
		var last Usage
		for pause := busyPause; g.sleep(pause); {
			began := time.Now()
			now := measure()
			if most := g.limits.Processes; most > 0 && (now.Processes > most || now.Threads > most*ThreadsPerProcess) {
				g.Exceed(sandbox.Processes)
			}
			if g.limits.Memory > 0 && now.Memory > g.limits.Memory {
				g.Exceed(sandbox.Memory)
			}
			if pause = min(2*pause, idlePause); now.Threads > last.Threads || now.Memory > last.Memory+1<<20 {
				pause = busyPause
			}
			pause, last = max(pause, min(10*time.Since(began), 3*idlePause)), now
		}
	})
}
