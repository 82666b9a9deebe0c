package router

import (
	"cmp"
	"context"
	"sync"
	"time"

	"hearth/internal/router/catalog"
	"hearth/model"
)

const (
	describeTime = 2 * time.Second
	// How long a server's answer about a model is kept, and how long its silence.
	keepAnswer  = 15 * time.Minute
	keepSilence = time.Minute
)

// knowledge is what has been found out about a model on one server.
type knowledge struct {
	mu      sync.Mutex
	told    int // the window, as the server described it
	learned int // the window, as the server named it in refusing a prompt
	stale   time.Time
	refuses refusals
}

type place struct{ model, address string }

func (r *Router) knowledge(t target) *knowledge {
	if t.trial {
		return new(knowledge)
	}
	return entry[knowledge](&r.models, place{t.full, t.Address})
}

func (k *knowledge) update(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
}

// window returns a model's context in tokens, or 0.
func (r *Router) window(ctx context.Context, t target) int {
	if set := r.settings.Get().Window; set > 0 {
		return set
	}
	k := r.knowledge(t)
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().After(k.stale) {
		key, _ := r.keys.pick(t, t.keys())
		told, err := r.describe(context.WithoutCancel(ctx), t, key)
		if told > 0 && k.told > 0 && told != k.told {
			k.learned = 0 // the server was started with another window
		}
		k.told, k.stale = cmp.Or(told, k.told), time.Now().Add(keepAnswer)
		if err != nil {
			k.stale = time.Now().Add(keepSilence)
		}
	}
	if window := cmp.Or(k.learned, k.told); window > 0 {
		return window
	}
	limits, _ := catalog.Find(r.limits, t.full)
	return limits.Window
}

func (r *Router) describe(ctx context.Context, t target, key string) (window int, err error) {
	describer, ok := r.client(t.Server, key).(model.Describer)
	if !ok {
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, describeTime)
	defer cancel()
	info, err := describer.Describe(ctx, t.model)
	return info.Window, err
}
