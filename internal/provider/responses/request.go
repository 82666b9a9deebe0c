package responses

import (
	"encoding/json"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

type request struct {
	Model          string   `json:"model"`
	Instructions   string   `json:"instructions,omitempty"`
	Input          []any    `json:"input"`
	Tools          []tool   `json:"tools,omitempty"`
	ToolChoice     string   `json:"tool_choice,omitempty"`
	MaxTokens      int      `json:"max_output_tokens,omitempty"`
	Reasoning      object   `json:"reasoning,omitempty"`
	Include        []string `json:"include,omitempty"`
	Text           object   `json:"text,omitempty"`
	PromptCacheKey string   `json:"prompt_cache_key,omitempty"`
	Store          bool     `json:"store"`
	Stream         bool     `json:"stream"`
}

type object = map[string]any

type tool struct {
	Type string `json:"type"`
	wire.Signature
	Strict bool `json:"strict"` // left out, it would make every optional argument required
}

type message struct {
	Type    string `json:"type"`
	Role    string `json:"role"`
	Content any    `json:"content"`
	Phase   string `json:"phase,omitempty"`
}

type functionCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type functionOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output any    `json:"output"`
}

// reasoning goes back without its id, which the server would try to look up.
type reasoning struct {
	Type      string `json:"type"`
	Summary   []part `json:"summary"`
	Content   []part `json:"content,omitempty"`
	Encrypted string `json:"encrypted_content,omitempty"`
}

type part struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// replay is the content of Block.Replay, unless that is a bare string of encrypted reasoning.
type replay struct {
	Encrypted string `json:"-"`
	Raw       bool   `json:"raw,omitempty"` // the block's text is the reasoning itself, not a summary
	Phase     string `json:"phase,omitempty"`
}

func newRequest(req model.Request) *request {
	const leastLimit = 16 // that the server accepts
	r := &request{Model: req.Model, Instructions: req.System, Input: make([]any, 0, len(req.Messages)), Stream: true}
	if req.MaxTokens > 0 {
		r.MaxTokens = max(req.MaxTokens, leastLimit)
	}
	for _, f := range wire.Functions(req.Tools) {
		r.Tools = append(r.Tools, tool{Type: f.Type, Signature: f.Function})
	}
	if req.ToolsOff && len(r.Tools) > 0 {
		r.ToolChoice = "none"
	}
	if req.Schema != nil {
		r.Text = object{"format": object{"type": "json_schema", "name": "reply", "schema": req.Schema, "strict": false}}
	}
	switch req.Thinking {
	case "":
		// OpenAI sends encrypted reasoning unasked, and a model that has none may refuse to be asked.
	case chat.EffortOff:
		r.Reasoning = object{"effort": "none"}
	default:
		r.Reasoning = object{"effort": req.Thinking, "summary": "auto"}
		r.Include = []string{"reasoning.encrypted_content"}
	}
	for i := range req.Messages {
		switch m := &req.Messages[i]; m.Role {
		case model.User:
			r.Input = append(r.Input, &message{Type: "message", Role: "user", Content: content(m)})
		case model.Tool:
			r.Input = append(r.Input, &functionOutput{"function_call_output", m.Call.ID, content(m)})
		case model.Assistant:
			r.Input = appendReply(r.Input, m.Blocks)
		}
	}
	return r
}

func content(m *model.Message) any {
	if len(m.Images) == 0 {
		return wire.Filled(m.Text)
	}
	var parts []any
	if !wire.Blank(m.Text) {
		parts = append(parts, part{"input_text", m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, object{"type": "input_image", "image_url": wire.DataURL(image), "detail": "auto"})
	}
	return parts
}

func appendReply(items []any, blocks chat.Blocks) []any {
	end := len(items) // reasoning is refused unless what it led to follows
	for _, b := range blocks {
		switch kept := replayOf(b); {
		case b.Type == chat.ThinkingBlock:
			if kept.Encrypted != "" || kept.Raw {
				items = append(items, kept.reasoning(b.Text))
			}
		case b.Type == chat.CallBlock:
			items = append(items, &functionCall{"function_call", b.Call.ID, b.Call.Name, wire.Arguments(b.Call)})
			end = len(items)
		case !wire.Blank(b.Text):
			items = append(items, &message{"message", "assistant", b.Text, kept.Phase})
			end = len(items)
		}
	}
	return items[:end]
}

func replayOf(b chat.Block) replay {
	if encrypted := wire.Opaque(b.Replay); encrypted != "" || b.Replay == nil {
		return replay{Encrypted: encrypted}
	}
	var r replay
	_ = json.Unmarshal(b.Replay, &r) // what another protocol stored is left out
	return r
}

func (r replay) reasoning(text string) *reasoning {
	item := &reasoning{Type: "reasoning", Summary: []part{}, Encrypted: r.Encrypted}
	if r.Raw {
		item.Content = []part{{"reasoning_text", text}}
	} else if text != "" {
		item.Summary = []part{{"summary_text", text}}
	}
	return item
}
