package ollama

import (
	"cmp"
	"encoding/json"
	"strings"

	"hearth/chat"
	"hearth/internal/provider/inline"
	"hearth/internal/provider/wire"
	"hearth/model"
)

type request struct {
	Model    string          `json:"model"`
	Messages []message       `json:"messages"`
	Tools    []wire.Function `json:"tools,omitempty"`
	Format   json.RawMessage `json:"format,omitempty"`
	Think    any             `json:"think,omitempty"`
	Options  options         `json:"options"`
	Stream   bool            `json:"stream"`
	// Both are false, so that too long a prompt is an error and loses nothing unseen.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type object = map[string]any

type options struct {
	Window    int `json:"num_ctx"`
	MaxTokens int `json:"num_predict,omitempty"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Thinking   string     `json:"thinking,omitempty"`
	Images     [][]byte   `json:"images,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolName   string     `json:"tool_name,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id,omitempty"`
	Function function `json:"function"`
}

type function struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// tagged is the Block.Replay of reasoning that came between tags in the text.
const tagged = `true`

func newRequest(req model.Request) *request {
	r := &request{
		Model:    req.Model,
		Messages: make([]message, 0, len(req.Messages)+1),
		Format:   req.Schema,
		Options:  options{cmp.Or(req.Window, usualWindow), req.MaxTokens},
		Stream:   true,
	}
	// Ollama has no tool_choice: only leaving the tools out forbids a call.
	if !req.ToolsOff {
		r.Tools = wire.Functions(req.Tools)
	}
	switch {
	case req.Thinking == "":
	case !strings.Contains(req.Model, "gpt-oss"):
		r.Think = req.Thinking != chat.EffortOff
	case req.Thinking == chat.EffortOff:
		r.Think = chat.EffortLow // gpt-oss takes only a level, and always thinks
	default:
		r.Think = req.Thinking
	}
	if !wire.Blank(req.System) {
		r.Messages = append(r.Messages, message{Role: "system", Content: req.System})
	}
	for i := range req.Messages {
		r.Messages = append(r.Messages, newMessage(&req.Messages[i]))
	}
	return r
}

func newMessage(m *model.Message) message {
	if m.Role == model.Assistant {
		return assistant(m.Blocks)
	}
	out := message{Role: string(m.Role), Content: m.Text, ToolName: m.Call.Name, ToolCallID: m.Call.ID}
	for _, image := range m.Images {
		out.Images = append(out.Images, image.Data)
	}
	if len(out.Images) == 0 {
		out.Content = wire.Filled(m.Text)
	}
	return out
}

func assistant(blocks chat.Blocks) message {
	out := message{Role: "assistant", Content: blocks.Text()}
	for _, b := range blocks {
		switch {
		case b.Type == chat.CallBlock:
			out.ToolCalls = append(out.ToolCalls, toolCall{b.Call.ID, function{b.Call.Name, json.RawMessage(wire.Arguments(b.Call))}})
		case b.Type == chat.ThinkingBlock && string(b.Replay) == tagged:
			out.Content = inline.Tagged(b.Text, out.Content)
		case b.Type == chat.ThinkingBlock:
			out.Thinking += b.Text
		}
	}
	if len(out.ToolCalls) == 0 {
		out.Content = wire.Filled(out.Content)
	}
	return out
}
