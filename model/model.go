// Package model is the interface between Hearth and a language model's
// provider: one request, one streamed response, and errors that have a class.
package model

import (
	"context"
	"encoding/json"

	"hearth/chat"
)

// Provider speaks one protocol to one server with one key. It is safe for
// concurrent use, and never retries: that is the router's job.
type Provider interface {
	// Complete runs one model call. It passes text and thinking to stream as
	// they arrive, from the calling goroutine. A failure is an *Error, unless
	// ctx ended. A stream that breaks off is a failure, never a short reply.
	Complete(ctx context.Context, req Request, stream func(chat.Delta)) (Response, error)
}

// Lister is a Provider whose server can say which models it has.
type Lister interface {
	// Models returns the chat models on offer.
	Models(ctx context.Context) ([]Info, error)
}

// Describer is a Provider that knows, or can ask, the limits of a model.
type Describer interface {
	// Describe returns what is known of the model. Unknown fields are zero.
	Describe(ctx context.Context, name string) (Info, error)
}

// Embedder is a Provider whose server can turn texts into vectors.
type Embedder interface {
	// Embed returns the named model's vector for each text, in order.
	Embed(ctx context.Context, name string, texts []string) ([][]float32, error)
}

// Info describes a model.
type Info struct {
	Name   string `json:"name"`
	Window int    `json:"window,omitempty" doc:"The context, in tokens."`
}

// Request is a provider-neutral model call.
//
// Messages is well formed. It starts with a User message and does not end with
// an Assistant one. No two User messages are neighbours, nor two Assistant
// ones. Each call has an id of at most 40 letters, digits, '_' and '-' that no
// other has, and a name of at most 64 of those; its one Tool message follows
// straight after its reply, in the order of the calls. Texts may be blank,
// and a call's arguments may be broken JSON.
type Request struct {
	Model    string // the provider's own name for it
	System   string
	Messages []Message
	Tools    []chat.ToolSpec
	// ToolsOff forbids calls, while the tools stay in the prompt so that it still caches.
	ToolsOff  bool
	Thinking  chat.Effort
	MaxTokens int // of the reply, thinking included
	Window    int // of the model, for servers that must be told
	// Schema, if set, asks for a reply that is JSON of this shape. A server may ignore it.
	Schema json.RawMessage
	// CacheKey is the same for requests that share a prefix. Empty means that none will follow.
	CacheKey string
}

// Role is who speaks in a Message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one entry of a request's history.
type Message struct {
	Role Role

	// For User and Tool.
	Text   string
	Images []Image

	// For Assistant. Thinking blocks and replay data are there only if the
	// model that is being asked wrote them.
	Blocks chat.Blocks
	Model  string // who wrote the blocks, as "provider/name"

	// For Tool.
	Call   chat.Call
	Failed bool
}

// Portable returns m without the thinking and the replay data that only its own model takes.
func (m Message) Portable() Message {
	var blocks chat.Blocks
	for _, b := range m.Blocks {
		if b.Replay = nil; b.Type != chat.ThinkingBlock {
			blocks = append(blocks, b)
		}
	}
	m.Blocks = blocks
	return m
}

// Image is a picture within every provider's limits.
type Image struct {
	Type string // image/png, image/jpeg, image/gif or image/webp, as the bytes say
	Data []byte
}

// Response is a model's whole reply. A call's id may be empty or repeated; the caller mends that.
type Response struct {
	Blocks chat.Blocks
	Stop   chat.Stop
	Usage  chat.Usage
	// Model is who answered, as "provider/name". The router sets it, and Usage.Cost.
	Model string
}
