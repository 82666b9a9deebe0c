package main

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestControlSequencesAreStripped(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[31;1mb\x1b[0m\tc\r\n":     "ab\tc\n",
		"a\x1b]52;c;ZXZpbA==\ab":         "ab",
		"\x1b]8;;http://x\x1b\\link":     "link",
		"a\x1bPnever ended\nnext":        "a\nnext",
		"a\u009b2J\x9b\b\x1b(0\x1bc 日本語": "a2J\ufffd 日本語",
	} {
		if got := new(filter).strip(text); got != want {
			t.Errorf("strip(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStrippingDoesNotDependOnWhereTextIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"\x1b", "[", "]", "\\", "\a", "\n", "\r", "3", "m", "é", "\u009b", "\xc2", "\x9b", "😀"})
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		var f filter
		got := f.strip(text[:cut]) + f.strip(text[cut:])
		if want := new(filter).strip(text); got != want || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("got %q in two parts, and %q whole", got, want)
		}
	})
}

func TestVisible(t *testing.T) {
	got := visible("é 日\u202e\u200b\x1b\n\u3164\ufe0f\U000e0041")
	if want := `é 日\u202e\u200b\u001b\u000a\u3164\ufe0f\udb40\udc41`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
