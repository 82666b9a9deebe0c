package terms

import (
	"unicode"
	"unicode/utf8"
)

// class is the part that a character of folded text plays in a word.
type class int

const (
	separator class = iota
	letter          // or digit, in a script that puts spaces between words
	unspaced        // a letter of a script that does not
	mark            // belongs to the character before it
)

// classify returns the class and size of the first character of text.
func classify(text string) (class, int) {
	if text == "" {
		return separator, 0
	}
	if c := text[0]; c < utf8.RuneSelf {
		if isASCIILetter(c) {
			return letter, 1
		}
		return separator, 1
	}
	switch r, size := utf8.DecodeRuneInString(text); {
	case unicode.IsMark(r):
		return mark, size
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator, size
	case isUnspaced(r):
		return unspaced, size
	default:
		return letter, size
	}
}

func isASCIILetter(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }

// isUnspaced counts Korean too: it has spaces, but glues particles to its nouns.
func isUnspaced(r rune) bool {
	const firstThai = 'ก' // the lowest of them all
	return r >= firstThai && (r == 'ー' || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Yi,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tai_Le, unicode.New_Tai_Lue,
		unicode.Tai_Tham, unicode.Tai_Viet, unicode.Javanese, unicode.Balinese))
}

// wordLen returns the size of the letters and marks that text starts with.
func wordLen(text string) int {
	n := 0
	for n < len(text) {
		if isASCIILetter(text[n]) {
			n++
			continue
		}
		class, size := classify(text[n:])
		if class != letter && class != mark {
			break
		}
		n += size
	}
	return n
}

// charLen returns the size of the unspaced letter that text starts with and of
// its marks, or 0 if there is none.
func charLen(text string) int {
	class, n := classify(text)
	if class != unspaced {
		return 0
	}
	for {
		class, size := classify(text[n:])
		if class != mark {
			return n
		}
		n += size
	}
}
