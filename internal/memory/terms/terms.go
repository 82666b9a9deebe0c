// Package terms turns text in any script into the terms that keyword search
// matches. Stored indexes hold these terms, so a change to what Of returns
// must raise the format version in package index.
package terms

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxQuery is the most terms that Query returns.
const MaxQuery = 128

// Of returns the search terms of text in order, repeats included and stop
// words left out. Case and accents are folded, and English is stemmed.
//
// A compound such as "pve-01" yields its parts and then the whole. A script
// written without spaces yields each pair of neighboring characters, and also
// each character that can be a word alone.
func Of(text string) []string {
	stems := stemmers.Get().(*stemmer)
	defer stemmers.Put(stems)

	s := scanner{stems: stems, terms: make([]string, 0, len(text)/8)}
	for text = fold(text); text != ""; {
		switch class, size := classify(text); class {
		case letter:
			text = s.compound(text)
		case unspaced:
			text = s.pairs(text)
		default:
			text = text[size:]
		}
	}
	return s.terms
}

// Query returns the distinct terms of text, at most MaxQuery of them. A longer
// text keeps those nearest its two ends, where the question about a pasted
// document stands.
func Query(text string) []string {
	all := Of(text)
	head := distinct(nil, all, MaxQuery/2)
	slices.Reverse(all)
	query := distinct(head, all, MaxQuery)
	slices.Reverse(query[len(head):])
	return query
}

// distinct appends the terms that dst lacks, until it holds limit.
func distinct(dst, terms []string, limit int) []string {
	for _, term := range terms {
		if len(dst) == limit {
			break
		}
		if !slices.Contains(dst, term) {
			dst = append(dst, term)
		}
	}
	return dst
}

// scanner collects terms. Its methods consume the front of a folded text and
// return the rest.
type scanner struct {
	stems *stemmer
	terms []string
}

// compound consumes a word, or several that punctuation joins.
func (s *scanner) compound(text string) string {
	rest, parts, end := text, 0, 0
	for {
		n := wordLen(rest)
		word := rest[:n]
		end = len(text) - len(rest) + n
		var negated bool
		if rest, negated = cutClitics(rest[n:]); negated {
			return rest
		}
		s.add(word)
		parts++
		if len(rest) < 2 || !isJoiner(rest[0]) {
			break
		}
		if class, _ := classify(rest[1:]); class != letter {
			break
		}
		rest = rest[1:]
	}
	if parts > 1 {
		s.add(closeUp(text[:end]))
	}
	return rest
}

func isJoiner(c byte) bool { return c == '-' || c == '.' || c == '_' || c == '\'' }

// closeUp spells a compound so that "wi-fi" meets "wifi". Numbers stay as they
// are, since "1-2" is not "12".
func closeUp(compound string) string {
	if compound[0] <= '9' {
		return compound
	}
	return strings.ReplaceAll(strings.ReplaceAll(compound, "-", ""), "'", "")
}

// pairs consumes a run of characters that has no spaces between its words.
func (s *scanner) pairs(text string) string {
	prev, at := 0, 0
	for n := charLen(text); n > 0; {
		end := at + n
		n = charLen(text[end:])
		if at > 0 {
			s.terms = append(s.terms, text[prev:end])
		}
		r, _ := utf8.DecodeRuneInString(text[at:])
		if alone := at == 0 && n == 0; alone || unicode.In(r, unicode.Han, unicode.Hangul) {
			s.add(text[at:end])
		}
		prev, at = at, end
	}
	return text[at:]
}

func (s *scanner) add(word string) {
	if term := s.stems.term(word); term != "" {
		s.terms = append(s.terms, term)
	}
}
