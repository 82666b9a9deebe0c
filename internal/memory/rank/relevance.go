package rank

import (
	"math"
	"slices"

	"hearth/internal/memory/candidate"
)

// Scores only compare candidates. Evidence is on one scale for all questions, and
// tells whether a candidate has to do with one at all: from 1, it has.

// The share of a question's words, and the cosine, that make an evidence of 1.
const (
	shareAlone, cosineAlone       = 0.7, 0.42
	shareTogether, cosineTogether = 0.8, 0.35 // of which the mean counts
)

// markRelevant takes candidates that are in order. Once one of the first has
// shown that memory knows the subject, other messages need only half the evidence.
func markRelevant(ranked []Ranked) {
	const first = 8
	known := slices.ContainsFunc(ranked[:min(len(ranked), first)], func(r Ranked) bool { return r.evidence >= 1 })
	for i := range ranked {
		r := &ranked[i]
		if r.Marks.Has(candidate.Message) {
			r.Relevant = known && r.evidence >= 0.5
		} else {
			r.Relevant = r.evidence >= 1
		}
	}
}

func (s *scorer) evidence(i int, x *signals) float32 {
	it := &s.items[i]
	switch {
	case x[echo] > 0, !s.asks && it.Marks.Has(candidate.Message) && x[cover] > 0.99 && it.Length <= s.words: // it says nothing new
		return 0
	case s.onlyDate:
		return is(x[near] == 1)
	case s.concerns(it):
		return 1
	}
	// A question about the past needs less, and so does what was kept on purpose.
	share := s.share(i)
	evidence, allowance := share/shareAlone, float32(1.8)
	if it.Embedded {
		evidence, allowance = max(it.Cosine/cosineAlone, (share/shareTogether+it.Cosine/cosineTogether)/2), 1.35
	}
	if s.remembers {
		evidence *= allowance
	}
	if !it.Marks.Has(candidate.Message) {
		evidence *= allowance
	}
	return evidence
}

// concerns reports whether a candidate is a short fact on something that the question
// names. "Mia is allergic to walnuts" answers nothing in a request to plan her party, and still bears on it.
func (s *scorer) concerns(it *candidate.Item) bool {
	const longest, leastCosine = 12, 0.15
	if !it.Marks.Has(candidate.Fact) || it.Length > longest || (it.Embedded && it.Cosine < leastCosine) {
		return false
	}
	least := s.rarest * 0.6
	if it.Embedded {
		least = s.rarest * 0.3
	}
	for t, need := range s.needs[:s.own] {
		if it.Matches[t] > 0 && need >= least {
			return true
		}
	}
	return false
}

// share returns how much of the question a candidate, or the question that it
// answers, has in words. Words that nothing holds count against it. A follow-up
// counts with the message before it or without, whichever gives more.
func (s *scorer) share(i int) (share float32) {
	it, asked := &s.items[i], s.asked(i)
	var found, needed float32
	for t, need := range s.needs {
		if needed += need; it.Matches[t] > 0 || s.Terms[t].Weight == speakerWeight && s.named(it) {
			found += need
		} else if asked >= 0 && s.items[asked].Matches[t] > 0 {
			found += need * 0.8
		}
		if t+1 == s.own || t+1 == s.words {
			// Past a few rare words, a message is about several things, and no one memory need match them all.
			share = max(share, found/min(needed, float32(math.Sqrt(float64(needed*4*s.rarest)))))
		}
	}
	return share
}
