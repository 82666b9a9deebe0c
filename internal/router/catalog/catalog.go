// Package catalog holds the prices and limits of well-known models.
package catalog

import "strings"

// Limits are a model's sizes, in tokens.
type Limits struct{ Window, Reply int }

type entry struct {
	name string
	Limits
	Price
}

// entries are list prices, as LiteLLM 1.115.1 records them. A model with open
// weights is named with its provider, so that a local copy stays free.
func entries() []entry {
	return []entry{
		{"claude-fable-5", Limits{1_000_000, 128_000}, Price{10, 50, 1, 12.5, 0, 0, 0}},
		{"claude-fable-5-1", Limits{1_000_000, 128_000}, Price{10, 50, 0.25, 12.5, 0, 0, 0}},
		{"claude-fable-5-2", Limits{1_000_000, 128_000}, Price{8, 40, 0.2, 10, 0, 0, 0}},
		{"claude-haiku-4-5", Limits{200_000, 64_000}, Price{1, 5, 0.1, 1.25, 0, 0, 0}},
		{"claude-haiku-5-5", Limits{1_000_000, 128_000}, Price{0.1, 0.5, 0.01, 0.125, 100_000, 0.5, 2.5}},
		{"claude-opus-4-6", Limits{1_000_000, 128_000}, Price{5, 25, 0.5, 6.25, 0, 0, 0}},
		{"claude-opus-4-7", Limits{1_000_000, 128_000}, Price{5, 25, 0.5, 6.25, 0, 0, 0}},
		{"claude-opus-4-8", Limits{1_000_000, 128_000}, Price{5, 25, 0.5, 6.25, 0, 0, 0}},
		{"claude-opus-5", Limits{1_000_000, 128_000}, Price{5, 25, 0.5, 6.25, 0, 0, 0}},
		{"claude-opus-5-5", Limits{1_000_000, 128_000}, Price{4, 20, 0.2, 5, 0, 0, 0}},
		{"claude-sonnet-4-6", Limits{1_000_000, 128_000}, Price{3, 15, 0.3, 3.75, 0, 0, 0}},
		{"claude-sonnet-5", Limits{1_000_000, 128_000}, Price{2, 10, 0.2, 2.5, 0, 0, 0}},
		{"claude-sonnet-5-5", Limits{1_000_000, 128_000}, Price{2, 10, 0.1, 2.5, 0, 0, 0}},
		{"gpt-4.1", Limits{1_047_576, 32_768}, Price{2, 8, 0.5, 0, 0, 0, 0}},
		{"gpt-4.1-mini", Limits{1_047_576, 32_768}, Price{0.4, 1.6, 0.1, 0, 0, 0, 0}},
		{"gpt-4o", Limits{128_000, 16_384}, Price{2.5, 10, 1.25, 0, 0, 0, 0}},
		{"gpt-4o-mini", Limits{128_000, 16_384}, Price{0.15, 0.6, 0.075, 0, 0, 0, 0}},
		{"gpt-5.2", Limits{272_000, 128_000}, Price{1.75, 14, 0.175, 0, 0, 0, 0}},
		{"gpt-5.2-pro", Limits{272_000, 128_000}, Price{21, 168, 0, 0, 0, 0, 0}},
		{"gpt-5.4", Limits{1_050_000, 128_000}, Price{2.5, 15, 0.25, 0, 272_000, 5, 22.5}},
		{"gpt-5.4-mini", Limits{272_000, 128_000}, Price{0.75, 4.5, 0.075, 0, 0, 0, 0}},
		{"gpt-5.4-nano", Limits{272_000, 128_000}, Price{0.2, 1.25, 0.02, 0, 0, 0, 0}},
		{"gpt-5.4-pro", Limits{1_050_000, 128_000}, Price{30, 180, 0, 0, 272_000, 60, 270}},
		{"gpt-5.5", Limits{1_050_000, 128_000}, Price{5, 30, 0.5, 0, 272_000, 10, 45}},
		{"gpt-5.5-pro", Limits{1_050_000, 128_000}, Price{30, 180, 0, 0, 272_000, 60, 270}},
		{"gpt-5.6-luna", Limits{922_000, 128_000}, Price{0.2, 1.2, 0.02, 0.25, 272_000, 0.4, 1.8}},
		{"gpt-5.6-sol", Limits{922_000, 128_000}, Price{5, 30, 0.5, 6.25, 272_000, 10, 45}},
		{"gpt-5.6-terra", Limits{922_000, 128_000}, Price{2, 12, 0.2, 2.5, 272_000, 4, 18}},
		{"gpt-6-astra", Limits{922_000, 128_000}, Price{10, 50, 1, 12.5, 272_000, 20, 75}},
		{"gpt-6-luna", Limits{922_000, 128_000}, Price{0.1, 0.5, 0.01, 0.125, 272_000, 0.2, 0.75}},
		{"gpt-6-sol", Limits{922_000, 128_000}, Price{2, 10, 0.2, 2.5, 272_000, 4, 15}},
		{"gpt-6.1-sol", Limits{922_000, 128_000}, Price{2, 10, 0.1, 2.5, 272_000, 4, 15}},
		{"gpt-6.1-terra", Limits{922_000, 128_000}, Price{1, 5, 0.05, 1.25, 272_000, 2, 7.5}},
		{"gpt-6.2-astra", Limits{922_000, 128_000}, Price{8, 40, 0.4, 10, 272_000, 16, 60}},
		{"gpt-6.2-sol", Limits{922_000, 128_000}, Price{2, 10, 0.1, 2.5, 272_000, 4, 15}},
		{"text-embedding-3-large", Limits{8191, 0}, Price{0.13, 0, 0, 0, 0, 0, 0}},
		{"text-embedding-3-small", Limits{8191, 0}, Price{0.02, 0, 0, 0, 0, 0, 0}},
		{"gemini-3.1-flash-lite", Limits{1_048_576, 65_536}, Price{0.25, 1.5, 0.025, 0, 0, 0, 0}},
		{"gemini-3.1-pro-preview", Limits{1_048_576, 65_536}, Price{2, 12, 0.2, 0, 200_000, 4, 18}},
		{"gemini-3.5-flash", Limits{1_048_576, 65_536}, Price{1.5, 9, 0.15, 0, 0, 0, 0}},
		{"gemini-3.5-flash-lite", Limits{1_048_576, 65_536}, Price{0.3, 2.5, 0.03, 0, 0, 0, 0}},
		{"gemini-3.7-flash", Limits{1_048_576, 65_536}, Price{0.75, 3.75, 0.075, 0, 0, 0, 0}},
		{"gemini-3.8-flash", Limits{1_048_576, 65_536}, Price{0.75, 3.75, 0.075, 0, 0, 0, 0}},
		{"deepseek/deepseek-flash", Limits{1_000_000, 393_216}, Price{0.3, 1.2, 0.006, 0, 0, 0, 0}},
		{"deepseek/deepseek-v4-pro", Limits{1_000_000, 393_216}, Price{1.32, 3.96, 0.044, 0, 0, 0, 0}},
		{"groq/openai/gpt-oss-120b", Limits{131_072, 65_536}, Price{0.33, 0.71, 0.165, 0, 0, 0, 0}},
		{"groq/openai/gpt-oss-20b", Limits{131_072, 65_536}, Price{0.17, 0.36, 0.09, 0, 0, 0, 0}},
	}
}

// Tables returns the prices and the limits, by the names that Find tries.
func Tables() (map[string]Price, map[string]Limits) {
	all := entries()
	prices, limits := make(map[string]Price, len(all)), make(map[string]Limits, len(all))
	for _, e := range all {
		prices[e.name], limits[e.name] = e.Price, e.Limits
	}
	return prices, limits
}

// Find looks up "provider/name" in a table: as it is, as "provider/*", and
// then by the name that its maker uses, which resellers decorate.
func Find[T any](table map[string]T, full string) (found T, ok bool) {
	provider, name, _ := strings.Cut(full, "/")
	bare := name[strings.LastIndexByte(name, '/')+1:]
	if _, after, dotted := strings.Cut(bare, "anthropic."); dotted {
		bare = after
	}
	undated, _, _ := strings.Cut(bare, "-202")
	for _, key := range [...]string{full, provider + "/*", name, bare, undated, strings.ReplaceAll(undated, ".", "-")} {
		if found, ok = table[key]; ok {
			break
		}
	}
	return found, ok
}
