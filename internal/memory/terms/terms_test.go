package terms_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hearth/internal/memory/terms"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "",
		"The dogs were running, running": "dog run run",
		"Mara’s sisters' boat":           "mara sister boat",
		"I won't, she'd've; we won":      "win",
		"Will comes in May":              "will come may",
		"pve-01.":                        "pve 01 pve01",
		"at 10.0.0.7, 1-2":               "10 0 0 7 10.0.0.7 1 2 1-2",
		"O'Brien's 'cat'":                "o brien obrien cat",
		`"cat" OR -dog* (NEAR`:           "cat dog near",
		"cat\xff\x00dog":                 "cat dog",
		"我的猫":                            "我的 的猫 猫",
		"買iPhone了":                       "買 iphon",
		"コーヒー":                           "コー ーヒ ヒー",
		"हिन्दी भाषा":                    "हिन्दी भाषा",
	} {
		if got := strings.Join(terms.Of(text), " "); got != want {
			t.Errorf("Of(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestQueryFindsText(t *testing.T) {
	for _, c := range [][2]string{
		{"STRASSE", "Straße"}, {"istanbul", "İSTANBUL"}, {"ISPARTA", "ısparta"},
		{"wifi6", "ＷｉＦｉ６"}, {"cafe", "cafe\u0301"}, {"lodz", "Łódź"}, {"coeur", "CŒUR"},
		{"οδος", "ΟΔΌΣ"}, {"елка", "Ёлка"}, {"Da Nang", "Đà Nẵng"}, {"ecole", "l’école"},
		{"שלום", "שָׁלוֹם"}, {"محمد", "مُحَـمَّد"}, {"garden", "gar\u00adden"}, {"acme", "Acme™"},
		{"pve", "pve-01"}, {"pve-01", "PVE‑01"}, {"wifi", "Wi-Fi"}, {"office", "oﬃces"},
		{"猫", "我的猫很可爱"}, {"北京", "下周去北京出差"}, {"ガス", "ｶﾞｽを止めた"},
		{"집", "집에 갔다"}, {"แมว", "ฉันรักแมวมาก"}, {"น้ำ", "ดื่มน้ำเย็น"},
	} {
		query, text := terms.Query(c[0]), terms.Of(c[1])
		if len(query) == 0 || slices.ContainsFunc(query, func(q string) bool { return !slices.Contains(text, q) }) {
			t.Errorf("Query(%q) = %q, want all in Of(%q) = %q", c[0], query, c[1], text)
		}
	}
}

func TestMarksThatSpellAreKept(t *testing.T) {
	for _, c := range [][2]string{{"कल", "कुल"}, {"かき", "かぎ"}, {"ハン", "パン"}, {"ป่า", "ป้า"}} {
		if a := terms.Of(c[0]); slices.Equal(a, terms.Of(c[1])) {
			t.Errorf("%q and %q both give %q", c[0], c[1], a)
		}
	}
}

func TestQueryKeepsBothEndsOfALongText(t *testing.T) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, "log w%d ", i)
	}
	got := terms.Query(text.String())
	if len(got) != terms.MaxQuery || got[0] != "log" || got[len(got)-1] != "w19999" {
		t.Errorf("Query = %q", got)
	}
	if got := terms.Query("cats, a dog and a cat"); !slices.Equal(got, []string{"cat", "dog"}) {
		t.Errorf("Query = %q, want each term once", got)
	}
}

func TestNormalFormDoesNotMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("aEst 1-.'’ßİéÅǾǽ猫がパー한น้ำकुक़йᾳ\u0301\u200d🎂\ufffd")
	for range 5000 {
		runes := make([]rune, rng.IntN(12))
		for i := range runes {
			runes[i] = alphabet[rng.IntN(len(alphabet))]
		}
		text := string(runes)
		got := terms.Of(norm.NFC.String(text))
		if other := terms.Of(norm.NFD.String(text)); !slices.Equal(got, other) {
			t.Fatalf("%+q: composed gives %+q, decomposed %+q", text, got, other)
		}
		if slices.ContainsFunc(got, func(s string) bool { return s == "" || !utf8.ValidString(s) }) {
			t.Fatalf("Of(%+q) = %+q", text, got)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	for name, text := range map[string]string{
		"english": "We’re landing on Friday, and Mara's sister said she would pick us up at the airport. " +
			"Could you remind me to book a table at the Italian place near the harbor before we leave?",
		"russian": "Мы прилетаем в пятницу, и сестра Мары обещала встретить нас в аэропорту.",
		"chinese": "我们星期五到，玛拉的姐姐说她会来机场接我们。",
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				terms.Of(text)
			}
		})
	}
}
