package anthropic

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"hearth/internal/provider/wire"
	"hearth/model"
)

// traits are the ways in which requests differ between models.
type traits struct {
	adaptive  bool   // it takes an effort, not a budget of tokens
	off       string // the type of thinking that turns it off, or "" if none does
	maxTokens int    // the limit of a reply that is given none
}

const (
	roomyReply  = 32000 // every Claude from 4 on allows it
	modestReply = 8192
)

// traits returns what the server has said of a model, or else what its name suggests.
func (p *Provider) traits(name string) traits {
	if t, ok := p.known.Load(name); ok {
		return t.(traits)
	}
	has := func(part string) bool { return strings.Contains(strings.ReplaceAll(name, ".", "-"), part) }
	if !has("claude") || has("claude-3") {
		return traits{off: "disabled", maxTokens: modestReply}
	}
	budgeted := slices.ContainsFunc([]string{"-4-0", "-4-1", "-4-5", "-4-2025", "-4@"}, has) || strings.HasSuffix(name, "-4")
	return traits{adaptive: !budgeted, off: "disabled", maxTokens: roomyReply}
}

type support struct{ Supported bool }

type description struct {
	ID           string
	Lifecycle    string
	Window       int `json:"max_input_tokens"`
	MaxTokens    int `json:"max_tokens"`
	Capabilities struct {
		Thinking struct {
			Types struct {
				Adaptive, Disabled *support
				BetweenTools       support `json:"between_tools"`
			}
		}
	}
}

func (d description) refine(t traits) traits {
	t.maxTokens = min(cmp.Or(d.MaxTokens, t.maxTokens), roomyReply)
	types := d.Capabilities.Thinking.Types
	if types.Adaptive != nil {
		t.adaptive = types.Adaptive.Supported
	}
	if types.Disabled != nil && !types.Disabled.Supported {
		t.off = ""
		if types.BetweenTools.Supported {
			t.off = "between_tools"
		}
	}
	return t
}

// Models implements model.Lister. The newest come first.
func (p *Provider) Models(ctx context.Context) ([]model.Info, error) {
	var list struct{ Data []description }
	err := p.client.Ask(ctx, "v1/models?limit=1000", nil, &list)
	var models []model.Info
	for _, d := range list.Data {
		if d.Lifecycle != "retired" {
			models = append(models, model.Info{Name: d.ID, Window: d.Window})
		}
	}
	return models, err
}

// Describe implements model.Describer. It also learns how the model wants to
// be asked to think, which is otherwise guessed from its name.
func (p *Provider) Describe(ctx context.Context, name string) (model.Info, error) {
	var d description
	err := p.client.Ask(ctx, "v1/models/"+url.PathEscape(name), nil, &d)
	if model.ClassOf(err) == model.NoModel {
		// Servers that copy the API mostly describe their models as OpenAI does.
		return wire.NewCatalogue(p.client, "v1").Describe(ctx, name)
	}
	if err != nil {
		return model.Info{}, err
	}
	p.known.Store(name, d.refine(p.traits(name)))
	return model.Info{Name: name, Window: d.Window}, nil
}
