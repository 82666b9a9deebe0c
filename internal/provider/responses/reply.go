package responses

import (
	"cmp"
	"encoding/json"
	"strings"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// event is a piece of a stream, or a whole response from a server that does not stream.
type event struct {
	Type         string
	Delta        wire.Verbatim
	SummaryIndex int `json:"summary_index"`
	Item         item
	Response     outcome
	outcome
}

type outcome struct {
	Status     string
	Error      json.RawMessage
	Output     []item
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	}
}

type item struct {
	Type, ID, Name, Phase string
	CallID                string `json:"call_id"`
	Arguments             wire.Verbatim
	Summary, Content      []struct{ Text, Refusal string }
	Encrypted             string `json:"encrypted_content"`
}

// reply is the wire.Reader of a response. Deltas are for watchers; the blocks come from finished items.
type reply struct {
	out     wire.Emitter
	blocks  chat.Blocks
	pending strings.Builder // the text of the message that is being written
	thought bool            // the reasoning that is being written has been streamed
	spoke   bool
	refused bool
	end     outcome
}

func (r *reply) Event(data []byte) (bool, error) {
	var e event
	if err := wire.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || wire.Present(e.Error) {
		return false, wire.Failure(data)
	}
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.say(string(e.Delta))
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.thought = true
		r.out.Emit(chat.ThinkingDelta, string(e.Delta))
	case "response.reasoning_summary_part.added":
		if e.SummaryIndex > 0 {
			r.out.Emit(chat.ThinkingDelta, "\n\n")
		}
	case "response.output_item.done":
		r.add(e.Item)
	case "response.completed", "response.incomplete", "response.failed":
		e.Response.Status = cmp.Or(e.Response.Status, strings.TrimPrefix(e.Type, "response."))
		return true, r.finish(e.Response)
	case "":
		if e.Status != "" {
			return true, r.finish(e.outcome)
		}
	}
	return false, nil
}

func (r *reply) say(text string) {
	if r.spoke && r.pending.Len() == 0 && text != "" {
		r.out.Emit(chat.TextDelta, "\n\n") // as Blocks.Text joins them
	}
	r.spoke = r.spoke || text != ""
	r.pending.WriteString(text)
	r.out.Emit(chat.TextDelta, text)
}

func (r *reply) add(it item) {
	var text string
	for _, p := range it.Content {
		text += p.Text + p.Refusal
		r.refused = r.refused || p.Refusal != ""
	}
	switch it.Type {
	case "function_call":
		r.blocks = append(r.blocks, wire.CallBlock(cmp.Or(it.CallID, it.ID), it.Name, string(it.Arguments)))
	case "message":
		if r.pending.Len() == 0 {
			r.say(text)
		}
		b := chat.Block{Type: chat.TextBlock, Text: cmp.Or(text, r.pending.String())}
		if it.Phase != "" {
			b.Replay = wire.JSON(replay{Phase: it.Phase})
		}
		if r.pending.Reset(); b.Text != "" {
			r.blocks = append(r.blocks, b)
		}
	case "reasoning":
		var summary []string
		for _, p := range it.Summary {
			summary = append(summary, p.Text)
		}
		kept := wire.JSON(it.Encrypted)
		if it.Encrypted == "" {
			kept = wire.JSON(replay{Raw: text != ""})
		}
		if text = cmp.Or(text, strings.Join(summary, "\n\n")); !r.thought {
			r.out.Emit(chat.ThinkingDelta, text)
		}
		r.thought = false
		r.blocks = append(r.blocks, chat.Block{Type: chat.ThinkingBlock, Text: text, Replay: kept})
	}
}

func (r *reply) finish(end outcome) error {
	if wire.Present(end.Error) {
		return wire.Failure(end.Error)
	}
	if end.Status != "completed" && end.Status != "incomplete" {
		return &model.Error{Class: model.Unavailable, Message: "the server gave up on the reply: " + end.Status}
	}
	if len(r.blocks) == 0 {
		for _, it := range end.Output {
			r.add(it)
		}
	}
	r.add(item{Type: "message"}) // one that was cut off may never be called done
	r.end = end
	return nil
}

func (r *reply) Whole(bool) bool { return r.end.Status != "" }

func (r *reply) response(limit int) model.Response {
	u := r.end.Usage
	resp := model.Response{Blocks: r.blocks, Stop: chat.Finished, Usage: chat.Usage{
		Input:      max(u.Input-u.Details.Cached-u.Details.Written, 0),
		Output:     u.Output,
		CacheRead:  u.Details.Cached,
		CacheWrite: u.Details.Written,
	}}
	switch {
	case r.refused || r.end.Incomplete.Reason == "content_filter":
		resp.Stop = chat.Refused
	case r.end.Status == "incomplete", limit > 0 && u.Output >= limit: // llama.cpp calls a cut reply completed
		resp.Stop = chat.Cut
	}
	return resp
}
