package terms

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

const (
	maxStemmed = 32      // bytes; anything longer is an identifier, matched as it is
	maxCached  = 1 << 14 // words
)

// stemmers lends out caches, which the collector takes back when search is idle.
var stemmers = sync.Pool{New: func() any { return &stemmer{cache: map[string]string{}} }}

// stemmer remembers recent words, as stemming costs many times a look-up.
type stemmer struct{ cache map[string]string }

// term returns the term for a folded word, or "" for a stop word.
func (s *stemmer) term(word string) string {
	if len(word) > maxStemmed {
		return word
	}
	term, ok := s.cache[word]
	if ok {
		return term
	}
	word = strings.Clone(word) // or the cache would pin the whole text
	if !isStop(word) {
		env := snowballstem.NewEnv(regular(word))
		english.Stem(env)
		term = env.Current()
	}
	if len(s.cache) == maxCached {
		clear(s.cache)
	}
	s.cache[word] = term
	return term
}

// cutClitics removes the endings of possessives and contractions from the text
// that follows a word. After "n't" the word itself was an auxiliary, and must
// not be taken for "won" or "don".
func cutClitics(text string) (rest string, negated bool) {
	for strings.HasPrefix(text, "'") {
		end := 1 + wordLen(text[1:])
		switch text[1:end] {
		case "t":
			negated = true
		case "s", "d", "m", "re", "ve", "ll":
		default:
			return text, negated
		}
		text = text[end:]
	}
	return text, negated
}
