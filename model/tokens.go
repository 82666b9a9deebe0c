package model

import "unicode/utf8"

// Costs in twelfths of a token. They lean high: a prompt that is thought too
// long is only compacted early, while one thought too short is refused.
const (
	unit        = 12
	letterCost  = 3  // ASCII letters and spaces run to four a token
	symbolCost  = 7  // digits and punctuation merge less
	twoByteCost = 6  // accented Latin, Greek, Cyrillic, Hebrew, Arabic
	wideCost    = 15 // Chinese, Japanese, Korean, Indic scripts
	astralCost  = 30 // emoji and rare characters

	messageTokens = 4
	imageTokens   = 1600
)

func cost(r rune) int {
	switch {
	case r == ' ' || ('a' <= r|0x20 && r|0x20 <= 'z'):
		return letterCost
	case r < utf8.RuneSelf:
		return symbolCost
	case r < 0x800:
		return twoByteCost
	case r < 0x10000:
		return wideCost
	}
	return astralCost
}

// Tokens estimates the length of a text in tokens.
func Tokens(text string) int {
	sum := 0
	for _, r := range text {
		sum += cost(r)
	}
	return (sum + unit - 1) / unit
}

// Head returns the longest start of text that is estimated at no more than the given tokens.
func Head(text string, tokens int) string {
	left := tokens * unit
	if len(text)*symbolCost*2 <= left {
		return text
	}
	for i, r := range text {
		if left -= cost(r); left < 0 {
			return text[:i]
		}
	}
	return text
}

// Tokens estimates the message's share of a prompt.
func (m Message) Tokens() int {
	n := messageTokens + Tokens(m.Text) + imageTokens*len(m.Images)
	for _, b := range m.Blocks {
		n += Tokens(b.Text)
		if b.Call != nil {
			n += 2*messageTokens + Tokens(b.Call.Name) + Tokens(b.Call.Arguments)
		}
	}
	return n
}

// Tokens estimates the size of the prompt.
func (r Request) Tokens() int {
	n := Tokens(r.System)
	for _, t := range r.Tools {
		n += 2*messageTokens + Tokens(t.Name) + Tokens(t.Description) + len(t.Schema)/3
	}
	for _, m := range r.Messages {
		n += m.Tokens()
	}
	return n
}
