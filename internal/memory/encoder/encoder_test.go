package encoder

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"
)

// samples have lengths on both sides of each block, chunk and limit.
func samples() (texts []string) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{300, 0, 1, 2, 5, 13, 14, 15, 45, 46, 47, 49, 95, 108} {
		var text []byte
		for range n {
			text = append(text, byte('a'+random.IntN(26)), ' ')
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestEmbedAgreesWithPlainBERT(t *testing.T) {
	m := newTiny(t, false)
	e := open(t, m.Model, m.dir)
	for i, got := range must(e.Embed(t.Context(), samples()...)) {
		ids, want := e.Tokens(samples()[i]), make([]float64, m.Dimensions)
		for _, state := range m.forward(ids, len(ids)) {
			for i, v := range state {
				want[i] += v
			}
		}
		if cosine := dot(got, want) / math.Sqrt(dot(want, want)); !(cosine > 0.9997 && math.Abs(dot(got, got)-1) < 1e-5) {
			t.Errorf("%d tokens: cosine %v, squared length %v", len(ids), cosine, dot(got, got))
		}
	}
}

func TestScoreAgreesWithPlainBERT(t *testing.T) {
	m := newTiny(t, true)
	e := open(t, m.Model, m.dir)
	for _, limit := range []int{9, 1000} {
		for i, got := range must(e.ScoreWithin(t.Context(), limit, "why not", samples()...)) {
			pooled := m.linear("pooler.dense", m.forward(e.tokenizer.Pair(nil, "why not", samples()[i], min(limit, m.MaxTokens)))[0])
			for i, v := range pooled {
				pooled[i] = math.Tanh(v)
			}
			if want := m.linear("classifier", pooled)[0]; !(math.Abs(float64(got)-want) < 0.04) {
				t.Errorf("passage %d within %d: score %v, want %v", i, limit, got, want)
			}
		}
	}
}

func TestResultsIgnoreCompany(t *testing.T) {
	m := newTiny(t, false)
	e := open(t, m.Model, m.dir)
	batch := must(e.Embed(t.Context(), samples()...))
	var callers sync.WaitGroup
	for i, text := range slices.Backward(samples()) {
		callers.Go(func() {
			if alone := must(e.Embed(t.Context(), text)); !reflect.DeepEqual(alone[0], batch[i]) {
				t.Errorf("text %d has another vector alone than in a batch", i)
			}
		})
	}
	callers.Wait()
}

func TestCancelStopsABatch(t *testing.T) {
	m := newTiny(t, false)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := each(ctx, open(t, m.Model, m.dir), make([]string, 10_000), func(*scratch, string) int { cancel(); return 0 })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want the cancellation", err)
	}
}

func TestCloseWhileInUse(t *testing.T) {
	m := newTiny(t, false)
	e := open(t, m.Model, m.dir)
	var closer sync.WaitGroup
	defer closer.Wait()
	closer.Go(func() { _ = e.Close() })
	var err error
	for err == nil {
		_, err = e.Embed(t.Context(), samples()...)
	}
	if !errors.Is(err, ErrClosed) || e.Count("a") != 0 {
		t.Errorf("error %v and count %d, want ErrClosed and 0", err, e.Count("a"))
	}
}

func TestWrongUse(t *testing.T) {
	embedder, reranker := newTiny(t, false), newTiny(t, true)
	e, r := open(t, embedder.Model, embedder.dir), open(t, reranker.Model, reranker.dir)
	if _, err := e.Score(t.Context(), "a", "b"); err == nil {
		t.Error("an embedder scored")
	}
	if _, err := r.Embed(t.Context(), "a"); err == nil {
		t.Error("a reranker embedded")
	}
	if _, err := r.ScoreWithin(t.Context(), 0, "a", "b"); err == nil {
		t.Error("scored within no tokens")
	}
	if none, err := e.Embed(t.Context()); len(none) != 0 || err != nil {
		t.Errorf("no texts gave %v, %v", none, err)
	}
}
