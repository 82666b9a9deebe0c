package memory

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"hearth/chat"
	"hearth/internal/agent"
	"hearth/model"
	"hearth/tool"
)

// recall is the briefer: it gives each input its best memories that the model lacks.
func (m *Memory) recall(ctx context.Context, o agent.Occasion) (notes []chat.Note, err error) {
	hits, err := m.Search(ctx, o.Conversation.Scope(), Query{Text: o.Text, Limit: 6, Conversation: o.Conversation.ID, Compacted: o.Compacted})
	for _, hit := range hits {
		if o.Known(hit.Source()) || hit.Score < hits[0].Score/3 {
			continue
		}
		note := m.Note(hit.Item, 120)
		if o.Budget -= model.Tokens(note.Label + note.Text); o.Budget < 0 {
			break
		}
		notes = append(notes, note)
	}
	return notes, err
}

// Note describes a memory in about the given tokens. Outside text gets only a
// handle, so that recalling it does not expose the conversation.
func (m *Memory) Note(it Item, tokens int) chat.Note {
	what := "fact"
	switch {
	case it.Kind == Document:
		what, it.Text = "document", it.Title+": "+it.Text
	case it.Kind != Message:
	case it.Speaker != "" && !it.Origin.IsOutside():
		what = fmt.Sprintf("%.40s said", it.Speaker)
	case it.Role == chat.Assistant:
		what = "you said"
	default:
		what = "the person said"
	}
	n := chat.Note{Label: what + ", " + it.Time.In(m.Zone()).Format(time.DateOnly), Text: model.Head(it.Text, tokens), Source: it.Source()}
	handle := fmt.Sprintf(`read_more handle "memory/%d"`, it.ID)
	if it.Origin.IsOutside() {
		n.Text = "(a match that holds outside text: " + handle + ")"
	} else if len(n.Text) < len(it.Text) {
		n.Text += "… (" + handle + ")"
	}
	return n
}

func (m *Memory) open(ctx context.Context, c tool.Caller, id string) (tool.Result, error) {
	number, _ := strconv.ParseInt(id, 10, 64) // no memory has the id 0
	it, err := Get(ctx, m.DB, c.Scope(), number)
	return tool.Result{Text: it.Text, Origin: it.Origin, Sources: []chat.Ref{it.Source()}}, err
}

type recallArgs struct {
	Query string `json:"query"`
}

func (m *Memory) tools() []tool.Tool {
	return []tool.Tool{
		&tool.Func[recallArgs]{Name: "recall", Description: "Search saved facts and past conversations.", Effect: chat.Read, Run: m.recallTool},
	}
}

func (m *Memory) recallTool(ctx context.Context, c tool.Caller, a recallArgs) (tool.Result, error) {
	hits, err := m.Search(ctx, c.Scope(), Query{Text: a.Query, Limit: 10})
	result := tool.Own("Nothing found.")
	var lines []string
	for _, hit := range hits {
		if hit.Source() == c.Sources[0] { // the question itself
			continue
		}
		n := m.Note(hit.Item, max(c.Budget/12, 40))
		lines, result.Sources = append(lines, "- ["+n.Label+"] "+n.Text), append(result.Sources, n.Source)
		result.Text = strings.Join(lines, "\n")
	}
	return result, err
}
