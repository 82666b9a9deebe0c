package when

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestFind(t *testing.T) {
	now := time.Date(2026, 3, 11, 15, 0, 0, 0, time.UTC) // a Wednesday
	for text, want := range map[string]string{
		"on 9 March, 2020?": "2020-03-09 2020-03-10", "Sept. 3rd 2021": "2021-09-03 2021-09-04", "the 2nd of May": "2026-05-02 2026-05-03 yearly",
		"in June 2019": "2019-06-01 2019-07-01", "during july": "2026-07-01 2026-08-01 yearly", "back in 2018.": "2018-01-01 2019-01-01",
		"2024-02-29": "2024-02-29 2024-03-01", "am 29.12.2023": "2023-12-29 2023-12-30", "3/4/2024": "2024-04-03 2024-04-04 2024-03-04 2024-03-05",
		"yesterday": "2026-03-10 2026-03-11", "last week": "2026-03-02 2026-03-09", "last weekend": "2026-03-07 2026-03-09",
		"last Wednesday": "2026-03-04 2026-03-05", "three months ago": "2025-12-01 2026-01-01", "what did I say today": "2026-03-11 2026-03-12",
		"May I march on?": "", "what is on today": "", "the last one": "", "31.02.2024": "", "the last week of term": "", "ago": "",
	} {
		var got []string
		for _, s := range Find(Words(text), now) {
			if got = append(got, s.From.Format(time.DateOnly), s.To.Format(time.DateOnly)); s.Yearly {
				got = append(got, "yearly")
			}
			if !slices.Contains(Labels(s.From), s.Labels()[0]) || s.Nearness(s.From) != 1 {
				t.Errorf("%q does not find its own first day: %q", text, s.Labels())
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("Find(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNearnessFallsSlowerAfterwardsAndCrossesYears(t *testing.T) {
	s := Find(Words("31 December"), time.Date(2026, 3, 11, 0, 0, 0, 0, time.UTC))[0]
	early, late := s.Nearness(time.Date(2019, 12, 28, 0, 0, 0, 0, time.UTC)), s.Nearness(time.Date(2020, 1, 4, 0, 0, 0, 0, time.UTC))
	if early < 0.1 || early >= late || late >= 1 {
		t.Errorf("three days early %v, and late %v", early, late)
	}
}
