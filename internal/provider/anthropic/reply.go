package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// event is a piece of a stream, or a whole message from a server that does not stream.
type event struct {
	Type    string
	Error   json.RawMessage
	Index   int
	Message struct{ Usage usage }
	Block   content `json:"content_block"`
	Delta   content
	Usage   usage

	Content    []content
	StopReason string `json:"stop_reason"`
}

// content is a block, or a change to one or to the message.
type content struct {
	Type, Text, Thinking string
	ID, Name             string
	Input                wire.Verbatim
	PartialJSON          string `json:"partial_json"`
	StopReason           string `json:"stop_reason"`
	seal
}

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// piece is a block that is being written.
type piece struct {
	content // as it started
	words   strings.Builder
}

// reply is the wire.Reader of a message.
type reply struct {
	out    wire.Emitter
	pieces []*piece
	at     map[int]*piece
	spoke  bool
	stop   string
	usage  chat.Usage
}

func (r *reply) Event(data []byte) (bool, error) {
	var e event
	if err := wire.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || wire.Present(e.Error) {
		return false, wire.Failure(data)
	}
	r.count(cmp.Or(e.Usage, e.Message.Usage))
	r.stop = cmp.Or(e.Delta.StopReason, e.StopReason, r.stop)
	switch e.Type {
	case "content_block_start":
		r.start(e.Index, e.Block)
	case "content_block_delta":
		if r.at[e.Index] == nil {
			r.start(e.Index, content{Type: strings.TrimSuffix(e.Delta.Type, "_delta")})
		}
		p := r.at[e.Index]
		p.Signature += e.Delta.Signature
		r.write(p, e.Delta)
	case "message":
		for i, c := range e.Content {
			r.start(i, c)
		}
	}
	return e.Type == "message" || e.Type == "message_stop", nil
}

// count keeps the newest of each figure: they are running totals, and an event may leave some out.
func (r *reply) count(u usage) {
	r.usage = chat.Usage{
		Input:      cmp.Or(u.Input, r.usage.Input),
		Output:     cmp.Or(u.Output, r.usage.Output),
		CacheRead:  cmp.Or(u.CacheRead, r.usage.CacheRead),
		CacheWrite: cmp.Or(u.CacheWrite, r.usage.CacheWrite),
	}
}

func (r *reply) start(index int, c content) {
	if r.at == nil {
		r.at = map[int]*piece{}
	}
	p := &piece{content: c}
	r.pieces, r.at[index] = append(r.pieces, p), p
	r.write(p, c)
}

func (r *reply) write(p *piece, c content) {
	switch p.Type {
	case "text":
		if r.spoke && p.words.Len() == 0 && c.Text != "" {
			r.out.Emit(chat.TextDelta, "\n\n") // as Blocks.Text joins them
		}
		r.spoke = r.spoke || c.Text != ""
		p.words.WriteString(c.Text)
		r.out.Emit(chat.TextDelta, c.Text)
	case "thinking":
		p.words.WriteString(c.Thinking)
		r.out.Emit(chat.ThinkingDelta, c.Thinking)
	case "tool_use":
		p.words.WriteString(c.PartialJSON)
	}
}

func (r *reply) Whole(bool) bool { return r.stop != "" }

func (r *reply) response() model.Response {
	resp := model.Response{Stop: chat.Finished, Usage: r.usage}
	switch r.stop {
	case "max_tokens", "model_context_window_exceeded":
		resp.Stop = chat.Cut
	case "refusal":
		resp.Stop = chat.Refused
	}
	for _, p := range r.pieces {
		switch words := p.words.String(); {
		case p.Type == "tool_use":
			resp.Blocks = append(resp.Blocks, wire.CallBlock(p.ID, p.Name, cmp.Or(words, string(p.Input))))
		case p.Type == "text" && words != "":
			resp.Blocks = append(resp.Blocks, chat.Block{Type: chat.TextBlock, Text: words})
		case p.Type != "thinking" && p.Type != "redacted_thinking":
		case p.Data != "":
			resp.Blocks = append(resp.Blocks, chat.Block{Type: chat.ThinkingBlock, Replay: wire.JSON(p.seal)})
		case p.Signature != "":
			resp.Blocks = append(resp.Blocks, chat.Block{Type: chat.ThinkingBlock, Text: words, Replay: wire.JSON(p.Signature)})
		case words != "":
			resp.Blocks = append(resp.Blocks, chat.Block{Type: chat.ThinkingBlock, Text: words})
		}
	}
	return resp
}
