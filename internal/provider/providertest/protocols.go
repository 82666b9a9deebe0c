package providertest

import (
	"cmp"
	"encoding/json"
	"strings"
)

// CheckOpenAI returns why a server of chat completions would refuse a body, if it would.
func CheckOpenAI(body []byte) error {
	var req struct {
		Tools      []function
		ToolChoice any `json:"tool_choice"`
		Messages   []struct {
			Role    string
			Content json.RawMessage
			CallID  string `json:"tool_call_id"`
			Calls   []struct {
				ID, Type string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
	}
	type part struct {
		Type, Text string
		Image      struct{ URL string } `json:"image_url"`
	}
	a := inspect(body, &req)
	a.functions(req.Tools)
	a.need(req.ToolChoice == nil || req.Tools != nil, "tool_choice comes without tools")
	var role string
	for i, m := range req.Messages {
		a.at = i
		a.turn(role, m.Role)
		if role = m.Role; role == "tool" {
			a.result(m.CallID)
		}
		for _, c := range m.Calls {
			a.need(role == "assistant" && c.Type == "function", "a call is misplaced or has no type")
			a.call(c.ID, c.Function.Name, []byte(c.Function.Arguments))
		}
		if len(m.Calls) > 0 && (m.Content == nil || string(m.Content) == "null") {
			continue
		}
		for _, p := range parts[part](a, m.Content) {
			switch {
			case p.Type == "text":
				a.text(p.Text)
			case p.Type == "image_url" && role == "user":
				a.imageURL(p.Image.URL)
			default:
				a.need(p.Type == "thinking" && role == "assistant", "%s cannot send a part of type %q", role, p.Type)
			}
		}
	}
	return a.end(role)
}

// CheckOllama returns why Ollama would refuse a body or silently lose part of it, if it would.
func CheckOllama(body []byte) error {
	var req struct {
		Tools    []function
		Truncate *bool
		Options  struct {
			Window int `json:"num_ctx"`
		}
		Messages []struct {
			Role, Content string
			Images        [][]byte
			Tool          string `json:"tool_name"`
			CallID        string `json:"tool_call_id"`
			Calls         []struct {
				ID       string
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
			} `json:"tool_calls"`
		}
	}
	a := inspect(body, &req)
	a.functions(req.Tools)
	a.need(req.Options.Window > 0 && req.Truncate != nil && !*req.Truncate, "a long prompt would be cut silently")
	var role string
	for i, m := range req.Messages {
		a.at = i
		a.turn(role, m.Role)
		if role = m.Role; role == "tool" {
			a.name(m.Tool)
			a.result(m.CallID)
		}
		for _, c := range m.Calls {
			a.call(c.ID, c.Function.Name, c.Function.Arguments)
		}
		if len(m.Calls)+len(m.Images) == 0 {
			a.text(m.Content)
		}
	}
	return a.end(role)
}

// CheckResponses returns why the Responses API would refuse a stateless body, if it would.
func CheckResponses(body []byte) error {
	var req struct {
		Store *bool
		Tools []struct {
			Name       string
			Parameters json.RawMessage
			Strict     *bool
		}
		Input []struct {
			Type, Role, Name, Arguments string
			CallID                      string `json:"call_id"`
			Encrypted                   string `json:"encrypted_content"`
			Content, Output             json.RawMessage
			Summary                     []any
		}
	}
	a := inspect(body, &req)
	a.need(req.Store != nil && !*req.Store, "the server would store the conversation")
	for _, t := range req.Tools {
		a.tool(t.Name, t.Parameters)
		a.need(t.Strict != nil, "the tool %q does not say whether it is strict", t.Name)
	}
	var before string
	for i, item := range req.Input {
		a.at = i
		role := cmp.Or(item.Role, strings.Replace(item.Type, "function_call_output", "tool", 1))
		a.need(before != "" || role == "user", "the request starts with %q", role)
		a.need(before != "reasoning" || (role != "user" && role != "tool"), "reasoning leads to nothing")
		if role == "user" || (before == "tool" && role != "tool") {
			a.settled()
		}
		switch before = role; role {
		case "user", "assistant":
			a.responseContent(role, item.Content)
		case "tool":
			a.result(item.CallID)
			a.responseContent(role, item.Output)
		case "function_call":
			a.call(item.CallID, item.Name, []byte(item.Arguments))
		default:
			a.need(role == "reasoning", "unknown item %q", role)
			a.need(item.Summary != nil, "reasoning has no list of summaries")
			a.need(item.Encrypted != "" || item.Content != nil, "reasoning refers to an item that was not stored")
		}
	}
	return a.end(before)
}

func (a *audit) responseContent(role string, content json.RawMessage) {
	type part struct {
		Type, Text string
		Image      string `json:"image_url"`
	}
	for _, p := range parts[part](a, content) {
		a.need((role == "assistant") == (p.Type == "output_text"), "%s cannot send a part of type %q", role, p.Type)
		if p.Type == "input_image" {
			a.imageURL(p.Image)
		} else {
			a.text(p.Text)
		}
	}
}

type anthropicBlock struct {
	Type, Text, ID, Name, Signature, Data string
	Thinking                              *string
	Input                                 json.RawMessage
	Schema                                json.RawMessage `json:"input_schema"`
	CallID                                string          `json:"tool_use_id"`
	Content                               []anthropicBlock
	Cache                                 any `json:"cache_control"`
	Source                                struct {
		Type string `json:"media_type"`
		Data string
	}
}

// CheckAnthropic returns why the Messages API would refuse a body, if it would.
func CheckAnthropic(body []byte) error {
	var req struct {
		MaxTokens     int `json:"max_tokens"`
		System, Tools []anthropicBlock
		ToolChoice    any `json:"tool_choice"`
		Thinking      struct {
			Type   string
			Budget int `json:"budget_tokens"`
		}
		Messages []struct {
			Role    string
			Content []anthropicBlock
		}
	}
	a := inspect(body, &req)
	a.need(req.MaxTokens > 0, "max_tokens is missing")
	a.need(req.ToolChoice == nil || req.Tools != nil, "tool_choice comes without tools")
	budget := req.Thinking.Budget
	a.need(req.Thinking.Type != "enabled" || (budget >= 1024 && budget < req.MaxTokens), "a thinking budget of %d is out of range", budget)
	for _, t := range req.Tools {
		a.tool(t.Name, t.Schema)
	}
	a.anthropicBlocks("system", req.System)
	marks := cacheMarks(req.Tools) + cacheMarks(req.System)
	var role string
	for i, m := range req.Messages {
		a.at, role = i, m.Role
		a.need(role == []string{"user", "assistant"}[i%2], "%s speaks out of turn", role)
		a.need(len(m.Content) > 0, "the content is empty")
		if role == "assistant" {
			a.settled()
		}
		a.anthropicBlocks(role, m.Content)
		marks += cacheMarks(m.Content)
	}
	a.need(marks <= 4, "there are %d cache marks", marks)
	return a.end(role)
}

func (a *audit) anthropicBlocks(role string, blocks []anthropicBlock) {
	for i, b := range blocks {
		if role == "user" && b.Type != "tool_result" {
			a.settled()
		}
		switch role + " " + b.Type {
		case "system text", "user text", "assistant text", "result text":
			a.text(b.Text)
		case "user image", "result image":
			a.image(b.Source.Type, b.Source.Data)
		case "assistant tool_use":
			a.call(b.ID, b.Name, b.Input)
		case "user tool_result":
			a.result(b.CallID)
			a.anthropicBlocks("result", b.Content)
		case "assistant thinking", "assistant redacted_thinking":
			a.need(b.Data != "" || (b.Signature != "" && b.Thinking != nil), "thinking is unsigned")
			a.need(b.Cache == nil, "thinking has a cache mark")
			a.need(i < len(blocks)-1, "the turn ends in thinking")
		default:
			a.need(false, "%s cannot send a block of type %q", role, b.Type)
		}
	}
}

func cacheMarks(blocks []anthropicBlock) (n int) {
	for _, b := range blocks {
		if n += cacheMarks(b.Content); b.Cache != nil {
			n++
		}
	}
	return n
}
