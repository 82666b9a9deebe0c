package router

import (
	"context"

	"hearth/chat"
	"hearth/model"
)

// Trial is a model to test, perhaps with settings that are not stored yet.
type Trial struct {
	// Model may be only a provider's name, which stands for its default or its first model.
	Model string
	// Address, if set, replaces the stored one, and then no stored key is used.
	Address string
	Key     string
	Person  string
}

// Test makes a tiny real call, with no fallback. It counts towards the caps, and cools no key.
func (r *Router) Test(ctx context.Context, trial Trial) (model.Response, error) {
	s, name, err := r.parse(trial.Model)
	if err != nil {
		return model.Response{}, err
	}
	if trial.Address != "" {
		if trial.Address != s.Address {
			s.Default = ""
		}
		s.Address, s.Keys, s.NeedsKey = trial.Address, nil, false
	}
	if trial.Key != "" {
		s.Keys = []string{trial.Key}
	}
	s.trial = true
	t := s.target(name)
	if t.model == "" && !s.lacksAddress() && !s.lacksKey() {
		models, err := r.offered(ctx, s, s.keys()[0])
		if err != nil {
			return model.Response{}, r.explainListing(s.target("*"), err)
		}
		if len(models) > 0 {
			t = s.target(models[0].Name)
		}
	}
	if err := r.ready(t); err != nil {
		return model.Response{}, err
	}
	return r.ask(ctx, t, Call{Job: Main, Purpose: "test", Person: trial.Person}, model.Request{
		Messages: []model.Message{{Role: model.User, Text: "Say hello in one word."}}, Thinking: chat.EffortOff, MaxTokens: 64,
	}, &relay{})
}
