package host

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"hearth/internal/store"
)

type service struct {
	name string
	run  func(context.Context) error
}

// Go has run called for as long as Hearth serves. A command that holds the
// data folder for a moment runs no services. If run fails it is started again,
// with back-off; if it returns nil it is done.
func (h *Host) Go(name string, run func(context.Context) error) {
	h.services = append(h.services, service{name, run})
}

// Run runs the services, and returns when ctx has ended and they all have.
func (h *Host) Run(ctx context.Context) {
	var all sync.WaitGroup
	for _, s := range h.services {
		all.Go(func() {
			for pause := time.Second; ; pause = min(2*pause, 5*time.Minute) {
				err := s.once(ctx)
				if err == nil || ctx.Err() != nil {
					return
				}
				h.Log.Error("a service failed", "service", s.name, "restart_in", pause, "error", err)
				if !store.Sleep(ctx, pause) {
					return
				}
			}
		})
	}
	all.Wait()
}

func (s service) once(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return s.run(ctx)
}
