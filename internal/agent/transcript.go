package agent

import (
	"slices"
	"sort"

	"hearth/chat"
	"hearth/model"
)

// visible returns the entries that c's summary does not replace. If that
// starts within a turn, the message that the turn answers stays too.
func (s *state) visible(c chat.Compaction) []*entry {
	cut := sort.Search(len(s.history), func(i int) bool { return s.history[i].seq > c.Through })
	rest := s.history[cut:]
	if (len(rest) > 0 && len(rest[0].inputs) > 0) || (len(rest) == 0 && s.turn == nil) {
		return rest
	}
	for _, n := range slices.Backward(s.history[:cut]) {
		if len(n.inputs) > 0 {
			return append([]*entry{n}, rest...)
		}
	}
	return rest
}

// measure estimates the tokens of the transcript, and reports whether it holds outside text.
func (s *state) measure(v view) (tokens int, exposed bool) {
	for _, n := range s.visible(v.Compaction) {
		r := s.render(n, &v)
		tokens, exposed = tokens+r.tokens, exposed || r.exposed
	}
	return tokens + model.Tokens(v.Summary), exposed
}

// transcript returns the history of a request, as well formed as model.Request
// promises, whatever the log. image loads a blob, or reports that it is gone.
func (s *state) transcript(v view, image func(blob string) (model.Image, bool)) []model.Message {
	entries := s.visible(v.Compaction)
	t := make(transcript, 0, len(entries)+2)
	if v.Summary != "" {
		t.add(model.Message{Role: model.User, Text: "(This conversation so far, in short; recall finds its exact words:\n" + v.Summary + ")"})
	}
	for _, n := range entries {
		for _, m := range s.render(n, &v).messages {
			for _, blob := range m.blobs {
				if loaded, ok := image(blob); ok {
					m.Images = append(m.Images, loaded)
				} else {
					m.Text += "\n[An image was deleted.]"
				}
			}
			t.add(m.Message)
		}
	}
	if len(t) == 0 || t[len(t)-1].Role == model.Assistant {
		t.add(model.Message{Role: model.User, Text: "[Go on.]"})
	}
	return t
}

type transcript []model.Message

// add appends m, or joins it to a neighbour of the same role.
func (t *transcript) add(m model.Message) {
	if len(*t) == 0 {
		if m.Role != model.User {
			*t = append(*t, model.Message{Role: model.User, Text: "[The assistant spoke first.]"})
		}
		*t = append(*t, m)
		return
	}
	last := &(*t)[len(*t)-1]
	switch {
	case last.Role != m.Role || m.Role == model.Tool:
		*t = append(*t, m)
	case m.Role == model.User:
		last.Text, last.Images = last.Text+"\n\n"+m.Text, slices.Concat(last.Images, m.Images)
	default: // signed thinking must stay first in the reply that it came with, so here there can be none
		joined := model.Message{Role: model.Assistant, Blocks: slices.Concat(last.Blocks, m.Blocks)}
		*last = joined.Portable()
	}
}
