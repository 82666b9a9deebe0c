package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"hearth/chat"
	"hearth/internal/provider/inline"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// chunk is a piece of a stream, or a whole completion from a server that does not stream.
type chunk struct {
	Object  string
	Error   json.RawMessage
	Choices []struct {
		Delta, Message *delta
		FinishReason   string `json:"finish_reason"`
		Error          json.RawMessage
	}
	Usage *usage
	Groq  struct{ Usage *usage } `json:"x_groq"`
}

type delta struct {
	Content          content
	Refusal          string
	Reasoning        string
	ReasoningContent string         `json:"reasoning_content"`
	ReasoningDetails []object       `json:"reasoning_details"`
	ToolCalls        []callFragment `json:"tool_calls"`
}

// content is a string, or a list of parts of which some may be reasoning.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type, Text string
		Thinking   content
	}
	err := json.Unmarshal(data, &parts)
	for _, p := range parts {
		if strings.Contains(p.Type, "thinking") || strings.Contains(p.Type, "reasoning") {
			c.thinking += p.Thinking.text + p.Text
		} else {
			c.text += p.Text
		}
	}
	return err
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	CacheHit   int `json:"prompt_cache_hit_tokens"` // DeepSeek
	Details    struct {
		Cached  int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
}

func (u *usage) counts() chat.Usage {
	read := cmp.Or(u.Details.Cached, u.CacheHit)
	return chat.Usage{
		Input:      max(u.Prompt-read-u.Details.Written, 0),
		Output:     max(u.Completion, u.Total-u.Prompt), // Gemini counts thinking only in the total
		CacheRead:  read,
		CacheWrite: u.Details.Written,
	}
}

// reply is the wire.Reader of a completion.
type reply struct {
	draft   *inline.Draft
	calls   calls
	details details
	via     string
	started bool
	refused bool
	finish  string
	usage   chat.Usage
}

func (r *reply) Event(data []byte) (bool, error) {
	var c chunk
	if err := wire.Decode(data, &c); err != nil {
		return false, err
	}
	if wire.Present(c.Error) || c.Object == "error" {
		return false, wire.Failure(data)
	}
	if u := cmp.Or(c.Usage, c.Groq.Usage); u != nil && *u != (usage{}) {
		r.usage = u.counts()
	}
	if len(c.Choices) == 0 {
		return false, nil
	}
	choice := c.Choices[0]
	if wire.Present(choice.Error) {
		return false, wire.Failure(choice.Error)
	}
	r.finish = cmp.Or(strings.ToLower(choice.FinishReason), r.finish)
	switch r.finish {
	case "error", "abort", "network_error", "insufficient_system_resource":
		return false, &model.Error{Class: model.Unavailable, Message: "the server gave up on the reply: " + r.finish}
	}
	if choice.Delta != nil {
		r.add(choice.Delta)
	} else if choice.Message != nil && !r.started {
		r.add(choice.Message)
		r.finish = cmp.Or(r.finish, "stop")
	}
	return false, nil
}

func (r *reply) add(d *delta) {
	r.started = true
	var detailed strings.Builder
	for _, piece := range d.ReasoningDetails {
		detailed.WriteString(r.details.add(piece))
	}
	// Some servers send the same words under two names.
	for _, sent := range [...]struct{ via, text string }{
		{viaReasoningContent, d.ReasoningContent},
		{viaReasoning, d.Reasoning},
		{viaDetails, detailed.String()},
		{viaParts, d.Content.thinking},
	} {
		if sent.text != "" {
			r.via = cmp.Or(r.via, sent.via)
			r.draft.Think(sent.text)
			break
		}
	}
	r.draft.Write(d.Content.text + d.Refusal)
	r.refused = r.refused || d.Refusal != ""
	for _, fragment := range d.ToolCalls {
		r.calls.add(fragment)
	}
}

// Whole takes [DONE] in place of a finish reason, unless it comes in the middle of a call.
func (r *reply) Whole(marked bool) bool {
	return r.finish != "" || (marked && r.started && r.calls.whole())
}

func (r *reply) response(req model.Request) model.Response {
	stop := chat.Finished
	switch {
	case r.finish == "length" || r.finish == "max_tokens" || r.finish == "model_length":
		stop = chat.Cut
	case r.refused || strings.HasPrefix(r.finish, "content_filter"):
		stop = chat.Refused
	}
	blocks := r.draft.Finish(stop, r.calls.blocks(), inline.Callable(req))
	return model.Response{Blocks: r.details.keep(blocks, r.via), Stop: stop, Usage: r.usage}
}
