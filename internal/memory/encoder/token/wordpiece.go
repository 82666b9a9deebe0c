package token

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// longestWord is the most characters in a word that WordPiece will split.
const longestWord = 100

// wordPieces appends the tokens of text, stopping soon after ids has full.
func (t *Tokenizer) wordPieces(ids []int32, text string, full int) []int32 {
	word, length := make([]byte, 0, 128), 0
	flush := func() {
		ids = t.splitWord(ids, word, length)
		word, length = word[:0], 0
	}
	add := func(r rune) {
		alone := standsAlone(r)
		if alone {
			flush()
		}
		if length++; length <= longestWord {
			word = utf8.AppendRune(word, unicode.ToLower(r))
		}
		if alone {
			flush()
		}
	}
	var decomposed []byte
	for _, r := range text {
		switch {
		case len(ids) >= full:
			return ids
		case ignored(r):
		case unicode.IsSpace(r):
			flush()
		case r < utf8.RuneSelf:
			add(r)
		default:
			decomposed = norm.NFD.AppendString(decomposed[:0], string(r))
			for _, part := range string(decomposed) {
				if !isAccent(part) {
					add(part)
				}
			}
		}
	}
	flush()
	return ids
}

// splitWord takes the longest piece again and again. A word that cannot be
// covered so is one unknown token.
func (t *Tokenizer) splitWord(ids []int32, word []byte, length int) []int32 {
	if length > longestWord {
		return append(ids, t.Unknown)
	}
	before := len(ids)
	piece := make([]byte, 0, 2+longestPiece)
	for prefix := ""; len(word) > 0; prefix = "##" {
		id, n := int32(-1), min(len(word), longestPiece)
		for piece = append(append(piece[:0], prefix...), word[:n]...); n > 0; n-- {
			if id = t.find(piece[:len(prefix)+n]); id >= 0 {
				break
			}
		}
		if id < 0 {
			return append(ids[:before], t.Unknown)
		}
		ids, word = append(ids, id), word[n:]
	}
	return ids
}
