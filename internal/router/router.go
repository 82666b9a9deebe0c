// Package router picks the model for a call and gets an answer from it.
package router

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/store"
	"hearth/model"
)

// Job is a kind of work. Each has a model of its own.
type Job string

// The jobs.
const (
	Main     Job = "main"
	Lite     Job = "lite"
	Planning Job = "planning"
)

// Call says who asks a model, and what for.
type Call struct {
	Job Job
	// Model, if set, is asked in place of the job's: an alias, or "provider/name".
	Model string
	// Purpose labels the call in the usage records. Empty is a step of a turn.
	Purpose      string
	Person       string
	Conversation string
	// Unattended says that nobody waits for the answer.
	Unattended bool
}

// Config is what a Router is made from.
type Config struct {
	DB       *store.DB
	Settings *config.Settings
	Log      *slog.Logger
	Zone     func() *time.Location
}

type choices struct {
	Model  string `yaml:"model" env:"HEARTH_MODEL" template:"true" doc:"The model that answers, as provider/name."`
	Lite   string `yaml:"lite_model" env:"HEARTH_LITE_MODEL" doc:"The model for background work."`
	Window int    `yaml:"context_tokens" env:"HEARTH_CONTEXT_TOKENS" doc:"The window of every model."`
}

// Router is safe for concurrent use, once its providers are added.
type Router struct {
	settings  *config.Section[choices]
	providers map[string]model.Provider
	first     string
}

// New returns a router with no providers.
func New(_ context.Context, c Config) (*Router, error) {
	return &Router{settings: config.Declare(c.Settings, "", choices{}), providers: map[string]model.Provider{}}, nil
}

// Use adds a free provider that needs no key. With no model set, "name/default" is the model.
func (r *Router) Use(name string, p model.Provider) { r.providers[name], r.first = p, name+"/default" }

// Resolve returns the full name and the window of the model that call would ask first.
func (r *Router) Resolve(_ context.Context, call Call) (model.Info, error) {
	s := r.settings.Get()
	name := cmp.Or(s.Model, r.first)
	if call.Job == Lite {
		name = cmp.Or(s.Lite, name)
	}
	name = cmp.Or(call.Model, name)
	if provider, _, _ := strings.Cut(name, "/"); r.providers[provider] == nil {
		return model.Info{}, &model.Error{Class: model.NoModel, Message: "There is no such model. Run `hearth config set model PROVIDER/NAME`."}
	}
	return model.Info{Name: name, Window: s.Window}, nil
}

// Complete asks the model.
func (r *Router) Complete(ctx context.Context, call Call, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	info, err := r.Resolve(ctx, call)
	if err != nil {
		return model.Response{}, err
	}
	if stream == nil {
		stream = func(chat.Delta) {}
	}
	provider, name, _ := strings.Cut(info.Name, "/")
	req.Model, req.Window = name, info.Window
	resp, err := r.providers[provider].Complete(ctx, req, stream)
	resp.Model = info.Name
	return resp, err
}
