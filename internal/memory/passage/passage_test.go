package passage

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPassagesMakeUpTheText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"word ", "End. ", "\n\n", "寿司", "。", "🙂", "x", ", "}
	for range 300 {
		var b strings.Builder
		kinds := pieces[rng.IntN(len(pieces)):]
		for range rng.IntN(2000) {
			b.WriteString(kinds[rng.IntN(1+rng.IntN(len(kinds)))])
		}
		passages := Split(b.String())
		if strings.Join(passages, "") != b.String() {
			t.Fatalf("Split(%q) = %q", b.String(), passages)
		}
		for _, p := range passages {
			if len(p) > size || !utf8.ValidString(p) || p == "" && b.Len() > 0 {
				t.Fatalf("a passage is %q", p)
			}
		}
	}
}

func TestPassagesEndWithSentences(t *testing.T) {
	for _, p := range Split(strings.Repeat("One thing, and then another thing. ", 100)) {
		if !strings.HasSuffix(p, ". ") {
			t.Errorf("a passage is %q", p)
		}
	}
}

func TestAHugeTextHasFewEnough(t *testing.T) {
	for _, period := range []int{1, 700, 2600, 5000} {
		if n := len(Split(strings.Repeat(strings.Repeat("x", period)+"\n\n", 5e6/(period+2)))); n > Max {
			t.Errorf("with paragraphs of %d bytes: %d passages", period, n)
		}
	}
}
