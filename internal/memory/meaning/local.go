package meaning

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"hearth/internal/memory/encoder"
)

// loadPatience is how long, from its start, people wait for the loading of a model.
const loadPatience = 300 * time.Millisecond

// setback is a failure, and the growing pause that follows it.
type setback struct {
	err   error
	pause time.Duration
	until time.Time
}

func (s *setback) note(err error) {
	if err == nil {
		*s = setback{}
		return
	}
	s.err, s.pause = err, min(max(2*s.pause, 10*time.Second), 15*time.Minute)
	s.until = time.Now().Add(s.pause)
}

func (s *setback) resting() bool { return time.Now().Before(s.until) }

// local is a model that runs in the process.
type local struct {
	models  *Models
	model   encoder.Model
	encoder atomic.Pointer[encoder.Encoder]

	mu               sync.Mutex
	loading          chan struct{} // closed when the load in progress ends
	began            time.Time
	downloaded, size int64
	setback          setback
}

func (l *local) Name() string                     { return l.model.Name }
func (l *local) Calibrate(cosine float32) float32 { return cosine }

func (l *local) Embed(ctx context.Context, need Need, texts ...string) ([][]float32, error) {
	e, err := l.await(ctx, need)
	if err != nil {
		return nil, err
	}
	if need != Background {
		return e.Embed(ctx, texts...)
	}
	vectors := make([][]float32, 0, len(texts))
	for _, text := range texts {
		one, err := e.Embed(ctx, text)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, one...)
		runtime.Gosched()
	}
	return vectors, nil
}

func (l *local) await(ctx context.Context, need Need) (*encoder.Encoder, error) {
	if e := l.encoder.Load(); e != nil {
		return e, nil
	}
	loading, began, err := l.start(need)
	if err != nil {
		return nil, err
	}
	var expired <-chan time.Time
	if need == Now {
		expired = time.After(loadPatience - time.Since(began))
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-expired:
		return nil, errNotReady
	case <-loading:
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.encoder.Load(), l.setback.err
}

// start begins a load, unless one has begun or the last failed a moment ago.
func (l *local) start(need Need) (loading chan struct{}, began time.Time, err error) {
	m := l.models
	m.mu.Lock() // so that Close waits for every load
	defer m.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.loading != nil:
		return l.loading, l.began, nil
	case m.lifetime.Err() != nil:
		return nil, began, encoder.ErrClosed
	case l.setback.resting():
		return nil, began, l.setback.err
	}
	if dir, err := m.Hub.Dir(); need == Now && !m.Serving() && (err != nil || !l.model.Present(dir)) {
		return nil, began, errNotReady
	}
	l.loading, l.began = make(chan struct{}), time.Now()
	m.loads.Go(l.load)
	return l.loading, l.began, nil
}

func (l *local) load() {
	m := l.models
	var e *encoder.Encoder
	dir, err := encoder.Fetch(m.lifetime, l.model, m.Hub, l.progress)
	if err == nil {
		e, err = encoder.Open(l.model, dir)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.encoder.Store(e)
	l.setback.note(err)
	close(l.loading)
	if l.downloaded, l.size = 0, 0; err != nil {
		if l.loading = nil; m.lifetime.Err() == nil {
			m.Log.Warn("search must do without a model for now", "model", l.model.Name, "retry_in", l.setback.pause, "error", err)
		}
	}
}

func (l *local) progress(done, size int64) {
	const steps = 5
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size == 0 || done*steps/size > l.downloaded*steps/size {
		l.models.Log.Info("downloading a model for search", "model", l.model.Name, "percent", done*100/size, "of_MB", size/1e6)
	}
	l.downloaded, l.size = done, size
}

func (l *local) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.encoder.Load() != nil:
		return State{Phase: Ready}
	case l.size > 0:
		return State{Phase: Downloading, Downloaded: l.downloaded, Size: l.size}
	case l.setback.err != nil:
		return State{Phase: Failed, Problem: l.setback.err.Error()}
	}
	return State{Phase: Idle}
}
