package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"hearth/chat"
	"hearth/internal/provider/wire"
)

// The ways in which reasoning arrives, and so goes back.
const (
	viaReasoningContent = "reasoning_content"
	viaReasoning        = "reasoning"
	viaDetails          = "reasoning_details"
	viaParts            = "parts"
	viaTags             = "tags"
)

// replay is the content of Block.Replay.
type replay struct {
	Via     string          `json:"via,omitempty"`
	Details json.RawMessage `json:"details,omitempty"` // OpenRouter's reasoning_details
	Extra   json.RawMessage `json:"extra,omitempty"`   // a call's extra_content, which holds Gemini's signature
}

func replayOf(b chat.Block) replay {
	if b.Replay == nil {
		return replay{}
	}
	var r replay
	_ = json.Unmarshal(b.Replay, &r) // what another protocol stored is left out
	return r
}

// details gathers reasoning_details. A signature covers the whole of a text
// that was streamed in pieces, so the pieces are joined again.
type details []*detail

type detail struct {
	fields object
	key    string // of the field that holds its words, if it has any
	words  strings.Builder
}

// add takes the next piece, and returns its words.
func (ds *details) add(piece object) string {
	var key string
	switch piece["type"] {
	case "reasoning.text":
		key = "text"
	case "reasoning.summary":
		key = "summary"
	}
	if !ds.continues(key, piece) {
		*ds = append(*ds, &detail{fields: object{}, key: key})
	}
	d := (*ds)[len(*ds)-1]
	for name, value := range piece {
		if _, known := d.fields[name]; !known || (value != nil && value != "") {
			d.fields[name] = value
		}
	}
	words, _ := piece[key].(string)
	d.words.WriteString(words)
	return words
}

func (ds *details) continues(key string, piece object) bool {
	if key == "" || len(*ds) == 0 {
		return false
	}
	last := (*ds)[len(*ds)-1]
	was, _ := last.fields["index"].(float64)
	is, _ := piece["index"].(float64)
	return last.key == key && was == is
}

// keep records in blocks how their reasoning arrived. Encrypted details have no words, and need a block of their own.
func (ds *details) keep(blocks chat.Blocks, via string) chat.Blocks {
	r := replay{Via: cmp.Or(via, viaTags)}
	reasoned := len(blocks) > 0 && blocks[0].Type == chat.ThinkingBlock
	if len(*ds) > 0 {
		whole := make([]object, len(*ds))
		for i, d := range *ds {
			if whole[i] = d.fields; d.key != "" {
				whole[i][d.key] = d.words.String()
			}
		}
		r = replay{Via: cmp.Or(via, viaDetails), Details: wire.JSON(whole)}
		if !reasoned {
			blocks, reasoned = append(chat.Blocks{{Type: chat.ThinkingBlock}}, blocks...), true
		}
	}
	if reasoned {
		blocks[0].Replay = wire.JSON(r)
	}
	return blocks
}
