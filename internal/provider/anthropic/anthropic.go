// Package anthropic speaks Anthropic's Messages API, to Anthropic and to the servers that copy it.
package anthropic

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"strings"
	"sync"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// Provider is a server of the Messages API. It is also a model.Lister and a model.Describer.
type Provider struct {
	client *wire.Client
	known  sync.Map // the traits of each model that Describe has learned
}

// New returns the provider at e, whose URL does not include /v1.
func New(e wire.Endpoint) *Provider {
	e.URL = cmp.Or(strings.TrimSpace(e.URL), "https://api.anthropic.com")
	e.URL = strings.TrimSuffix(strings.TrimRight(e.URL, "/"), "/v1")
	e.KeyHeader = cmp.Or(e.KeyHeader, "X-Api-Key")
	header := http.Header{}
	maps.Copy(header, e.Header)
	header.Set("Anthropic-Version", cmp.Or(header.Get("Anthropic-Version"), "2023-06-01"))
	e.Header = header
	return &Provider{client: wire.NewClient(e)}
}

// Complete implements model.Provider.
func (p *Provider) Complete(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	r := reply{out: stream}
	if err := p.client.Stream(ctx, "v1/messages", newRequest(req, p.traits(req.Model)), &r); err != nil {
		return model.Response{}, err
	}
	return r.response(), nil
}
