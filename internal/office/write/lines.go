package write

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
)

// run is a span in one font.
type run struct {
	span
	face  *face
	width float64
}

type line struct {
	runs  []run
	width float64
}

// typesetter breaks text into lines. Its first failure stays in err.
type typesetter struct {
	fonts fontSet
	err   error
}

// printable drops what has no shape, and composes accents, as no font here places them.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r >= ' ' && r < 0x7F:
			return r
		case r == '\t':
			return ' '
		case r == '\u202F' || r == '\u2009':
			return '\u00A0'
		case r == '\u2010' || r == '\u2011':
			return '-'
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
			return -1
		}
		return r
	}, norm.NFC.String(text))
}

func (t *typesetter) glyph(s span, r rune, size float64) (*face, float64) {
	if t.err != nil {
		return nil, 0
	}
	f, err := t.fonts.pick(s, r)
	if t.err = cmp.Or(t.err, err); err != nil {
		return nil, 0
	}
	return f, f.width(r) * size
}

func (t *typesetter) measure(s span, size float64) (width float64) {
	for _, r := range strings.ReplaceAll(printable(s.text), "\n", "") {
		_, w := t.glyph(s, r, size)
		width += w
	}
	return width
}

// letter is a character with its place in the spans.
type letter struct {
	r     rune
	span  int
	face  *face
	width float64
}

// wrap breaks lines where Unicode allows it, and within a word only if that is too long for any line.
func (t *typesetter) wrap(spans []span, size, width float64) (lines []line) {
	var letters []letter
	var whole strings.Builder
	for i, s := range spans {
		text := printable(s.text)
		whole.WriteString(text)
		for _, r := range text {
			l := letter{r: r, span: i}
			if r != '\n' {
				l.face, l.width = t.glyph(s, r, size)
			}
			letters = append(letters, l)
		}
	}
	start, at, used := 0, 0, 0.0
	end := func() { lines, start, used = append(lines, join(letters[start:at], spans)), at, 0 }
	for word, rest, state := "", whole.String(), -1; rest != "" && t.err == nil; {
		word, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
		needed := 0.0
		for i := range []rune(strings.TrimRight(word, " \n")) {
			needed += letters[at+i].width
		}
		if used > 0 && used+needed > width {
			end()
		}
		for _, r := range word {
			if used > 0 && used+letters[at].width > width && r != ' ' && r != '\n' {
				end()
			}
			if used, at = used+letters[at].width, at+1; r == '\n' {
				end()
			}
		}
	}
	if start < at || len(lines) == 0 {
		end()
	}
	return lines
}

func join(letters []letter, spans []span) (l line) {
	for n := len(letters); n > 0 && (letters[n-1].r == ' ' || letters[n-1].r == '\n'); n-- {
		letters = letters[:n-1]
	}
	for len(letters) > 0 {
		first := letters[0]
		r, text := run{span: spans[first.span], face: first.face}, []rune(nil)
		for ; len(letters) > 0 && letters[0].span == first.span && letters[0].face == first.face; letters = letters[1:] {
			text, r.width = append(text, letters[0].r), r.width+letters[0].width
		}
		r.text = string(text)
		l.runs, l.width = append(l.runs, r), l.width+r.width
	}
	return l
}
