package inline

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// maxMisses bounds the work on a text that is full of markers and holds no call.
const maxMisses = 16

// Callable returns the tools whose calls may be recovered from the reply to req.
func Callable(req model.Request) []chat.ToolSpec {
	if req.ToolsOff {
		return nil
	}
	return req.Tools
}

// recoverCalls takes the calls out of a text. A call is either the whole text,
// as JSON, or follows the marker of a model family outside Markdown code.
func recoverCalls(text string, tools []chat.ToolSpec) (string, chat.Blocks) {
	if calls, rest := jsonCalls(text, tools); len(calls) > 0 && wire.Blank(rest) {
		return "", calls
	}
	var (
		kept   strings.Builder
		code   codeTracker
		calls  chat.Blocks
		misses int
	)
	for misses < maxMisses {
		at := strings.IndexAny(text, "<[")
		if at < 0 {
			break
		}
		kept.WriteString(text[:at])
		code.write(text[:at])
		text = text[at:]
		if !code.inside() {
			found, rest, marked := markedCalls(text, tools)
			if len(found) > 0 {
				calls, text = append(calls, found...), rest
				continue
			}
			if marked {
				misses++
			}
		}
		kept.WriteByte(text[0])
		code.write(text[:1])
		text = text[1:]
	}
	return strings.TrimSpace(kept.String() + text), calls
}

// markedCalls reads the calls that text starts with, in the forms of Hermes, Qwen, Mistral and Llama.
func markedCalls(text string, tools []chat.ToolSpec) (calls chat.Blocks, rest string, marked bool) {
	for _, marker := range []string{"<tool_call>", "[TOOL_CALLS]", "<|python_tag|>"} {
		if body, ok := strings.CutPrefix(text, marker); ok {
			text, marked = strings.TrimSpace(body), true
			break
		}
	}
	if body, ok := strings.CutPrefix(text, "<function="); ok {
		calls, rest = functionCall(body, tools)
		marked = true
	} else if marked {
		calls, rest = jsonCalls(text, tools)
	}
	if after, ok := strings.CutPrefix(strings.TrimSpace(rest), "</tool_call>"); ok {
		rest = after
	}
	return calls, rest, marked
}

// jsonCalls reads {"name": ..., "arguments": ...}, or a list of those. It takes all or none.
func jsonCalls(text string, tools []chat.ToolSpec) (calls chat.Blocks, rest string) {
	type written struct {
		Name                  string
		Description           string
		Arguments, Parameters wire.Verbatim
	}
	list := make([]written, 1)
	var into any = &list[0]
	if strings.HasPrefix(text, "[") {
		into = &list
	}
	dec := json.NewDecoder(strings.NewReader(text))
	if dec.Decode(into) != nil {
		return nil, ""
	}
	for _, w := range list {
		arguments := string(cmp.Or(w.Arguments, w.Parameters))
		// With a description it is the tool's definition, which the model is quoting.
		if _, ok := find(tools, w.Name); !ok || w.Description != "" || !strings.HasPrefix(arguments, "{") {
			return nil, ""
		}
		calls = append(calls, wire.CallBlock("", w.Name, arguments))
	}
	return calls, text[dec.InputOffset():]
}

// functionCall reads `NAME>ARGUMENTS</function>`, with the arguments as JSON or as <parameter=KEY> elements.
func functionCall(text string, tools []chat.ToolSpec) (calls chat.Blocks, rest string) {
	name, text, _ := strings.Cut(text, ">")
	body, rest, closed := strings.Cut(text, "</function>")
	tool, ok := find(tools, name)
	if !ok || !closed {
		return nil, ""
	}
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "<parameter=") {
		body = parameters(body, tool)
	}
	return chat.Blocks{wire.CallBlock("", name, body)}, rest
}

// parameters turns elements into a JSON object. They carry no types, so the tool's schema says which are not text.
func parameters(elements string, tool chat.ToolSpec) string {
	var schema struct {
		Properties map[string]struct{ Type wire.Verbatim }
	}
	_ = json.Unmarshal(tool.Schema, &schema) // what is not understood stays text
	arguments := map[string]any{}
	for _, element := range strings.Split(elements, "<parameter=")[1:] {
		key, value, _ := strings.Cut(element, ">")
		value, _, _ = strings.Cut(value, "</parameter>")
		value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		arguments[key] = value
		if kind := string(schema.Properties[key].Type); kind != "" && !strings.Contains(kind, "string") && json.Valid([]byte(value)) {
			arguments[key] = json.RawMessage(value)
		}
	}
	return string(wire.JSON(arguments))
}

func find(tools []chat.ToolSpec, name string) (chat.ToolSpec, bool) {
	i := slices.IndexFunc(tools, func(t chat.ToolSpec) bool { return t.Name == name })
	if i < 0 {
		return chat.ToolSpec{}, false
	}
	return tools[i], true
}
