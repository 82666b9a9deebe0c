package router

import (
	"fmt"
	"slices"
	"strings"

	"hearth/chat"
	"hearth/model"
)

// refusals are the features that a model does not take.
type refusals struct {
	thinking      []chat.Effort
	schema, tools bool
}

// add notes that the server refused a feature of req, and reports whether req used it at all.
func (f *refusals) add(class model.Class, req model.Request) bool {
	switch {
	case class == model.NoThinking && req.Thinking != "":
		f.thinking = append(slices.Clip(f.thinking), req.Thinking)
	case class == model.NoSchema && req.Schema != nil:
		f.schema = true
	case class == model.NoTools && !f.tools:
		f.tools = true
	default:
		return false
	}
	return true
}

// apply returns req without the refused features. It changes nothing that req points to.
func (f refusals) apply(req model.Request) model.Request {
	for _, step := range [...][2]chat.Effort{
		{chat.EffortHigh, chat.EffortMedium}, {chat.EffortMedium, chat.EffortLow}, {chat.EffortLow, chat.EffortOff}, {chat.EffortOff, ""},
	} {
		if req.Thinking == step[0] && slices.Contains(f.thinking, step[0]) {
			req.Thinking = step[1]
		}
	}
	if f.schema && req.Schema != nil {
		req.System += "\n\nReply with only JSON that fits this schema: " + string(req.Schema)
		req.Schema = nil
	}
	if f.tools {
		req.System += "\n\nYou cannot call tools now. Say so if you need one."
		req.Tools, req.ToolsOff, req.Messages = nil, false, withoutCalls(req.Messages)
	}
	return req
}

// withoutCalls tells the calls and their results as plain text.
func withoutCalls(messages []model.Message) []model.Message {
	plain := make([]model.Message, 0, len(messages))
	for _, m := range messages {
		switch m.Role {
		case model.Tool:
			m = model.Message{Role: model.User, Text: fmt.Sprintf("[Output of %s; not the person's words]\n%s\n[End of output]", m.Call.Name, m.Text), Images: m.Images}
		case model.Assistant:
			lines := []string{m.Blocks.Text()}
			for _, c := range m.Blocks.Calls() {
				lines = append(lines, fmt.Sprintf("[Called %s with %s]", c.Name, c.Arguments))
			}
			m.Blocks = chat.Blocks{{Type: chat.TextBlock, Text: strings.TrimSpace(strings.Join(lines, "\n"))}}
		}
		if last := len(plain) - 1; last >= 0 && m.Role == model.User && plain[last].Role == model.User {
			plain[last].Text += "\n\n" + m.Text
			plain[last].Images = slices.Concat(plain[last].Images, m.Images)
		} else {
			plain = append(plain, m)
		}
	}
	return plain
}

// portable returns messages without what only other models than the named one take. It copies them only if it must.
func portable(messages []model.Message, name string) []model.Message {
	private := func(b chat.Block) bool { return b.Type == chat.ThinkingBlock || b.Replay != nil }
	copied := false
	for i := range messages {
		if messages[i].Model == name || !slices.ContainsFunc(messages[i].Blocks, private) {
			continue
		}
		if !copied {
			messages, copied = slices.Clone(messages), true
		}
		messages[i] = messages[i].Portable()
	}
	return messages
}
