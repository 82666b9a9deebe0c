package local

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"hearth/internal/router"
	"hearth/model"
)

const startAdvice = "If memory ran out, choose a smaller model from `hearth local`. If the model is not understood, update llama.cpp."

// launch is how a llama-server is started.
type launch struct {
	program   string
	arguments []string
	window    int
}

// supervisor keeps at most one llama-server, from its first use until it has
// been idle for long. One that has died is started again by the next use.
type supervisor struct {
	log  *slog.Logger
	open func(router.Access) model.Provider
	idle func() time.Duration
	life context.Context // its end kills the server
	end  context.CancelFunc

	current     atomic.Pointer[process]
	lastProblem atomic.Pointer[string]

	// slot is held while the server is used, which takes one call at a time. It guards the rest.
	slot      chan struct{}
	launched  launch
	client    model.Provider
	access    router.Access
	unload    *time.Timer
	pause     time.Duration // before the start after the next failure
	notBefore time.Time
}

func newSupervisor(log *slog.Logger, open func(router.Access) model.Provider, idle func() time.Duration) *supervisor {
	s := &supervisor{log: log, open: open, idle: idle, slot: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *supervisor) running() bool {
	p := s.current.Load()
	return p != nil && p.ended() == nil
}

// problem returns the last failure, unless the server has worked since.
func (s *supervisor) problem() string {
	if text := s.lastProblem.Load(); text != nil {
		return *text
	}
	return ""
}

// use calls fn with a client of a healthy server.
func (s *supervisor) use(ctx context.Context, l launch, stall time.Duration, fn func(model.Provider) error) error {
	return s.holding(ctx, func() error {
		p, err := s.ready(ctx, l)
		if err != nil {
			return err
		}
		if access := (router.Access{Address: p.url + "/v1", Key: p.key, Stall: stall}); access != s.access {
			s.client, s.access = s.open(access), access
		}
		if err := fn(s.client); err != nil {
			return err
		}
		s.pause = 0
		return nil
	})
}

// load starts the server now, whatever went before.
func (s *supervisor) load(ctx context.Context, l launch) error {
	return s.holding(ctx, func() error {
		s.pause, s.notBefore = 0, time.Time{}
		_, err := s.ready(ctx, l)
		return err
	})
}

func (s *supervisor) holding(ctx context.Context, fn func() error) error {
	select {
	case s.slot <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		if s.unload != nil {
			s.unload.Stop()
		}
		s.unload = time.AfterFunc(s.idle(), s.stopIfFree)
		<-s.slot
	}()
	return fn()
}

func (s *supervisor) stopIfFree() {
	select {
	case s.slot <- struct{}{}:
		s.stop()
		<-s.slot
	default: // its user sets another timer
	}
}

// ready returns a healthy server. If ctx ends first, the model goes on loading for the next caller.
func (s *supervisor) ready(ctx context.Context, l launch) (*process, error) {
	if l.program != s.launched.program || !slices.Equal(l.arguments, s.launched.arguments) {
		s.stop()
		s.launched, s.pause, s.notBefore = l, 0, time.Time{}
	}
	if p := s.current.Load(); p != nil && p.ended() != nil {
		s.fail(p.ended())
	}
	p := s.current.Load()
	if p == nil {
		if time.Now().Before(s.notBefore) {
			return nil, s.unavailable()
		}
		var err error
		if p, err = start(s.life, l); err != nil {
			s.fail(err)
			return nil, s.unavailable()
		}
		s.current.Store(p)
	}
	if err := p.awaitHealth(ctx); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		s.fail(err)
		return nil, s.unavailable()
	}
	s.lastProblem.Store(nil)
	return p, nil
}

// fail lets the first restart be at once, and puts the later ones off, by up to a minute.
func (s *supervisor) fail(err error) {
	s.stop()
	s.log.Warn("the local model's server failed", "restart_in", s.pause, "error", err)
	s.lastProblem.Store(new(err.Error()))
	s.notBefore, s.pause = time.Now().Add(s.pause), min(max(2*s.pause, time.Second), time.Minute)
}

func (s *supervisor) unavailable() error {
	return &model.Error{Class: model.Unavailable, Message: s.problem() + "\n" + startAdvice, RetryAfter: max(time.Until(s.notBefore), 0)}
}

func (s *supervisor) stop() {
	if p := s.current.Load(); p != nil {
		p.stop()
		s.current.Store(nil)
	}
}

// close returns when the server has gone. None can be started afterwards.
func (s *supervisor) close() {
	s.end()
	s.slot <- struct{}{}
	s.stop()
	<-s.slot
}
