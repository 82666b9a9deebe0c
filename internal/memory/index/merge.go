package index

import (
	"math"
	"slices"
)

// dropped stands for the new position of a document that a merge leaves out.
const dropped = -1

// source is a segment part-way through a merge.
type source struct {
	*segment
	next  int     // position of the first term not yet merged
	moved []int32 // each document's new position
}

// merge joins neighboring segments into a new one in memory, leaving out the
// sorted ids in without, and the terms and audiences that only those had.
func merge(segments []*segment, without []int64) *segment {
	postings, terms := 0, 0
	for _, s := range segments {
		postings, terms = postings+len(s.postings), terms+len(s.hashes)
	}
	out := &segment{
		after:    segments[0].after,
		last:     segments[len(segments)-1].last,
		docs:     make([]document, 0, totalDocs(segments)),
		hashes:   make([]uint64, 0, terms),
		ends:     make([]uint32, 0, terms),
		postings: make([]posting, 0, postings),
	}
	sources := make([]source, len(segments))
	for i, s := range segments {
		sources[i] = source{segment: s, moved: out.takeDocs(s, without)}
	}
	for hash, ok := lowest(sources); ok; hash, ok = lowest(sources) {
		before := len(out.postings)
		for i := range sources {
			out.postings = sources[i].appendTerm(out.postings, hash)
		}
		if len(out.postings) > before {
			out.endTerm(hash)
		}
	}
	return out
}

// takeDocs appends the documents of from, and returns their new positions.
func (s *segment) takeDocs(from *segment, without []int64) []int32 {
	moved := make([]int32, len(from.docs))
	for i, d := range from.docs {
		if _, found := slices.BinarySearch(without, d.id); found {
			moved[i] = dropped
			continue
		}
		moved[i] = int32(len(s.docs))
		a := from.audiences[d.audience]
		s.addDoc(d, a.Person, a.Shared)
	}
	return moved
}

// lowest returns the lowest term that is not yet merged, if there is one.
func lowest(sources []source) (hash uint64, ok bool) {
	hash = math.MaxUint64
	for _, s := range sources {
		if s.next < len(s.hashes) {
			hash, ok = min(hash, s.hashes[s.next]), true
		}
	}
	return hash, ok
}

// appendTerm appends the renumbered postings of hash, if it is the next term of s.
func (s *source) appendTerm(dst []posting, hash uint64) []posting {
	if s.next == len(s.hashes) || s.hashes[s.next] != hash {
		return dst
	}
	for _, p := range s.list(s.next) {
		if doc := s.moved[p.doc]; doc != dropped {
			dst = append(dst, posting{uint16(doc), p.count})
		}
	}
	s.next++
	return dst
}
