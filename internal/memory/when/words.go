package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// IsTimeWord reports whether a word in lower case places something in time.
func IsTimeWord(word string) bool {
	switch word {
	case "yesterday", "today", "tonight", "tomorrow", "ago", "recently", "last", "next",
		"week", "weeks", "weekend", "month", "months", "year", "years":
		return true
	}
	return len(word) > 3 && (month(word) > 0 || weekday(word) >= 0 || year(word) > 0)
}

// month returns the month that a word names in full or in short, or 0.
func month(word string) time.Month {
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) || m == time.September && word == "sept" {
			return m
		}
	}
	return 0
}

// weekday returns the day that a word names, or -1.
func weekday(word string) time.Weekday {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if strings.EqualFold(word, d.String()) {
			return d
		}
	}
	return -1
}

func year(word string) int { return number(word, 1900, 2099) }

func ordinal(word string) int { return number(strings.TrimRight(word, "stndrh"), 1, 31) }

func count(word string) int {
	if word == "a" {
		return 1
	}
	spelled := []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
	return max(slices.Index(spelled, word)+1, number(word, 1, 999))
}

// number returns the number that a word is, or 0 if it is none within the bounds.
func number(word string, least, most int) int {
	if word == "" || word[0] > '9' {
		return 0
	}
	if n, err := strconv.Atoi(word); err == nil && least <= n && n <= most {
		return n
	}
	return 0
}
