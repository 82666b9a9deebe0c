package token

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// The reference WordPiece classes characters by Unicode 8. So a newer character
// counts as a letter, and the few that have changed class keep their old one.

func inUnicode8(r rune) bool { return unicode.Is(rangetable.Assigned("8.0.0"), r) }

func ignored(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Co) || unicode.Is(unicode.Cf, r) && inUnicode8(r)
}

func isAccent(r rune) bool {
	switch r {
	case 0x1734, 0x1171E:
		return true
	case 0x1885, 0x1886, 0xA9BD, 0x111C9:
		return false
	}
	return unicode.Is(unicode.Mn, r) && inUnicode8(r)
}

// standsAlone reports whether r is a word by itself: punctuation, an ASCII symbol
// or one of BERT's Chinese characters.
func standsAlone(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case 0x4E00 <= r && r <= 0x9FFF, 0x3400 <= r && r <= 0x4DBF, 0xF900 <= r && r <= 0xFAFF,
		0x20000 <= r && r <= 0x2A6DF, 0x2A700 <= r && r <= 0x2B81F, 0x2B920 <= r && r <= 0x2CEAF, 0x2F800 <= r && r <= 0x2FA1F:
		return true
	}
	return r == 0x166D || r == 0x111C9 || unicode.IsPunct(r) && inUnicode8(r)
}
