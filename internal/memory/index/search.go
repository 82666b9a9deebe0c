package index

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"hearth/chat"
)

// BM25's weights: how fast repeats of a term stop counting, and how much a
// document's length counts against it.
const (
	k1 = 1.2
	b  = 0.5
)

// Hit is a document that holds at least one of the terms searched for.
type Hit struct {
	ID    int64
	Score float32
}

// Result is a search's hits, with the statistics needed to rank them further.
// Those count only what the scope sees, so that one person's private words
// never move another's scores.
type Result struct {
	Hits       []Hit
	Docs       int
	MeanLength float64        // in terms
	Frequency  map[string]int // for each term searched for, the documents that hold it
}

// Search returns the n best documents that scope sees, by BM25 over the distinct
// terms: best first, and newer first among equals. A term's weight is
// ln(1 + (Docs - Frequency + 0.5) / (Frequency + 0.5)).
func (x *Index) Search(scope chat.Scope, terms []string, n int) Result {
	x.verified.Do(x.verify)
	x.mu.RLock()
	defer x.mu.RUnlock()

	result := Result{Frequency: make(map[string]int, len(terms))}
	parts := make([]part, 0, len(x.segments))
	var length int64
	for _, s := range slices.Backward(x.segments) {
		if p := newPart(s, scope); p.seenDocs > 0 {
			parts = append(parts, p)
			result.Docs += p.seenDocs
			length += p.seenLength
		}
	}
	result.MeanLength = float64(length) / float64(max(result.Docs, 1))

	for _, term := range terms {
		if _, repeated := result.Frequency[term]; !repeated {
			result.Frequency[term] = match(parts, hash(term), result.Docs)
		}
	}
	if n <= 0 {
		return result
	}
	best := ranking{n: min(n, result.Docs)}
	for _, p := range parts {
		p.rank(&best, result.MeanLength)
	}
	best.cut()
	result.Hits = best.hits
	return result
}

// part is a segment as one search sees it.
type part struct {
	*segment
	sees       []bool // by audience
	seenDocs   int
	seenLength int64
	matches    []weighted
}

// weighted is a query term's postings in one segment.
type weighted struct {
	postings []posting
	weight   float32
}

func newPart(s *segment, scope chat.Scope) part {
	p := part{segment: s, sees: make([]bool, len(s.audiences))}
	for i, a := range s.audiences {
		if p.sees[i] = scope.Sees(a.Person, a.Shared); p.sees[i] {
			p.seenDocs += a.Docs
			p.seenLength += a.Length
		}
	}
	return p
}

// match adds a term to every part's matches, and returns its frequency.
func match(parts []part, hash uint64, docs int) (frequency int) {
	for i := range parts {
		p := &parts[i]
		postings := p.find(hash)
		p.matches = append(p.matches, weighted{postings: postings})
		frequency += p.countSeen(postings)
	}
	idf := math.Log1p((float64(docs-frequency) + 0.5) / (float64(frequency) + 0.5))
	for _, p := range parts {
		p.matches[len(p.matches)-1].weight = float32(idf * (k1 + 1))
	}
	return frequency
}

func (p *part) countSeen(postings []posting) (n int) {
	if p.seenDocs == len(p.docs) {
		return len(postings)
	}
	for _, posting := range postings {
		if p.sees[p.docs[posting.doc].audience] {
			n++
		}
	}
	return n
}

// accumulators lends out zeroed scores, one for each document of a segment.
var accumulators = sync.Pool{New: func() any { return new([maxDocs]float32) }}

// rank offers the part's hits to best, newest first.
func (p *part) rank(best *ranking, meanLength float64) {
	scores := accumulators.Get().(*[maxDocs]float32)
	docs, perTerm := p.docs, float32(k1*b/meanLength)
	for _, m := range p.matches {
		for _, posting := range m.postings {
			count, length := float32(posting.count), float32(docs[posting.doc].length)
			scores[posting.doc] += m.weight * count / (count + k1*(1-b) + perTerm*length)
		}
	}
	for i, score := range slices.Backward(scores[:len(docs)]) {
		if score > best.floor && p.sees[docs[i].audience] {
			best.add(Hit{docs[i].id, score})
		}
	}
	clear(scores[:len(docs)])
	accumulators.Put(scores)
}

// ranking keeps the n best of hits that arrive newest first.
type ranking struct {
	n     int
	hits  []Hit
	floor float32 // a later hit must score above it to be among them
}

func (r *ranking) add(h Hit) {
	if r.hits = append(r.hits, h); len(r.hits) == 2*r.n {
		r.cut()
	}
}

// cut sorts the hits and keeps the best.
func (r *ranking) cut() {
	slices.SortFunc(r.hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID))
	})
	if len(r.hits) > r.n {
		r.hits = r.hits[:r.n]
		r.floor = r.hits[r.n-1].Score
	}
}
