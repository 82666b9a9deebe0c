package token

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// wordStart is SentencePiece's stand-in for the space before a word.
	wordStart = '▁'
	// unknownPenalty is how much less likely an unknown character is than the rarest piece.
	unknownPenalty = 10
	// longestRun is the most bytes with no space that are split as one word.
	longestRun = 8 << 10
)

// step is the last piece of the best way to reach some place in a word.
type step struct {
	score  float64 // of the whole way
	id     int32
	length int32 // in bytes; zero until a way is found
}

// unigrams appends the tokens of text, stopping soon after ids has full.
func (t *Tokenizer) unigrams(ids []int32, text string, full int) []int32 {
	var (
		word   []byte
		steps  []step
		inWord bool
	)
	flush := func() {
		steps = append(steps[:0], make([]step, len(word)+1)...)
		ids, word = t.likeliest(ids, word, steps), word[:0]
	}
	for r := range t.Charmap.normalize(text) {
		space := unicode.IsSpace(r)
		if space || r == wordStart || len(word) >= longestRun {
			if flush(); len(ids) >= full {
				return ids
			}
		}
		if !space {
			if !inWord && r != wordStart {
				word = utf8.AppendRune(word, wordStart)
			}
			word = utf8.AppendRune(word, r)
		}
		inWord = !space
	}
	flush()
	return ids
}

// likeliest appends the likeliest split of word, by Viterbi's method. It takes a
// zeroed step for each byte and one more.
func (t *Tokenizer) likeliest(ids []int32, word []byte, steps []step) []int32 {
	for start := range string(word) {
		first := true
		for end := start + 1; end <= min(len(word), start+longestPiece); end++ {
			if end < len(word) && !utf8.RuneStart(word[end]) {
				continue
			}
			next := step{steps[start].score, t.find(word[start:end]), int32(end - start)}
			switch {
			case next.id >= 0:
				next.score += float64(t.Scores[next.id])
			case first:
				next.id, next.score = t.Unknown, next.score+t.UnknownScore
			default:
				continue
			}
			if first = false; steps[end].length == 0 || next.score > steps[end].score {
				steps[end] = next
			}
		}
	}
	before := len(ids)
	for end := len(word); end > 0; end -= int(steps[end].length) {
		if id := steps[end].id; id != t.Unknown || len(ids) == before || ids[len(ids)-1] != id { // a run of unknowns is one
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[before:])
	return ids
}
