package facts

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hearth/internal/memory/terms"
	"hearth/internal/store"
)

// words returns all the words of a text in lower case. Unlike search terms,
// they keep "not", and the signs that make "-5" differ from "5" and "C++" from "C".
func words(text string) []string {
	fields := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Symbol) && r != '-' && r != '#'
	})
	return slices.DeleteFunc(fields, func(w string) bool { return w == "-" })
}

// plain returns a text with no difference of case, spacing or punctuation.
func plain(text string) string { return strings.Join(words(text), " ") }

func fingerprint(text string) string { return store.Digest("fact", plain(text)) }

// quotes reports whether text has phrase, as whole words where its script has any.
func quotes(text, phrase string) bool {
	text, phrase = plain(text), plain(phrase)
	if strings.ContainsFunc(phrase, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
		return strings.Contains(text, phrase)
	}
	return phrase != "" && strings.Contains(" "+text+" ", " "+phrase+" ")
}

// termSet is the distinct search terms of a text.
type termSet map[string]bool

func termsOf(text string) termSet {
	set := termSet{}
	for _, t := range terms.Of(text) {
		set[t] = true
	}
	// Facts call the person this, and people don't.
	delete(set, "person")
	delete(set, "user")
	return set
}

// within returns the share of s that other has too.
func (s termSet) within(other termSet) float64 {
	shared := 0
	for t := range s {
		if other[t] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(s), 1))
}

var (
	number   = regexp.MustCompile(`-?\d+`)
	negation = regexp.MustCompile(`(?i)\b(not|no|never|cannot|nicht|kein\w*|nie|pas|jamais|nunca|non)\b|n['’]t\b|[不没沒]|ない`)
)

// agree reports whether two texts have the same numbers, and both or neither deny something.
// Texts that don't are never one fact, however alike they are.
func agree(a, b string) bool {
	numbers := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(number.FindAllString(s, -1))))
	}
	return slices.Equal(numbers(a), numbers(b)) && negation.MatchString(a) == negation.MatchString(b)
}
