package pdftext

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Gaps, in ems.
const (
	wordGap      = 0.12
	cellGap      = 1.5 // written as a tab
	lineGap      = 0.6
	paragraphGap = 1.7
)

type glyph struct {
	text               string
	left, right, y, em float64
}

// layout makes words, lines and paragraphs of glyphs.
type layout struct {
	done []byte
	line []glyph
}

func (l *layout) add(g glyph) {
	if len(l.line) > 0 {
		last := &l.line[len(l.line)-1]
		drop, em := math.Abs(g.y-last.y), max(g.em, last.em)
		switch {
		case drop > lineGap*em:
			if l.endLine(); drop > paragraphGap*min(g.em, last.em) {
				l.done = append(l.done, '\n')
			}
		case g.text == "":
			last.right = max(last.right, g.right)
			return
		case g.text == last.text && math.Abs(g.left-last.left) < 0.05*em && g.right > g.left: // drawn twice to look bold
			return
		case accent(last.text) != "" && g.left < (last.left+last.right)/2: // as TeX builds letters
			g.text = strings.Replace(g.text, "ı", "i", 1) + accent(last.text)
			*last = g
			return
		}
	}
	l.line = append(l.line, g)
}

// accent returns the combining form of an accent that stands alone.
func accent(text string) string {
	if len(text) == 1 && text != "`" {
		return ""
	}
	if i := slices.Index([]string{"`", "´", "ˆ", "˜", "¨", "ˇ", "˚"}, text); i >= 0 {
		return []string{"\u0300", "\u0301", "\u0302", "\u0303", "\u0308", "\u030C", "\u030A"}[i]
	}
	return ""
}

func (l *layout) endLine() {
	leftward := slices.ContainsFunc(l.line, func(g glyph) bool { return isLeftward(g.text) })
	l.arrange(leftward)
	space := spacing(l.line)
	pieces := make([]string, 0, len(l.line)*5/4)
	for i, g := range l.line {
		if i > 0 {
			last := l.line[i-1]
			switch gap := (g.left - last.right) / max(g.em, last.em); {
			case gap > cellGap:
				pieces = append(pieces, "\t")
			case (gap > space || gap < -cellGap) && g.text != " " && last.text != " ":
				pieces = append(pieces, " ")
			}
		}
		pieces = append(pieces, plain(g.text))
	}
	if leftward {
		reorder(pieces)
	}
	l.line = l.line[:0]
	l.addLine(strings.Join(pieces, ""))
}

// arrange puts the line's glyphs in order from the left, as some writers draw
// each font's in turn. Texts that lie on top of each other are left apart, unless forced.
func (l *layout) arrange(force bool) {
	byLeft := func(a, b glyph) int { return cmp.Compare(a.left, b.left) }
	if slices.IsSortedFunc(l.line, byLeft) {
		return
	}
	sorted := slices.SortedStableFunc(slices.Values(l.line), byLeft)
	for i := 1; i < len(sorted) && !force; i++ {
		if sorted[i].left < sorted[i-1].right-0.25*sorted[i].em {
			return
		}
	}
	l.line = sorted
}

// spacing returns the gap that parts the words of a line. It is wider where the letters are spaced out.
func spacing(line []glyph) float64 {
	const widestTracking = 0.5
	tracked, spaces := 0, 0
	for i := 1; i < len(line); i++ {
		if gap := (line[i].left - line[i-1].right) / line[i].em; gap > wordGap && gap < widestTracking {
			tracked++
		}
		if line[i].text == " " {
			spaces++
		}
	}
	if spaces > 0 && tracked > len(line)*2/3 {
		return widestTracking
	}
	return wordGap
}

func (l *layout) addLine(text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	// Only a soft hyphen joins two lines: any other may belong to the word.
	if before, ok := bytes.CutSuffix(l.done, []byte("\u00AD\n")); ok {
		l.done = before
	}
	l.done = append(append(l.done, text...), '\n')
}

// plain spells out ligatures and the joined forms of Arabic, and drops control characters.
func plain(text string) string {
	switch r, _ := utf8.DecodeRuneInString(text); {
	case r == '\t' || r == '\u00A0':
		return " "
	case r < ' ':
		return ""
	case r >= 0xFB00 && r <= 0xFEFC, r >= 0x2E80 && r <= 0x2FDF:
		return norm.NFKC.String(text)
	}
	return text
}

func isLeftward(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r >= 0x590 && unicode.In(r, unicode.Hebrew, unicode.Arabic) && !unicode.IsDigit(r)
}

// reorder turns a line with Hebrew or Arabic from the order seen into the order read.
func reorder(pieces []string) {
	isRightward := func(text string) bool {
		r, _ := utf8.DecodeRuneInString(text)
		return !isLeftward(text) && (unicode.IsLetter(r) || unicode.IsDigit(r))
	}
	balance := 0
	for _, p := range pieces {
		if isLeftward(p) {
			balance++
		} else if isRightward(p) {
			balance--
		}
	}
	turned, kept := isLeftward, isRightward
	if balance > 0 {
		slices.Reverse(pieces)
		turned, kept = kept, turned
	}
	for i := 0; i < len(pieces); i++ {
		if !turned(pieces[i]) {
			continue
		}
		end := i
		for j := i; j < len(pieces) && !kept(pieces[j]); j++ {
			if turned(pieces[j]) {
				end = j
			}
		}
		slices.Reverse(pieces[i : end+1])
		i = end
	}
}

func (l *layout) String() string {
	l.endLine()
	return norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(string(l.done), "\n\n\n", "\n\n")))
}
