package providertest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// Question returns a request with one tool, get_weather, which takes a city.
func Question() model.Request {
	return model.Request{
		Model:    "m",
		System:   "Be brief.",
		Messages: []model.Message{{Role: model.User, Text: "What is the weather in Oslo?"}},
		Tools: []chat.ToolSpec{{
			Name:        "get_weather",
			Description: "Gives the weather in a city.",
			Schema:      json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`),
		}},
	}
}

// Answered returns req with a reply, and then its calls' results or a word of
// thanks. The reply passes through JSON, as it does across a restart.
func Answered(t testing.TB, req model.Request, blocks chat.Blocks) model.Request {
	t.Helper()
	var stored chat.Blocks
	if err := json.Unmarshal(wire.JSON(blocks), &stored); err != nil {
		t.Fatal(err)
	}
	req.Messages = append(req.Messages[:len(req.Messages):len(req.Messages)], model.Message{Role: model.Assistant, Blocks: stored})
	for _, b := range stored {
		if b.Call != nil {
			b.Call.ID = fmt.Sprint("call_", len(req.Messages))
			req.Messages = append(req.Messages, model.Message{Role: model.Tool, Call: *b.Call, Text: "Sunny."})
		}
	}
	if len(stored.Calls()) == 0 {
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Thanks."})
	}
	return req
}

// randomRequest returns a well-formed request that is as awkward as the
// contract allows. Its replies draw on the given blocks too.
func randomRequest(r *rand.Rand, own chat.Blocks) model.Request {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	text := func() string { return pick("", " \n", "Hello", "<think>\"a\"\u2028\x00", "bad \xff byte") }
	content := func(role model.Role) model.Message {
		m := model.Message{Role: role, Text: text()}
		for range r.IntN(5) / 3 {
			m.Images = append(m.Images, model.Image{Type: "image/png", Data: []byte("\x89PNG")})
		}
		return m
	}
	req := Question()
	req.System, req.CacheKey, req.Thinking = text(), pick("", "key"), chat.Effort(pick("", "off", "low", "medium", "high"))
	req.ToolsOff, req.MaxTokens, req.Tools = r.IntN(3) == 0, r.IntN(8)*700, req.Tools[:r.IntN(2)]
	req.Messages = []model.Message{content(model.User)}
	for step := range r.IntN(8) {
		reply, results := model.Message{Role: model.Assistant}, []model.Message{}
		for i := range r.IntN(5) {
			b := own[r.IntN(len(own))]
			if r.IntN(2) == 0 {
				b.Text, b.Replay = text(), nil
			}
			if b.Call != nil {
				b.Call = &chat.Call{ID: fmt.Sprintf("c%d_%d", step, i), Name: "get_weather", Arguments: pick("", "{}", `{"a":`, "[1]", "null", ` {"a": 1}`)}
				result := content(model.Tool)
				result.Call, result.Failed = *b.Call, r.IntN(2) == 0
				results = append(results, result)
			}
			reply.Blocks = append(reply.Blocks, b)
		}
		req.Messages = append(append(req.Messages, reply), results...)
		if len(results) == 0 || r.IntN(3) == 0 {
			req.Messages = append(req.Messages, content(model.User))
		}
	}
	return req
}

// BenchmarkEncode measures writing the body for 1,000 messages of some 200
// bytes. One turn in four has a tool call.
func BenchmarkEncode(b *testing.B, body func(model.Request) any) {
	const text = "We walked along the river and talked about what to cook on Sunday, and then \"Sam\" rang.\n" +
		"She asked whether the spare key is still under the heron, and I said that it was, as ever, right there."
	req := Question()
	req.CacheKey = "key"
	for turn := range 400 {
		if turn%4 == 0 {
			call := chat.Call{ID: fmt.Sprint("call_", turn), Name: "get_weather", Arguments: `{"city":"Oslo"}`}
			req.Messages = append(req.Messages,
				model.Message{Role: model.Assistant, Blocks: chat.Blocks{{Type: chat.CallBlock, Call: &call}}},
				model.Message{Role: model.Tool, Call: call, Text: text})
		}
		req.Messages = append(req.Messages,
			model.Message{Role: model.Assistant, Blocks: chat.Blocks{{Type: chat.TextBlock, Text: text}}},
			model.Message{Role: model.User, Text: text})
	}
	b.ReportAllocs()
	for b.Loop() {
		data, err := wire.Encode(body(req))
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(int64(len(data)))
	}
}

// Holds fails the test unless the JSON object in body has each of want's fields, with the same value. Null stands for absent.
func Holds(t testing.TB, body []byte, want string) {
	t.Helper()
	var got, wanted map[string]any
	if err := json.Unmarshal(body, &got); err != nil {
		t.Fatalf("body %q: %v", body, err)
	}
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatalf("want %q: %v", want, err)
	}
	for name, value := range wanted {
		if g, w := string(wire.JSON(got[name])), string(wire.JSON(value)); g != w {
			t.Errorf("%s = %s\nwant %s", name, g, w)
		}
	}
}
