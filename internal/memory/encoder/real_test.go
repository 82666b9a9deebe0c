package encoder

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"hearth/internal/config"
	"hearth/internal/download"
	"hearth/internal/needtest"
)

func fetchReal(t testing.TB, m Model) (dir string) {
	if os.Getenv("HEARTH_MODELS") == "" {
		needtest.Missing(t, "a folder in HEARTH_MODELS that the real model may be downloaded into")
	}
	dir, err := Fetch(t.Context(), m, download.NewHub(must(config.Open(t.TempDir(), os.Getenv))), nil)
	ok(t, err)
	return dir
}

func TestEnglishFindsMeaning(t *testing.T) {
	e := open(t, English(), fetchReal(t, English()))
	notes := must(e.Embed(t.Context(), "Our puppy hates thunder.", "The plumber charged 185 pounds.", "Peanuts make me ill."))
	for want, query := range must(e.Embed(t.Context(), "Is the dog scared of storms?", "cost of fixing a pipe", "food allergies")) {
		var cosines []float64
		for _, note := range notes {
			cosines = append(cosines, dot(query, note))
		}
		if cosines[want] != slices.Max(cosines) || cosines[want] < 0.2 {
			t.Errorf("query %d has cosines %.2f", want, cosines)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	dir := fetchReal(b, English())
	open(b, English(), dir)
	b.ReportAllocs()
	for b.Loop() {
		ok(b, must(Open(English(), dir)).Close())
	}
}

func BenchmarkEmbed(b *testing.B) {
	e := open(b, English(), fetchReal(b, English()))
	for _, tokens := range []int{14, 32, 256} {
		b.Run(fmt.Sprint(tokens, " tokens"), func(b *testing.B) {
			b.ReportAllocs()
			for text := strings.Repeat("word ", tokens-2); b.Loop(); {
				must(e.Embed(b.Context(), text))
			}
		})
	}
}

func BenchmarkTokensOfAMebibyte(b *testing.B) {
	e := open(b, English(), fetchReal(b, English()))
	for _, unit := range []string{"word ", "x", " ", "漢"} {
		b.Run(fmt.Sprintf("%q", unit), func(b *testing.B) {
			for text := strings.Repeat(unit, 1<<20/len(unit)); b.Loop(); {
				e.Tokens(text)
			}
		})
	}
}

func BenchmarkScore(b *testing.B) {
	e := open(b, Reranker(), fetchReal(b, Reranker()))
	passages := slices.Repeat([]string{strings.Repeat("word ", 80)}, 50)
	for b.Loop() {
		must(e.Score(b.Context(), "where does my sister live now?", passages...))
	}
}
