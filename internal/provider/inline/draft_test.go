package inline_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/provider/inline"
	"hearth/internal/provider/providertest"
)

// write feeds a draft text in pieces of the given size.
func write(text string, size int, stop chat.Stop) (chat.Blocks, providertest.Watcher) {
	var w providertest.Watcher
	d := inline.NewDraft(w.See)
	for piece := range slices.Chunk([]byte(text), size) {
		d.Write(string(piece))
	}
	tools := []chat.ToolSpec{{Name: "lamp", Schema: json.RawMessage(`{"properties":{"room":{"type":"string"},"level":{"type":"integer"}}}`)}}
	return d.Finish(stop, nil, tools), w
}

func TestReasoningIsSetApartHoweverTheTextIsCut(t *testing.T) {
	const same = "="
	for _, c := range []struct {
		text, thinking, answer string
		resets                 int
	}{
		{"<think>hm</think>\n\nYes.", "hm", "Yes.", 0},
		{"\n<thinking>a < b</thinking>Yes.", "a < b", "Yes.", 0},
		{"<think>\n\n</think>\n\nYes.", "", "Yes.", 0},
		{"One. <think>a</think>Two. <think>b</think>Three.", "ab", "One. Two. Three.", 0},
		{"<think>a ` and <think></think>Yes.", "a ` and <think>", "Yes.", 0},
		{"<think>never done", "never done", "", 0},
		{"hm, so\n</think>\nYes.", "hm, so\n", "Yes.", 1},
		{"try\n```\nx\n```\n</think>Yes.", "try\n```\nx\n```\n", "Yes.", 1},
		{"</think>Yes.", "", "Yes.", 0},
		{"Write `<think>` and then `</think>`.", "", same, 0},
		{"```xml\n<think>a</think>\n```", "", same, 0},
		{"~~~\n```\n</think>\n~~~", "", same, 0},
		{"The <think> tag starts it.", "", same, 1},
		{"1 < 2, <b>é</b> <thin", "", same, 0},
	} {
		if c.answer == same {
			c.answer = c.text
		}
		for size := 1; size <= len(c.text); size++ {
			blocks, w := write(c.text, size, chat.Finished)
			var thinking string
			if len(blocks) > 0 && blocks[0].Type == chat.ThinkingBlock {
				thinking = blocks[0].Text
			}
			if thinking != c.thinking || blocks.Text() != c.answer || w.Text != c.answer || w.Resets != c.resets {
				t.Fatalf("%q in pieces of %d: got %+v; the watcher saw %+v", c.text, size, blocks, w)
			}
		}
	}
}

const call = `{"name": "lamp", "arguments": {"room":"hall"}}`

func TestCallsWrittenAsText(t *testing.T) {
	for _, c := range []struct {
		text, rest, arguments string
		calls                 int
	}{
		{text: call, calls: 1},
		{text: "[" + call + "," + call + "]", calls: 2},
		{text: "On it.\n<tool_call>\n" + call + "\n</tool_call>\n<tool_call>" + call, rest: "On it.", calls: 2},
		{text: "[TOOL_CALLS] [" + call + "]", calls: 1},
		{text: `<|python_tag|>{"name":"lamp","parameters":"{\"room\":\"hall\"}"}`, calls: 1},
		{text: `<function=lamp>{"room":"hall"}</function> Done.`, rest: "Done.", calls: 1},
		{text: "<tool_call>\n<function=lamp>\n<parameter=room>\n101\n</parameter>\n<parameter=level>\n3\n</parameter>\n</function>\n</tool_call>", arguments: `{"level":3,"room":"101"}`, calls: 1},
	} {
		blocks, w := write(c.text, 3, chat.Finished)
		if c.arguments == "" {
			c.arguments = `{"room":"hall"}`
		}
		want := slices.Repeat([]chat.Call{{Name: "lamp", Arguments: c.arguments}}, c.calls)
		if !slices.Equal(blocks.Calls(), want) || blocks.Text() != c.rest || w.Text != c.rest {
			t.Errorf("%q: got %v and %q; the watcher saw %+v", c.text, blocks.Calls(), blocks.Text(), w)
		}
	}
}

func TestTextThatIsNoCall(t *testing.T) {
	for _, text := range []string{
		"```json\n" + call + "\n```",
		"Like so:\n```\n<tool_call>" + call + "</tool_call>\n```",
		"Like `<tool_call>" + call + "`.",
		"The page said " + call,
		call + " is how it is called.",
		`<tool_call>{"name": "shell", "arguments": {}}</tool_call>`,
		`<tool_call>{"name": "lamp", "arguments": {"room":"ha`,
		`{"name": "lamp"}`,
		`{"name": "lamp", "description": "Lights a room.", "parameters": {}}`,
		"[]",
		strings.Repeat("<function=lamp>[", 50000),
	} {
		if blocks, _ := write(text, 1000, chat.Finished); len(blocks) != 1 || blocks.Text() != text {
			t.Errorf("%.80q: got the calls %v", text, blocks.Calls())
		}
	}
	if blocks, _ := write("<think><tool_call>"+call+"</tool_call></think>No.", 5, chat.Finished); blocks.Calls() != nil {
		t.Error("a call was taken from reasoning")
	}
	if blocks, _ := write(call, 5, chat.Cut); blocks.Calls() != nil {
		t.Error("a call was taken from a cut reply")
	}
}
