package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"hearth/chat"
	"hearth/internal/memory/terms"
	"hearth/tool"
)

const useTool = "use_tool"

type findArgs struct {
	Query string `json:"query" jsonschema:"What you need to do."`
}

func (g *Gate) finder() tool.Tool {
	return &tool.Func[findArgs]{
		Name:        "find_tools",
		Description: "Find more tools, and get their arguments.",
		Effect:      chat.Read,
		Run: func(_ context.Context, c tool.Caller, a findArgs) (tool.Result, error) {
			var out strings.Builder
			for _, t := range g.find(a.Query, c.Permits, 5) {
				spec := t.Spec()
				fmt.Fprintf(&out, "%s: %s\n%s\n\n", spec.Name, spec.Description, spec.Schema)
			}
			if out.Len() == 0 {
				return tool.Own("No tool matches. Try other words, or tell the person that you cannot do this."), nil
			}
			return tool.Own(out.String() + "Call one with use_tool."), nil
		},
	}
}

// find ranks the permitted tools by the rarity of the query's words that they have. A word in the name counts double.
func (g *Gate) find(query string, permits func(tool.Info) bool, n int) []tool.Tool {
	type match struct {
		tool       tool.Tool
		name, text []string
		score      float64
	}
	var matches []*match
	for _, t := range g.Tools() {
		if info := t.Info(); permits(info) && info.Name != useTool && info.Name != "find_tools" {
			name := terms.Of(strings.NewReplacer("_", " ", "-", " ").Replace(info.Name))
			text := terms.Of(info.Description + " " + info.Group + " " + g.groups[info.Group])
			matches = append(matches, &match{tool: t, name: name, text: append(text, name...)})
		}
	}
	for _, word := range terms.Query(strings.ReplaceAll(query, "_", " ")) {
		having := slices.DeleteFunc(slices.Clone(matches), func(m *match) bool { return !slices.Contains(m.text, word) })
		for _, m := range having {
			rarity := math.Log(1 + float64(len(matches))/float64(len(having)))
			if m.score += rarity; slices.Contains(m.name, word) {
				m.score += rarity
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b *match) int { return cmp.Compare(b.score, a.score) })
	var found []tool.Tool
	for _, m := range matches[:min(n, len(matches))] {
		if m.score > 0 {
			found = append(found, m.tool)
		}
	}
	return found
}

type useArgs struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments,omitempty"`
}

// user returns use_tool. Check unwraps a call of it, so that the inner call is the one that is judged.
func user() tool.Tool {
	return &tool.Func[useArgs]{
		Name:        useTool,
		Description: "Call a tool that find_tools returned.",
		Effect:      chat.Read,
		Run: func(context.Context, tool.Caller, useArgs) (tool.Result, error) {
			return tool.Result{}, errors.New("name the tool to call; use_tool cannot call itself")
		},
	}
}

// unwrap returns the call inside a well-formed call of use_tool, and any other call as it is.
func unwrap(call chat.Call) chat.Call {
	var inner struct {
		Name      string
		Arguments json.RawMessage
	}
	if call.Name != useTool || json.Unmarshal([]byte(call.Arguments), &inner) != nil || inner.Name == "" {
		return call
	}
	return chat.Call{ID: call.ID, Name: inner.Name, Arguments: string(inner.Arguments)}
}
