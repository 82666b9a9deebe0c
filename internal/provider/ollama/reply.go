package ollama

import (
	"encoding/json"

	"hearth/chat"
	"hearth/internal/provider/inline"
	"hearth/internal/provider/wire"
	"hearth/model"
)

type chunk struct {
	Error   json.RawMessage
	Message struct {
		Content, Thinking string
		ToolCalls         []struct {
			ID       string
			Function struct {
				Name      string
				Arguments wire.Verbatim
			}
		} `json:"tool_calls"`
	}
	Done       bool
	DoneReason string `json:"done_reason"`
	Prompt     int    `json:"prompt_eval_count"`
	Output     int    `json:"eval_count"`
}

// reply is the wire.Reader of a chat.
type reply struct {
	draft  *inline.Draft
	calls  chat.Blocks
	parsed bool // the server set the reasoning apart
	last   chunk
}

func (r *reply) Event(data []byte) (bool, error) {
	var c chunk
	if err := wire.Decode(data, &c); err != nil {
		return false, err
	}
	if wire.Present(c.Error) {
		return false, wire.Failure(data)
	}
	r.draft.Think(c.Message.Thinking)
	r.draft.Write(c.Message.Content)
	r.parsed = r.parsed || c.Message.Thinking != ""
	for _, call := range c.Message.ToolCalls {
		r.calls = append(r.calls, wire.CallBlock(call.ID, call.Function.Name, string(call.Function.Arguments)))
	}
	r.last = c
	return c.Done, nil
}

func (r *reply) Whole(bool) bool { return r.last.Done }

func (r *reply) response(req model.Request) model.Response {
	resp := model.Response{Stop: chat.Finished, Usage: chat.Usage{Input: r.last.Prompt, Output: r.last.Output}}
	if r.last.DoneReason == "length" {
		resp.Stop = chat.Cut
	}
	resp.Blocks = r.draft.Finish(resp.Stop, r.calls, inline.Callable(req))
	if !r.parsed && len(resp.Blocks) > 0 && resp.Blocks[0].Type == chat.ThinkingBlock {
		resp.Blocks[0].Replay = json.RawMessage(tagged)
	}
	return resp
}
