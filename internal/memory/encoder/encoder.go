// Package encoder runs small BERT models in the process, to embed text and to
// rerank passages.
//
// [Fetch] downloads a model and [Open] loads it. The first Open converts the
// published files into one of 8-bit weights, which later ones only map.
package encoder

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"hearth/internal/memory/encoder/token"
)

// ErrClosed is returned by an Encoder after Close.
var ErrClosed = errors.New("the encoder is closed")

// Encoder is a loaded model. It is safe for concurrent use. A text's result does
// not depend on the others in its call.
type Encoder struct {
	model   Model
	scratch sync.Pool

	mu        sync.RWMutex // held for reading while the mapped file is in use
	tokenizer *token.Tokenizer
	bert      *bert // nil once closed
	release   func() error
}

// Open loads a model from the folder of models. It uses no network. The error
// wraps fs.ErrNotExist if the model is yet to be fetched.
func Open(m Model, dir string) (*Encoder, error) {
	data, release, err := load(m, dir)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", m.Name, err)
	}
	all := unpack(data)
	e := &Encoder{model: m, bert: all.bert(m), release: release}
	e.scratch.New = func() any { return new(scratch) }
	if e.tokenizer, err = all.tokenizer(); err != nil {
		return nil, errors.Join(fmt.Errorf("load %s: %w", m.Name, err), release())
	}
	return e, nil
}

// Close waits for the texts that are being encoded, and frees the model.
func (e *Encoder) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.bert == nil {
		return nil
	}
	release := e.release
	e.bert, e.tokenizer, e.release = nil, nil, nil
	return release()
}

// Model returns the model that was opened.
func (e *Encoder) Model() Model { return e.model }

// Embed returns a unit vector for each text. It reads up to the model's MaxTokens of each.
func (e *Encoder) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	if e.model.reranks {
		return nil, fmt.Errorf("%s is a reranker and cannot embed", e.model.Name)
	}
	return each(ctx, e, texts, func(s *scratch, text string) []float32 {
		s.ids = e.tokenizer.Single(s.ids[:0], text, e.model.MaxTokens)
		return e.bert.embedding(s)
	})
}

// Score returns how well each passage answers query, as a reranker's logit:
// from about -11 for unrelated text to 11.
func (e *Encoder) Score(ctx context.Context, query string, passages ...string) ([]float32, error) {
	return e.ScoreWithin(ctx, e.model.MaxTokens, query, passages...)
}

// ScoreWithin is Score with a lower limit on the tokens of the query and a passage
// together, which bounds its time. The longer of the two is cut first.
func (e *Encoder) ScoreWithin(ctx context.Context, maxTokens int, query string, passages ...string) ([]float32, error) {
	const least = 5 // three marks, and a token of each text
	if !e.model.reranks {
		return nil, fmt.Errorf("%s is not a reranker", e.model.Name)
	}
	if maxTokens < least {
		return nil, fmt.Errorf("a limit of %d tokens leaves nothing to score; give at least %d", maxTokens, least)
	}
	return each(ctx, e, passages, func(s *scratch, passage string) float32 {
		var second int
		s.ids, second = e.tokenizer.Pair(s.ids[:0], query, passage, min(maxTokens, e.model.MaxTokens))
		return e.bert.relevance(s, second)
	})
}

// Count returns the number of tokens in all of text, without the two marks that
// Embed adds. After Close it returns 0.
func (e *Encoder) Count(text string) (n int) {
	e.ifOpen(func() { n = e.tokenizer.Count(text) })
	return n
}

// Tokens returns the ids that Embed reads for text. After Close it returns none.
func (e *Encoder) Tokens(text string) (ids []int32) {
	e.ifOpen(func() { ids = e.tokenizer.Single(nil, text, e.model.MaxTokens) })
	return ids
}

func (e *Encoder) ifOpen(use func()) (open bool) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.bert != nil {
		use()
	}
	return e.bert != nil
}

// each encodes the texts on all cores, and stops between texts if ctx ends.
func each[T any](ctx context.Context, e *Encoder, texts []string, encode func(*scratch, string) T) ([]T, error) {
	results := make([]T, len(texts))
	var taken, done atomic.Int64
	work := func() {
		s := e.scratch.Get().(*scratch)
		defer e.scratch.Put(s)
		for ctx.Err() == nil {
			i := int(taken.Add(1) - 1)
			if i >= len(texts) || !e.ifOpen(func() { results[i] = encode(s, texts[i]) }) {
				return
			}
			if done.Add(1); len(texts) > 1 {
				runtime.Gosched() // a batch holds every core, and a person may be waiting
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(texts)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	switch {
	case int(done.Load()) == len(texts):
		return results, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, ErrClosed
}
