// Package openai speaks OpenAI's chat completions, as OpenAI does and as the
// many compatible servers bend them.
package openai

import (
	"context"

	"hearth/chat"
	"hearth/internal/provider/inline"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// Provider is a server of chat completions. It is also a model.Lister and a model.Describer.
type Provider struct {
	wire.Catalogue
	endpoint wire.Endpoint
	client   *wire.Client
}

// New returns the provider at e, whose URL includes /v1.
func New(e wire.Endpoint) *Provider {
	e = e.ForOpenAI()
	client := wire.NewClient(e)
	return &Provider{wire.NewCatalogue(client, "."), e, client}
}

// Complete implements model.Provider.
func (p *Provider) Complete(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	r := reply{draft: inline.NewDraft(stream)}
	if err := p.client.Stream(ctx, "chat/completions", newRequest(p.endpoint, req), &r); err != nil {
		return model.Response{}, err
	}
	return r.response(req), nil
}

// Embed implements model.Embedder.
func (p *Provider) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	return p.client.Embed(ctx, name, texts)
}
