package catalog

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"hearth/chat"
)

// Price is what a model charges, in US dollars for a million tokens. The zero Price is free.
type Price struct {
	Input, Output float64
	// The cache's prices are Input's where they are zero.
	CacheRead, CacheWrite float64
	// A call whose prompt is over Long tokens pays LongInput and LongOutput, and for the cache in proportion.
	Long, LongInput, LongOutput float64
}

// Dear is the price assumed of a remote model that has none.
func Dear() Price { return Price{Input: 15, Output: 75, CacheRead: 1.5, CacheWrite: 18.75} }

// Free reports whether calls cost nothing.
func (p Price) Free() bool { return p == Price{} }

// For returns the rates of a call whose prompt has the given tokens, with none left implied.
func (p Price) For(prompt int) Price {
	rates := Price{Input: p.Input, Output: p.Output, CacheRead: cmp.Or(p.CacheRead, p.Input), CacheWrite: cmp.Or(p.CacheWrite, p.Input)}
	if p.Long > 0 && float64(prompt) > p.Long {
		scale := p.LongInput / p.Input
		return Price{Input: p.LongInput, Output: p.LongOutput, CacheRead: rates.CacheRead * scale, CacheWrite: rates.CacheWrite * scale}
	}
	return rates
}

// Cost returns the price of a call, in US dollars.
func (p Price) Cost(u chat.Usage) float64 {
	p = p.For(u.Prompt())
	return (float64(u.Input)*p.Input + float64(u.Output)*p.Output + float64(u.CacheRead)*p.CacheRead + float64(u.CacheWrite)*p.CacheWrite) / 1e6
}

type rate struct {
	name  string
	value *float64
}

func (p *Price) rates() []rate {
	return []rate{
		{"input", &p.Input}, {"output", &p.Output}, {"cache_read", &p.CacheRead}, {"cache_write", &p.CacheWrite},
		{"long", &p.Long}, {"long_input", &p.LongInput}, {"long_output", &p.LongOutput},
	}
}

// UnmarshalText reads "free", or rates such as "input=2 output=10 cache_read=0.2".
func (p *Price) UnmarshalText(text []byte) error {
	*p = Price{}
	words := strings.Fields(strings.ReplaceAll(string(text), ",", " "))
	if slices.Equal(words, []string{"free"}) {
		return nil
	}
	bad := errors.New(`give "free", or dollars for a million tokens, such as "input=2 output=10 cache_read=0.2 cache_write=2.5"`)
	rates, given := p.rates(), map[string]bool{}
	for _, word := range words {
		name, number, _ := strings.Cut(word, "=")
		i := slices.IndexFunc(rates, func(r rate) bool { return r.name == name })
		value, err := strconv.ParseFloat(strings.TrimPrefix(number, "$"), 64)
		if i < 0 || err != nil || math.IsNaN(value) || value < 0 || value > 1e7 {
			return bad
		}
		*rates[i].value, given[name] = value, true
	}
	switch {
	case !given["input"] || !given["output"]:
		return bad
	case p.Long > 0 && p.Input*p.LongInput*p.LongOutput == 0:
		return errors.New("with long, give input, long_input and long_output, each above 0")
	}
	return nil
}

// String is the inverse of UnmarshalText.
func (p Price) String() string {
	if p.Free() {
		return "free"
	}
	var words []string
	for i, r := range p.rates() {
		if i < 2 || *r.value != 0 {
			words = append(words, r.name+"="+strconv.FormatFloat(*r.value, 'f', -1, 64))
		}
	}
	return strings.Join(words, " ")
}
