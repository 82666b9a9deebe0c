// Package candidate is what indexes and ranking say to each other: what is
// kept of a memory beside its text, what a search admits, and what it found.
package candidate

import (
	"hash/fnv"
	"math"

	"hearth/chat"
)

// Traits describe one passage of a memory. Indexes store them as they lie in
// memory, so a change here must raise their format versions.
type Traits struct {
	Thread      uint64 // the Hash of a message's conversation, and otherwise 0
	Seq         uint32 // a message's number there
	Hour        int32  // since 1970
	Voice       uint16 // tells the speakers of a thread apart
	Marks       Marks  // of the whole memory
	Part, Parts uint16 // which passage, from 0, and of how many
}

// Hash stands in for a name, and is 0 for none.
func Hash(name string) uint64 {
	if name == "" {
		return 0
	}
	h := fnv.New64a()
	h.Write([]byte(name))
	return h.Sum64()
}

// Filter says which memories a search may find, or count as neighbours.
type Filter struct {
	Scope chat.Scope
	// Kinds has the kinds to admit. With none, all are.
	Kinds Marks
	// The messages of Thread after number After are left out.
	Thread uint64
	After  uint32
}

// Admits applies all of the filter but its scope.
func (f *Filter) Admits(t *Traits) bool {
	return (f.Kinds == 0 || t.Marks.Has(f.Kinds)) && (f.Thread == 0 || t.Thread != f.Thread || t.Seq <= f.After)
}

// Term is something to search for.
type Term struct {
	Text   string
	Weight float32
	// Label says that it is no word of the text, but names a speaker or a date.
	Label bool
}

// Item is a memory that may answer a query. Its traits are those of the passage
// that matches the words best.
type Item struct {
	ID int64
	Traits
	Previous int64     // the message before it, or 0
	Length   int       // of that passage, in terms
	Words    float32   // that passage's BM25 score, without labels
	Matches  []float32 // for each term, its highest Saturation in any passage

	Embedded bool // it has vectors, and Closest is the passage with the highest Cosine
	Cosine   float32
	Closest  uint16
}

// Pool is the candidates of a query, with their neighbours. Its counts cover only
// what the scope sees, so that one person's private words never move another's scores.
type Pool struct {
	Items     []Item // by id
	Passages  int
	Frequency []int // for each term, the passages that hold it
}

// BM25's weights: how fast repeats of a term stop counting, and how much a
// passage's length counts against it.
const (
	k1 = 1.2
	b  = 0.5
)

// Rarity is BM25's weight for a term that some of the passages hold.
func Rarity(frequency, passages int) float32 {
	return float32(math.Log1p((float64(passages-frequency) + 0.5) / (float64(frequency) + 0.5)))
}

// Saturation is how much, below 1, a term counts in a passage whose length is the given multiple of the mean.
func Saturation(count, length float32) float32 {
	return count / (count + k1*(1-b) + k1*b*length)
}
