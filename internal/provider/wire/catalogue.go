package wire

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hearth/model"
)

// Catalogue is the model.Lister and model.Describer of a server with OpenAI's /v1/models.
type Catalogue struct {
	client *Client
	v1     string
}

// NewCatalogue returns the catalogue of a server. V1 leads from the client's URL to /v1.
func NewCatalogue(c *Client, v1 string) Catalogue { return Catalogue{c, v1} }

type listing struct{ Data []listed }

type listed struct {
	ID      string
	OwnedBy string `json:"owned_by"`

	MaxModelLen   int `json:"max_model_len"`         // vLLM
	ContextLength int `json:"context_length"`        // OpenRouter
	ContextWindow int `json:"context_window"`        // Groq
	MaxInput      int `json:"max_input_tokens"`      // LiteLLM
	Loaded        int `json:"loaded_context_length"` // LM Studio
	Meta          struct {
		Context int `json:"n_ctx"` // llama.cpp
	}
}

// window is what the server will take. What a model was trained for may be far more, and is never used.
func (l listed) window() int {
	return cmp.Or(l.MaxModelLen, l.ContextLength, l.ContextWindow, l.MaxInput, l.Loaded, l.Meta.Context)
}

// chats goes by the name, as the list says nothing of what a model is for.
func (l listed) chats() bool {
	others := []string{"embed", "rerank", "whisper", "tts", "transcribe", "dall-e", "gpt-image", "imagen", "moderation", "realtime", "sora-"}
	return !slices.ContainsFunc(others, func(word string) bool { return strings.Contains(strings.ToLower(l.ID), word) })
}

// Models implements model.Lister.
func (c Catalogue) Models(ctx context.Context) ([]model.Info, error) {
	var list listing
	err := c.client.Ask(ctx, c.v1+"/models", nil, &list)
	var models []model.Info
	for _, l := range list.Data {
		if l.chats() {
			models = append(models, model.Info{Name: l.ID, Window: l.window()})
		}
	}
	return models, err
}

// Describe implements model.Describer.
func (c Catalogue) Describe(ctx context.Context, name string) (model.Info, error) {
	var list listing
	if err := c.client.Ask(ctx, c.v1+"/models", nil, &list); err != nil {
		return model.Info{}, err
	}
	l := list.find(name)
	info := model.Info{Name: name, Window: l.window()}
	// These two tell the window only on routes of their own. A proxy in front
	// may not pass those on, which leaves it unknown.
	switch {
	case info.Window > 0:
	case l.OwnedBy == "llamacpp":
		var props struct {
			Settings struct {
				Context int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		if c.client.Ask(ctx, c.v1+"/../props", nil, &props) == nil {
			info.Window = props.Settings.Context
		}
	case l.OwnedBy == "organization_owner": // LM Studio
		var own listing
		if c.client.Ask(ctx, c.v1+"/../api/v0/models", nil, &own) == nil {
			info.Window = own.find(name).window()
		}
	}
	return info, ctx.Err()
}

func (list listing) find(name string) listed {
	for _, l := range list.Data {
		// llama.cpp answers to any name with its one model.
		if l.ID == name || (len(list.Data) == 1 && l.OwnedBy == "llamacpp") {
			return l
		}
	}
	return listed{}
}
