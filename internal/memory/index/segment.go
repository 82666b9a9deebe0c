package index

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/blevesearch/mmap-go"

	"hearth/internal/memory/candidate"
)

// maxDocs is how many documents a posting can tell apart.
const maxDocs = math.MaxUint16 + 1

// The bytes that each part of a segment takes.
const (
	docSize     = 40
	termSize    = 12
	postingSize = 4
)

// segment is an immutable inverted index of the ids in (after, last].
type segment struct {
	after, last int64

	audiences []audience
	docs      []document // by id
	hashes    []uint64   // of the terms, sorted
	ends      []uint32   // where each term's postings end
	postings  []posting  // by term, then by document

	// A saved segment's slices, but for audiences, point into mapping.
	name    string
	mapping mmap.MMap
}

// audience totals the documents of a segment that the same scopes see.
type audience struct {
	Person string
	Shared bool
	Docs   int
	Length int64
}

type document struct {
	id       int64
	length   uint32 // in terms
	audience uint32 // position in audiences
	candidate.Traits
}

type posting struct {
	doc   uint16 // position in docs
	count uint16
}

// fitting returns how many of docs, at least one, make a segment of about size
// bytes. It keeps the passages of a memory together.
func fitting(docs []Doc, size int) int {
	for i, d := range docs {
		if size -= docSize + len(d.Terms)*(termSize+postingSize); size <= 0 && d.Part+1 >= d.Parts {
			return i + 1
		}
	}
	return len(docs)
}

// build inverts docs, of which there are between 1 and maxDocs.
func build(after int64, docs []Doc) *segment {
	type use struct {
		hash uint64
		doc  uint16
	}
	s := &segment{after: after, last: docs[len(docs)-1].ID}
	var uses []use
	for i, d := range docs {
		s.addDoc(document{id: d.ID, length: uint32(len(d.Terms)), Traits: d.Traits}, d.Person, d.Shared)
		for _, term := range slices.Concat(d.Terms, d.Labels) {
			uses = append(uses, use{candidate.Hash(term), uint16(i)})
		}
	}
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.doc, b.doc))
	})
	count := 0
	for i, u := range uses {
		count++
		final := i == len(uses)-1
		if final || uses[i+1] != u {
			s.postings = append(s.postings, posting{u.doc, uint16(min(count, math.MaxUint16))})
			count = 0
		}
		if final || uses[i+1].hash != u.hash {
			s.endTerm(u.hash)
		}
	}
	return s
}

// addDoc appends a document to a segment under construction.
func (s *segment) addDoc(d document, person string, shared bool) {
	i := slices.IndexFunc(s.audiences, func(a audience) bool { return a.Person == person && a.Shared == shared })
	if i < 0 {
		i = len(s.audiences)
		s.audiences = append(s.audiences, audience{Person: person, Shared: shared})
	}
	s.audiences[i].Docs++
	s.audiences[i].Length += int64(d.length)
	d.audience = uint32(i)
	s.docs = append(s.docs, d)
}

// endTerm gives the postings appended since the last term to this one.
func (s *segment) endTerm(hash uint64) {
	s.hashes = append(s.hashes, hash)
	s.ends = append(s.ends, uint32(len(s.postings)))
}

// list returns the postings of the term at position i.
func (s *segment) list(i int) []posting {
	if i == 0 {
		return s.postings[:s.ends[0]]
	}
	return s.postings[s.ends[i-1]:s.ends[i]]
}

// find returns the postings of a term, if it has any.
func (s *segment) find(hash uint64) []posting {
	if i, ok := slices.BinarySearch(s.hashes, hash); ok {
		return s.list(i)
	}
	return nil
}

// locate returns the position of a memory's first passage.
func (s *segment) locate(id int64) (int, bool) {
	i := sort.Search(len(s.docs), func(i int) bool { return s.docs[i].id >= id })
	return i, i < len(s.docs) && s.docs[i].id == id
}

func (s *segment) holds(id int64) bool {
	_, ok := s.locate(id)
	return ok
}

func (s *segment) size() int {
	return len(s.docs)*docSize + len(s.hashes)*termSize + len(s.postings)*postingSize
}

func totalSize(segments []*segment) (n int) {
	for _, s := range segments {
		n += s.size()
	}
	return n
}

func totalDocs(segments []*segment) (n int) {
	for _, s := range segments {
		n += len(s.docs)
	}
	return n
}
