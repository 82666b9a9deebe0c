package anthropic

import (
	"encoding/json"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/provider/providertest"
	"hearth/internal/provider/wire"
	"hearth/model"
)

const started = `{"type":"message_start","message":{"usage":{"input_tokens":3,"output_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":7}}}`

var suite = providertest.Suite[*Provider]{
	New: New, Check: providertest.CheckAnthropic, Path: "/v1/messages", Auth: "X-Api-Key",
	Streamed: providertest.Events(started, `{"type":"ping"}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hmm, Oslo."}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln+/="}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Let me "}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"look."}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"call_a","name":"get_weather","input":{}}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"city\":\"Oslo\"}"}}`,
		`{"type":"content_block_stop","index":2}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":5}}`, `{"type":"message_stop"}`),
	Whole: `{"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"Hmm, Oslo.","signature":"c2ln+/="},
		{"type":"text","text":"Let me look."},{"type":"tool_use","id":"call_a","name":"get_weather","input":{"city":"Oslo"}}],
		"usage":{"input_tokens":3,"output_tokens":5,"cache_read_input_tokens":20,"cache_creation_input_tokens":7}}`,
	Usage:    chat.Usage{Input: 3, Output: 5, CacheRead: 20, CacheWrite: 7},
	Replayed: []string{`"content":[{"type":"thinking","thinking":"Hmm, Oslo.","signature":"c2ln+/="},{"type":"text"`},
	Cut: providertest.Events(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Let me"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`),
	Failing: providertest.Events(started, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
}

func TestSuite(t *testing.T) { suite.Run(t) }

func BenchmarkEncode(b *testing.B) {
	providertest.BenchmarkEncode(b, func(req model.Request) any { return newRequest(req, traits{maxTokens: modestReply}) })
}

func TestOnlySealedThinkingGoesBack(t *testing.T) {
	resp, _, err := suite.Complete(t, `{"type":"message","stop_reason":"end_turn","content":[
		{"type":"thinking","thinking":" <a> \n","signature":"one"},{"type":"thinking","thinking":"unsigned","signature":""},
		{"type":"redacted_thinking","data":"two"},{"type":"text","text":" "},{"type":"thinking","thinking":"","signature":"three"},{"type":"text","text":"Yes."}]}`)
	if err != nil {
		t.Fatal(err)
	}
	next := messages(providertest.Answered(t, providertest.Question(), resp.Blocks).Messages)
	providertest.Holds(t, wire.JSON(next[1]), `{"content":[{"type":"thinking","thinking":" <a> \n","signature":"one"},
		{"type":"redacted_thinking","data":"two"},{"type":"thinking","thinking":"","signature":"three"},{"type":"text","text":"Yes."}]}`)
}

func TestResultsComeFirstInOneMessage(t *testing.T) {
	req := providertest.Answered(t, providertest.Question(), chat.Blocks{wire.CallBlock("", "a", ""), wire.CallBlock("", "b", "")})
	req.Messages[3].Failed = true
	req.Messages = append(req.Messages, model.Message{Role: model.User, Images: []model.Image{{Type: "image/png", Data: []byte("png")}}})
	providertest.Holds(t, wire.JSON(messages(req.Messages)[2]), `{"role":"user","content":[
		{"type":"tool_result","tool_use_id":"call_2","content":[{"type":"text","text":"Sunny."}]},
		{"type":"tool_result","tool_use_id":"call_3","content":[{"type":"text","text":"Sunny."}],"is_error":true},
		{"type":"image","source":{"type":"base64","media_type":"image/png","data":"cG5n"}}]}`)
}

func TestCacheMarks(t *testing.T) {
	req := providertest.Question()
	for range 3 {
		req = providertest.Answered(t, req, chat.Blocks{{Type: chat.TextBlock, Text: "Yes."}})
	}
	for _, c := range []struct {
		key  string
		want int
	}{{"k", 4}, {"", 0}} {
		req.CacheKey = c.key
		r := newRequest(req, traits{})
		marked := r.Messages[4].Content[0].Cache != nil && r.Messages[6].Content[0].Cache != nil
		if got := strings.Count(string(wire.JSON(r)), "cache_control"); got != c.want || marked != (c.want > 0) {
			t.Errorf("key %q: got %s", c.key, wire.JSON(r))
		}
	}
}

func TestEachModelIsAskedToThinkItsOwnWay(t *testing.T) {
	p := New(providertest.Serve(t, providertest.Routes(map[string]string{
		"/v1/models": `{"data":[{"id":"new","max_input_tokens":9},{"id":"old","lifecycle":"retired"}]}`,
		"/v1/models/new": `{"max_input_tokens":9,"max_tokens":4000,"capabilities":{"thinking":{"types":
			{"adaptive":{"supported":true},"disabled":{"supported":false},"between_tools":{"supported":true}}}}}`,
	})))
	want := model.Info{Name: "new", Window: 9}
	if got, err := p.Describe(t.Context(), "new"); err != nil || got != want {
		t.Errorf("Describe() = %v, %v", got, err)
	}
	if got, err := p.Models(t.Context()); err != nil || len(got) != 1 || got[0] != want {
		t.Errorf("Models() = %v, %v", got, err)
	}
	const adaptive = `{"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"high"}}`
	for want, req := range map[string]model.Request{
		adaptive:       {Model: "claude-opus-5-5", Thinking: chat.EffortHigh},
		adaptive + " ": {Model: "new", Thinking: chat.EffortHigh},
		`{"thinking":{"type":"between_tools"},"max_tokens":4000}`:           {Model: "new", Thinking: chat.EffortOff},
		`{"thinking":{"type":"enabled","budget_tokens":2048}}`:              {Model: "claude-haiku-4-5", Thinking: chat.EffortLow},
		`{"thinking":null,"max_tokens":500}`:                                {Model: "claude-haiku-4-5", Thinking: chat.EffortLow, MaxTokens: 500},
		`{"thinking":{"type":"disabled"}}`:                                  {Model: "kimi", Thinking: chat.EffortOff},
		`{"thinking":null,"output_config":null,"max_tokens":32000}`:         {Model: "claude-sonnet-5"},
		`{"output_config":{"format":{"type":"json_schema","schema":true}}}`: {Schema: json.RawMessage("true")},
		`{"tool_choice":{"type":"none"}}`:                                   {ToolsOff: true, Tools: providertest.Question().Tools},
	} {
		providertest.Holds(t, wire.JSON(newRequest(req, p.traits(req.Model))), want)
	}
}
