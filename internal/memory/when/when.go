// Package when finds the dates that a question asks about: numeric ones in any
// language, and English names and phrases such as "last week".
package when

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	day      = 24 * time.Hour
	maxSpans = 4
)

// Span is a stretch of whole days, which ends just before To.
type Span struct {
	From, To time.Time
	// Yearly says that no year was given, so that any will do.
	Yearly bool
}

// Nearness is 1 for a time within the span, and falls towards 0 outside it:
// slowly after it, as people tell of things in the days that follow.
func (s Span) Nearness(t time.Time) float64 {
	if s.Yearly {
		middle := s.From.Add(s.To.Sub(s.From) / 2)
		t = t.AddDate(int(math.Round(middle.Sub(t).Hours()/(24*365.25))), 0, 0)
	}
	early, late := s.From.Sub(t).Hours()/24, t.Sub(s.To).Hours()/24
	return math.Exp(-max(early/2, late/7, 0))
}

// Labels returns the terms under which something said at t is indexed.
func Labels(t time.Time) []string {
	t = t.UTC()
	return []string{t.Format(dayLabel), t.Format(monthLabel), t.Format(yearLabel)}
}

const dayLabel, monthLabel, yearLabel = "#01-02", "#01", "#2006"

// Labels returns the terms that find what was said in or soon after the span.
func (s Span) Labels() (labels []string) {
	layout, to := dayLabel, s.To.Add(3*day)
	if length := s.To.Sub(s.From); length > 100*day {
		return []string{s.From.Format(yearLabel)}
	} else if length > 14*day {
		layout, to = monthLabel, s.To
	}
	for t := s.From; t.Before(to); t = t.Add(day) {
		labels = append(labels, t.UTC().Format(layout))
	}
	if !s.Yearly {
		labels = append(labels, s.From.Format(yearLabel))
	}
	return slices.Compact(labels)
}

// Words returns the words of a text in lower case, with numeric dates whole.
func Words(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-./", r)
	})
	for i, w := range words {
		words[i] = strings.Trim(w, "-./")
	}
	return words
}

// Find returns the first few spans that the Words of a text name, as seen from now and in its zone.
func Find(words []string, now time.Time) (spans []Span) {
	r := reader{words, time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())}
	var years []Span
	for i := 0; i < len(words) && len(spans) < maxSpans; i++ {
		spans = append(spans, r.numeric(i)...)
		if s, ok := r.named(i); ok {
			spans = append(spans, s)
		} else if s, ok := r.relative(i); ok {
			spans = append(spans, s)
		} else if y := year(words[i]); y > 0 && len(years) < maxSpans {
			years = append(years, Span{From: r.date(y, 1, 1), To: r.date(y+1, 1, 1)})
		}
	}
	if spans == nil {
		return years
	}
	return spans
}

type reader struct {
	words []string
	today time.Time
}

func (r reader) word(i int) string {
	if i < 0 || i >= len(r.words) {
		return ""
	}
	return r.words[i]
}

func (r reader) date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, r.today.Location())
}

func days(from time.Time, n int) Span { return Span{From: from, To: from.AddDate(0, 0, n)} }

// numeric reads a date in figures. With slashes it may be either way round, and both are returned.
func (r reader) numeric(i int) (spans []Span) {
	if w := r.words[i]; len(w) >= len("1.1.2000") && w[0] <= '9' {
		for _, layout := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2-1-2006", "2/1/2006", "1/2/2006"} {
			if t, err := time.ParseInLocation(layout, w, r.today.Location()); err == nil {
				spans = append(spans, days(t, 1))
			}
		}
	}
	return spans
}

// named reads the date around a month's name.
func (r reader) named(i int) (s Span, ok bool) {
	m := month(r.words[i])
	if m == 0 {
		return s, false
	}
	d, y := ordinal(r.word(i+1)), year(r.word(i+1))
	switch {
	case d > 0:
		y = year(r.word(i + 2))
	case r.word(i-1) == "of":
		d = ordinal(r.word(i - 2))
	default:
		d = ordinal(r.word(i - 1))
	}
	if d == 0 && y == 0 && !slices.Contains([]string{"in", "of", "during", "since", "last", "early", "late", "around"}, r.word(i-1)) {
		return s, false // "may", "march" and "April" need not be months
	}
	yearly := y == 0
	if yearly {
		y = r.today.Year()
	}
	if s = days(r.date(y, m, d), 1); d == 0 {
		s = Span{From: r.date(y, m, 1), To: r.date(y, m+1, 1)}
	}
	s.Yearly = yearly
	return s, true
}

// relative reads a phrase that counts back from today.
func (r reader) relative(i int) (Span, bool) {
	// "Today" and "on Friday" are more often about plans than about what was said then.
	past := func() bool {
		return slices.ContainsFunc(r.words, func(w string) bool { return w == "did" || w == "was" || w == "were" })
	}
	w, next := r.words[i], r.word(i+1)
	switch {
	case w == "yesterday", w == "last" && next == "night":
		return r.back(1, "day")
	case (w == "today" || w == "this" && next == "morning") && past():
		return r.back(0, "day")
	case w == "this" && past():
		return r.back(0, next)
	case w == "last" && r.word(i+2) != "of" && r.word(i+2) != "before", w == "on" && weekday(next) >= 0 && past():
		return r.back(1, next)
	case w == "ago" && count(r.word(i-2)) > 0:
		return r.back(count(r.word(i-2)), strings.TrimSuffix(r.word(i-1), "s"))
	}
	return Span{}, false
}

// back returns the day, week, month or year n before this one, or the latest weekend or named day.
func (r reader) back(n int, unit string) (Span, bool) {
	y, m, _ := r.today.Date()
	latest := func(d time.Weekday) time.Time { return r.today.AddDate(0, 0, -int(r.today.Weekday()-d+6)%7-1) }
	switch unit {
	case "day":
		return days(r.today.AddDate(0, 0, -n), 1), true
	case "week":
		return days(r.today.AddDate(0, 0, -int(r.today.Weekday()+6)%7-7*n), 7), true
	case "weekend":
		return days(latest(time.Sunday).AddDate(0, 0, -1), 2), true
	case "month":
		return Span{From: r.date(y, m-time.Month(n), 1), To: r.date(y, m-time.Month(n)+1, 1)}, true
	case "year":
		return Span{From: r.date(y-n, 1, 1), To: r.date(y-n+1, 1, 1)}, true
	}
	return days(latest(weekday(unit)), 1), weekday(unit) >= 0
}
