package router

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// maxCandidates bounds the places in a reply that are tried as the start of its JSON.
const maxCandidates = 32

// DecodeJSON sets *v to the first object or array in a model's reply that fits
// it. It allows code fences, prose around the JSON, and trailing commas. JSON
// that was cut off is an error, and an error leaves *v alone.
func DecodeJSON[T any](text string, v *T) error {
	// What is in a fence is the answer, whatever examples the prose before it gave.
	if prose, fenced, ok := strings.Cut(text, "\n```"); ok && !strings.Contains(prose, "```") && DecodeJSON("```"+fenced, v) == nil {
		return nil
	}
	err := errors.New("the reply holds no JSON")
	for range maxCandidates {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		text = text[start:]
		data, length := bracketed(text)
		if length == 0 {
			if text = strings.TrimSpace(text[1:]); strings.IndexAny(text, `"{[`) == 0 {
				return errors.New("the reply's JSON is cut off")
			}
			continue // a stray bracket in prose
		}
		var value T
		if err = json.Unmarshal(data, &value); err == nil {
			*v = value
			return nil
		}
		err, text = fmt.Errorf("the reply's JSON does not fit: %w", err), text[length:]
	}
	return err
}

// bracketed returns text up to the close of its first bracket, without
// trailing commas, and how much of text that took. It is 0 if there is no close.
func bracketed(text string) (data []byte, length int) {
	depth, quoted, comma := 0, false, -1
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\' && i+1 < len(text):
			data = append(data, c)
			i++
		case c == '"':
			quoted, comma = !quoted, -1
		case quoted, c <= ' ':
		case c == ',':
			comma = len(data)
		case c == '{' || c == '[':
			depth, comma = depth+1, -1
		case c == '}' || c == ']':
			if comma >= 0 {
				data[comma], comma = ' ', -1
			}
			if depth--; depth == 0 {
				return append(data, c), i + 1
			}
		default:
			comma = -1
		}
		data = append(data, text[i])
	}
	return nil, 0
}
