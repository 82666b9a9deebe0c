package rank

import (
	"cmp"
	"math"
	"slices"

	"hearth/internal/memory/candidate"
)

// Ranked is a candidate with its score.
type Ranked struct {
	*candidate.Item
	// Score orders the candidates of one query, and means nothing beyond it.
	Score float32
	// Passage is the one to show.
	Passage int
	// Relevant says that it bears on the query, and is not merely the best there is.
	Relevant bool

	evidence float32
}

// Rank returns the candidates that have anything to do with the question, best
// first. Semantic says whether the pool was compared with the question's vector.
func (q *Question) Rank(pool candidate.Pool, semantic bool) []Ranked {
	s, weights := newScorer(q, pool, semantic), weightsFor(semantic)
	ranked := make([]Ranked, 0, len(pool.Items))
	for i := range pool.Items {
		it, x := &pool.Items[i], s.signals(i)
		if !s.related(it, &x) {
			continue
		}
		r := Ranked{Item: it, Passage: int(it.Part), evidence: s.evidence(i, &x)}
		for signal, value := range x {
			r.Score += weights[signal] * value
		}
		if it.Embedded && x[cover] < 0.5 && x[meaning] > x[words] {
			r.Passage = int(it.Closest)
		}
		ranked = append(ranked, r)
	}
	slices.SortFunc(ranked, func(a, b Ranked) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID)) })
	markRelevant(ranked)
	return ranked
}

// related reports whether there is any reason to list a candidate. The answer to
// a question may lie beside its words, but keywords ask for themselves.
func (s *scorer) related(it *candidate.Item, x *signals) bool {
	if it.Words > 0 || it.Cosine >= 0.2 || x[near] > 0.5 || x[named] > 0 && s.lookup {
		return true
	}
	return !s.lookup && it.Thread != 0 && (x[window] > 0 || s.semantic)
}

// Standing is what a fact's use adds to its score: more with each use, and a
// bounded amount less as the days pass since the last. An outdated one falls well below.
func Standing(uses int, idleDays float64, outdated bool) float32 {
	const halfLife = 180 // days
	standing := 0.2*min(math.Log1p(float64(uses)), 4) + 0.6*(math.Exp2(-max(idleDays, 0)/halfLife)-1)
	if outdated {
		standing -= 4
	}
	return float32(standing)
}
