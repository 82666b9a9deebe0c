package token

import (
	"bytes"
	"math/bits"
)

// longestPiece is the most bytes that a piece can have and be found.
const longestPiece = 48

// Vocabulary is a hash table from pieces to ids.
type Vocabulary struct {
	Text    []byte  // the pieces, end to end
	Offsets []int32 // piece i is Text[Offsets[i]:Offsets[i+1]]
	Slots   []int32 // an id plus one, or zero; probed linearly
}

func newVocabulary(pieces []string) Vocabulary {
	v := Vocabulary{Offsets: make([]int32, 1, len(pieces)+1), Slots: make([]int32, 1<<bits.Len(uint(2*len(pieces))))}
	for id, piece := range pieces {
		v.Text = append(v.Text, piece...)
		v.Offsets = append(v.Offsets, int32(len(v.Text)))
		*v.slot([]byte(piece)) = int32(id) + 1
	}
	return v
}

// Len returns the number of pieces.
func (v *Vocabulary) Len() int { return len(v.Offsets) - 1 }

// find returns the id of piece, or -1.
func (v *Vocabulary) find(piece []byte) int32 { return *v.slot(piece) - 1 }

// slot returns the slot that holds piece, or the empty one that would.
func (v *Vocabulary) slot(piece []byte) *int32 {
	hash := uint32(2166136261) // FNV-1a, which unlike maphash is the same in every process
	for _, b := range piece {
		hash = (hash ^ uint32(b)) * 16777619
	}
	for ; ; hash++ {
		slot := &v.Slots[hash&uint32(len(v.Slots)-1)]
		if *slot == 0 || bytes.Equal(v.Text[v.Offsets[*slot-1]:v.Offsets[*slot]], piece) {
			return slot
		}
	}
}
