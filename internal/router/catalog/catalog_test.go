package catalog

import (
	"math"
	"testing"

	"hearth/chat"
)

func TestFindSeesThroughResellersNames(t *testing.T) {
	prices, _ := Tables()
	for name, want := range map[string]string{
		"anthropic/claude-haiku-4-5-20251001":                     "claude-haiku-4-5",
		"openrouter/anthropic/claude-sonnet-4.6":                  "claude-sonnet-4-6",
		"bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0": "claude-haiku-4-5",
		"azure/gpt-6.1-sol-2026-09-29":                            "gpt-6.1-sol",
		"groq/openai/gpt-oss-20b":                                 "groq/openai/gpt-oss-20b",
		"lmstudio/openai/gpt-oss-20b":                             "",
		"openai/gpt-5.4-ultra":                                    "",
	} {
		if got, ok := Find(prices, name); got != prices[want] || ok != (want != "") {
			t.Errorf("Find(%q) = %v, want the price of %q", name, got, want)
		}
	}
}

func TestPricesAsText(t *testing.T) {
	var p Price
	for _, e := range entries() {
		if err := p.UnmarshalText([]byte(e.String())); err != nil || p != e.Price {
			t.Errorf("%s reads back as %v, %v", e.Price, p, err)
		}
	}
	for _, bad := range []string{"", "3", "input=1", "input=-1 output=1", "input=NaN output=1", "input=1 output=1 cache=1", "input=1 output=1 long=5"} {
		if p.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}

func TestCost(t *testing.T) {
	p := Price{Input: 2, Output: 10, CacheRead: 0.2, Long: 5000, LongInput: 4, LongOutput: 15}
	for u, want := range map[chat.Usage]float64{
		{Input: 1000, CacheRead: 1000, CacheWrite: 1000, Output: 100}: 0.0052,
		{Input: 1000, CacheRead: 5000, Output: 100}:                   0.0075,
	} {
		if got := p.Cost(u); math.Abs(got-want) > 1e-12 {
			t.Errorf("Cost(%+v) = %v, want %v", u, got, want)
		}
	}
}
