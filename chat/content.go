package chat

import (
	"encoding/json"
	"strings"
)

// BlockType tells the blocks of a reply apart.
type BlockType string

// The kinds of block.
const (
	TextBlock     BlockType = "text"
	ThinkingBlock BlockType = "thinking"
	CallBlock     BlockType = "call"
)

// Block is one piece of a model's reply.
type Block struct {
	Type BlockType `json:"type" enum:"text,thinking,call"`
	Text string    `json:"text,omitempty"`
	Call *Call     `json:"call,omitempty"`
	// Replay is whatever the provider needs to be sent again with this block,
	// such as a signature. Only the model that wrote the block gets it back.
	Replay json.RawMessage `json:"replay,omitempty"`
}

// Blocks is the content of a reply, in the order in which the model wrote it.
type Blocks []Block

// Text returns the words meant for the person.
func (bs Blocks) Text() string {
	var texts []string
	for _, b := range bs {
		if b.Type == TextBlock && b.Text != "" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Calls returns the tool calls.
func (bs Blocks) Calls() []Call {
	var calls []Call
	for _, b := range bs {
		if b.Type == CallBlock {
			calls = append(calls, *b.Call)
		}
	}
	return calls
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is as the model wrote it: meant to be a JSON object, but not always one.
	Arguments string `json:"arguments"`
}

// Attachment is a file that came with an input or a tool's result: an image,
// which is kept as a blob, or a text. Its content counts as outside.
type Attachment struct {
	Name string `json:"name,omitempty"`
	Blob string `json:"blob,omitempty" doc:"The id of an uploaded image."`
	File string `json:"file,omitempty" doc:"Its id in the library of files."`
	Text string `json:"text,omitempty" doc:"The content of a text file or a pipe."`
}

// Usage is what one model call took. The four token counts do not overlap.
type Usage struct {
	Input      int     `json:"input" doc:"Prompt tokens that were neither read from the cache nor written to it."`
	Output     int     `json:"output"`
	CacheRead  int     `json:"cache_read"`
	CacheWrite int     `json:"cache_write"`
	Cost       float64 `json:"cost" doc:"In US dollars."`
}

// Prompt returns the size of the whole prompt, in tokens.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Cost + v.Cost}
}

// DeltaKind says what a Delta is a piece of. Its value is the name under which watchers get it.
type DeltaKind string

// The kinds of delta.
const (
	TextDelta     DeltaKind = "text_delta"
	ThinkingDelta DeltaKind = "thinking_delta"
	// ToolDelta is output of a running tool call.
	ToolDelta DeltaKind = "tool_delta"
	// ResetDelta voids the text and thinking since the last reply: the model starts over.
	ResetDelta DeltaKind = "reset_delta"
	// TroubleDelta says that the turn is held up because the log cannot be written.
	TroubleDelta DeltaKind = "trouble_delta"
)

// Delta is a piece of text on its way. Watchers see it live; the log gets the whole, once.
type Delta struct {
	Kind DeltaKind `json:"-"`
	Text string    `json:"text"`
	Call string    `json:"call,omitempty" doc:"The tool call that wrote it."`
}

// ToolSpec is a tool as a model sees it.
type ToolSpec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Schema is the JSON Schema of the arguments, an object.
	Schema json.RawMessage `json:"schema"`
}

// Effect is what a tool call does to the world. The gate decides by it.
type Effect string

const (
	// Read changes nothing, and sends no model-written text off the machine.
	Read Effect = "read"
	// Local changes something that belongs to the household and can be undone.
	Local Effect = "local"
	// Outward sends model-written text off the machine.
	Outward Effect = "outward"
	// Lasting writes something that is later obeyed or run.
	Lasting Effect = "lasting"
	// Grave is dangerous or cannot be undone.
	Grave Effect = "grave"
)

// Grant is one narrow thing that a person can allow for good, such as reaching one host.
type Grant struct {
	Kind  string `json:"kind" doc:"What it allows, such as fetch, network or command."`
	Value string `json:"value" doc:"The host, the command, or the like."`
}
