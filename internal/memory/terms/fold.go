package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold returns text without the differences that a searcher ignores. Only the
// stretches outside ASCII pay for Unicode's tables.
func fold(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		n := 0
		for n < len(text) && text[n] < utf8.RuneSelf {
			n++
		}
		out.WriteString(strings.ToLower(text[:n]))
		text, n = text[n:], 0
		for n < len(text) && text[n] >= utf8.RuneSelf {
			n++
		}
		if n > 0 {
			out.WriteString(foldUnicode(text[:n]))
		}
		text = text[n:]
	}
	return out.String()
}

func foldUnicode(text string) string {
	text = norm.NFKD.String(strings.Map(punctuation, text))
	text = strings.Map(baseLetter, cases.Fold().String(text))
	text = strings.ReplaceAll(strings.ReplaceAll(text, "æ", "ae"), "œ", "oe")
	return norm.NFC.String(text)
}

// punctuation maps look-alikes to ASCII. It runs before decomposition, which
// would make "™" the last letters of its word.
func punctuation(r rune) rune {
	switch r {
	case '’', '‘', 'ʼ', '´', '′':
		return '\''
	case '‐', '‑':
		return '-'
	case '™', '℠', '\u200b':
		return ' '
	}
	return r
}

// baseLetter drops accents, optional vowel points and invisible characters from
// decomposed text. Marks that spell a different word (Indic, Thai, kana) stay.
func baseLetter(r rune) rune {
	switch r {
	case 'ı':
		return 'i'
	case 'ø':
		return 'o'
	case 'ł':
		return 'l'
	case 'đ', 'ð':
		return 'd'
	case 'ħ':
		return 'h'
	case '\u3099', '\u309a': // kana voicing, which Unicode files with the accents
		return r
	case '\u0640': // the Arabic stroke that only stretches a word
		return -1
	}
	if unicode.Is(unicode.Cf, r) || unicode.IsMark(r) &&
		unicode.In(r, unicode.Inherited, unicode.Cyrillic, unicode.Hebrew, unicode.Arabic, unicode.Syriac) {
		return -1
	}
	return r
}
