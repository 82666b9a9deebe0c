package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

type request struct {
	Model      string    `json:"model"`
	MaxTokens  int       `json:"max_tokens"`
	System     []block   `json:"system,omitempty"`
	Tools      []tool    `json:"tools,omitempty"`
	ToolChoice object    `json:"tool_choice,omitempty"`
	Messages   []message `json:"messages"`
	Thinking   object    `json:"thinking,omitempty"`
	Output     object    `json:"output_config,omitempty"`
	Stream     bool      `json:"stream"`
}

type object = map[string]any

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
	Cache       *cacheMark      `json:"cache_control,omitempty"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is content of any type. The rarer fields lie behind a pointer, which keeps a long history small.
type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	*more
	Cache *cacheMark `json:"cache_control,omitempty"`
}

type more struct {
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   []block         `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Source    object          `json:"source,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"` // empty, but needed, when the words were not shown
	seal
}

// seal proves that the model wrote a thinking block. Block.Replay holds the
// bare signature, or the seal of a redacted block.
type seal struct {
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"` // all there is of a redacted one
}

type cacheMark struct {
	Type string `json:"type"`
}

func newRequest(req model.Request, t traits) *request {
	r := &request{
		Model:     req.Model,
		MaxTokens: cmp.Or(req.MaxTokens, t.maxTokens),
		Messages:  messages(req.Messages),
		Output:    object{},
		Stream:    true,
	}
	if !wire.Blank(req.System) {
		r.System = []block{{Type: "text", Text: req.System}}
	}
	for _, spec := range req.Tools {
		r.Tools = append(r.Tools, tool{Name: spec.Name, Description: spec.Description, Schema: spec.Schema})
	}
	if req.ToolsOff && len(r.Tools) > 0 {
		r.ToolChoice = object{"type": "none"}
	}
	if req.Schema != nil {
		r.Output["format"] = object{"type": "json_schema", "schema": req.Schema}
	}
	r.think(req.Thinking, t)
	if req.CacheKey != "" {
		r.markCache()
	}
	return r
}

func (r *request) think(effort chat.Effort, t traits) {
	const leastBudget = 1024
	switch {
	case effort == "":
	case effort == chat.EffortOff && t.off != "":
		r.Thinking = object{"type": t.off}
	case effort == chat.EffortOff:
		r.Output["effort"] = chat.EffortLow
	case t.adaptive:
		r.Thinking = object{"type": "adaptive", "display": "summarized"}
		r.Output["effort"] = effort
	case r.MaxTokens >= 2*leastBudget:
		budget := map[chat.Effort]int{chat.EffortLow: 2048, chat.EffortMedium: 8192, chat.EffortHigh: 16000}[effort]
		r.Thinking = object{"type": "enabled", "budget_tokens": min(budget, r.MaxTokens/2)}
	}
}

// markCache places every cache mark, and so at most four: after the tools and
// the system text, which other conversations share; at the end, for the next
// request; and where the last request ended, as the server looks only 20
// blocks back from a mark.
func (r *request) markCache() {
	mark := &cacheMark{"ephemeral"}
	if n := len(r.Tools); n > 0 {
		r.Tools[n-1].Cache = mark
	}
	if len(r.System) > 0 {
		r.System[0].Cache = mark
	}
	for _, i := range []int{len(r.Messages) - 1, len(r.Messages) - 3} {
		if i >= 0 {
			content := r.Messages[i].Content
			content[len(content)-1].Cache = mark
		}
	}
}

// messages returns turns that alternate and are never empty. Tool results,
// and the input that follows them, make one turn of the user.
func messages(history []model.Message) []message {
	out := make([]message, 0, len(history))
	all := make([]block, 0, len(history)+len(history)/4)
	start := 0 // of the last turn's blocks
	for i := range history {
		m, role, end := &history[i], "user", len(all)
		switch m.Role {
		case model.User:
			all = appendContent(all, m)
		case model.Tool:
			result := &more{ToolUseID: m.Call.ID, IsError: m.Failed, Content: appendContent(nil, m)}
			all = append(all, block{Type: "tool_result", more: result})
		case model.Assistant:
			all, role = appendReply(all, m.Blocks), "assistant"
		}
		if len(all) == end {
			continue
		}
		if len(out) == 0 || out[len(out)-1].Role != role {
			out, start = append(out, message{Role: role}), end
		}
		out[len(out)-1].Content = slices.Clip(all[start:])
	}
	return out
}

func appendContent(blocks []block, m *model.Message) []block {
	for _, image := range m.Images {
		source := object{"type": "base64", "media_type": image.Type, "data": image.Data}
		blocks = append(blocks, block{Type: "image", more: &more{Source: source}})
	}
	if len(m.Images) > 0 && wire.Blank(m.Text) {
		return blocks
	}
	return append(blocks, block{Type: "text", Text: wire.Filled(m.Text)})
}

func appendReply(blocks []block, reply chat.Blocks) []block {
	end := len(blocks) // a turn may not end in thinking
	for i := range reply {
		switch b := &reply[i]; {
		case b.Type == chat.ThinkingBlock:
			blocks = appendThinking(blocks, b)
		case b.Type == chat.CallBlock:
			use := &more{ID: b.Call.ID, Name: b.Call.Name, Input: json.RawMessage(wire.Arguments(b.Call))}
			blocks = append(blocks, block{Type: "tool_use", more: use})
			end = len(blocks)
		case !wire.Blank(b.Text):
			blocks = append(blocks, block{Type: "text", Text: b.Text})
			end = len(blocks)
		}
	}
	return blocks[:end]
}

// appendThinking leaves out a block with no seal, which the server would refuse.
func appendThinking(blocks []block, b *chat.Block) []block {
	if signature := wire.Opaque(b.Replay); signature != "" {
		return append(blocks, block{Type: "thinking", more: &more{Thinking: &b.Text, seal: seal{Signature: signature}}})
	}
	if s := (seal{}); json.Unmarshal(b.Replay, &s) == nil && s.Data != "" {
		return append(blocks, block{Type: "redacted_thinking", more: &more{seal: s}})
	}
	return blocks
}
