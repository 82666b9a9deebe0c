package router

import (
	"context"
	"errors"
	"sync"
)

var errPreempted = errors.New("a person's call came first")

// lane gives a local server, which may have only one slot, to the calls that people wait for.
type lane struct {
	mu       sync.Mutex
	attended int
	clear    chan struct{} // closed when the last attended call leaves
	yielding map[context.Context]context.CancelCauseFunc
}

// enter admits a call, which must then leave. An unattended one waits for its
// turn, and its context ends with errPreempted when an attended one enters.
func (l *lane) enter(ctx context.Context, unattended bool) (_ context.Context, leave func(), _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !unattended {
		if l.attended++; l.attended == 1 {
			l.clear = make(chan struct{})
		}
		for _, cancel := range l.yielding {
			cancel(errPreempted)
		}
		return ctx, l.leaveAttended, nil
	}

	for l.attended > 0 && ctx.Err() == nil {
		cleared := l.clear
		l.mu.Unlock()
		select {
		case <-cleared:
		case <-ctx.Done():
		}
		l.mu.Lock()
	}
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	if l.yielding == nil {
		l.yielding = map[context.Context]context.CancelCauseFunc{}
	}
	l.yielding[ctx] = cancel
	return ctx, func() {
		cancel(nil)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.yielding, ctx)
	}, nil
}

func (l *lane) leaveAttended() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attended--; l.attended == 0 {
		close(l.clear)
	}
}
