package meaning

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"hearth/internal/router"
)

// remotePatience is how long a person waits for a provider's vector.
const remotePatience = time.Second

// remote is a provider's model. After a failure nobody waits for it for a while.
type remote struct {
	name   string
	router *router.Router

	mu        sync.Mutex
	setback   setback
	measured  bool
	unrelated float32 // the cosine of texts that have nothing in common, which differs much by model
}

// strangers are sent with the first call, to measure unrelated.
func strangers() []string {
	return []string{"The invoice is due at the end of the quarter.", "How do owls see in the dark?", "We painted the fence green.", "Restart the router first."}
}

func (r *remote) Name() string { return r.name }

func (r *remote) Embed(ctx context.Context, need Need, texts ...string) ([][]float32, error) {
	r.mu.Lock()
	last, measured := r.setback, r.measured
	r.mu.Unlock()
	limited, n := ctx, len(texts)
	if need == Now {
		if last.resting() {
			return nil, last.err
		}
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, remotePatience)
		defer cancel()
	}
	if !measured {
		texts = slices.Concat(texts, strangers())
	}
	vectors, err := r.router.Embed(limited, router.Call{Model: r.name, Purpose: "embeddings", Unattended: need != Now}, texts)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s took more than %v to answer", r.name, remotePatience)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.setback.note(err); err != nil {
		return nil, err
	}
	for _, v := range vectors {
		length := max(float32(math.Sqrt(float64(Cosine(v, v)))), math.SmallestNonzeroFloat32)
		for i := range v {
			v[i] /= length
		}
	}
	if probes := vectors[n:]; len(probes) > 0 {
		r.measured, r.unrelated = true, 0
		for i, v := range probes {
			r.unrelated += min(Cosine(v, probes[(i+1)%len(probes)]), 0.9) / float32(len(probes))
		}
	}
	return vectors[:n], nil
}

func (r *remote) Calibrate(cosine float32) float32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return (cosine - r.unrelated) / (1 - r.unrelated)
}

func (r *remote) State() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.setback.err != nil:
		return State{Phase: Failed, Problem: r.setback.err.Error()}
	case r.measured:
		return State{Phase: Ready}
	}
	return State{Phase: Idle}
}

// Cosine returns that of two unit vectors of one size.
func Cosine(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
