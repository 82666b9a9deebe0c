package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hearth/chat"
	"hearth/internal/memory/terms"
	"hearth/internal/store"
)

// Query is a search. Its text is plain words, with no syntax.
type Query struct {
	Text  string
	Limit int
	// Kinds, if set, are the only ones wanted.
	Kinds []Kind
	// Conversation, if set, is where the search is made. Its messages after
	// number Compacted are left out, as the model has them already.
	Conversation string
	Compacted    int64
}

// Hit is a memory that a search found.
type Hit struct {
	Item
	Score float64 `json:"score"`
}

// factWeight favours what someone chose to keep over what was merely said.
const factWeight = 1.5

// Search returns the best memories that the scope sees, best first.
func (m *Memory) Search(ctx context.Context, scope chat.Scope, q Query) ([]Hit, error) {
	words := terms.Query(q.Text)
	if len(words) == 0 {
		return nil, nil
	}
	except := q.Conversation
	if q.Compacted > 0 {
		except = ""
	}
	if err := m.messages.CatchUp(ctx, except); err != nil && !errors.Is(err, chat.ErrDiskFull) {
		return nil, err
	}
	var known []int64
	if q.Conversation != "" {
		var err error
		known, err = store.All(ctx, m.DB, store.Column[int64], "SELECT id FROM memories WHERE conversation = $1 AND seq > $2 ORDER BY seq", q.Conversation, q.Compacted)
		if err != nil {
			return nil, err
		}
	}
	found, err := m.candidates.Find(ctx, scope, words, 2*q.Limit+len(known)+200*len(q.Kinds))
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for _, candidate := range found {
		if _, skip := slices.BinarySearch(known, candidate.ID); skip || len(hits) == 2*q.Limit {
			continue
		}
		it, err := Get(ctx, m.DB, scope, candidate.ID)
		if errors.Is(err, chat.ErrNotFound) || (err == nil && q.Kinds != nil && !slices.Contains(q.Kinds, it.Kind)) {
			continue
		} else if err != nil {
			return nil, err
		}
		hit := Hit{it, float64(candidate.Score)}
		if it.Kind == Fact {
			hit.Score *= factWeight
		}
		hits = append(hits, hit)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), q.Limit)], nil
}

// Similarity returns the cosine of a with each of others, or false if there is no embedder.
func (m *Memory) Similarity(context.Context, string, []string) ([]float32, bool) { return nil, false }
