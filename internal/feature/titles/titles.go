// Package titles has the lite model name a conversation once it has gone quiet.
// Until then, and if that fails, its title is its first words.
package titles

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/host"
	"hearth/internal/router"
	"hearth/internal/store"
	"hearth/model"
)

const job = "title"

type settings struct {
	Quiet time.Duration `yaml:"quiet" min:"0s" doc:"How long a conversation must be quiet before background work reads it."`
}

type titles struct {
	*host.Host
	settings *config.Section[settings]
}

// Install adds the follower and its job.
func Install(_ context.Context, h *host.Host) error {
	t := titles{h, config.Declare(h.Settings, "background", settings{Quiet: time.Minute})}
	h.Follow("titles", t.follow)
	h.DB.OnJob(job, t.name)
	return nil
}

func (t titles) follow(ctx context.Context, tx *store.Tx, c chat.Conversation, events []chat.Event) error {
	if !slices.ContainsFunc(events, func(e chat.Event) bool { reply, _ := e.Body.(chat.Reply); return reply.Model != "" }) {
		return nil
	}
	return tx.Schedule(ctx, job, c.ID, time.Now().Add(t.settings.Get().Quiet))
}

func (t titles) name(ctx context.Context, id string) error {
	c, err := t.DB.Conversation(ctx, chat.Housekeeping(), id)
	if errors.Is(err, chat.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	scope := chat.Scope{Person: c.Person}
	if by, err := t.DB.TitledBy(ctx, scope, id); err != nil || by > store.FirstWords {
		return err
	}
	if err := t.DB.Room(); err != nil {
		return err
	}
	messages, err := t.DB.Messages(ctx, scope, id, math.MaxInt64, 8)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, m := range messages {
		if !m.Origin.IsOutside() {
			text.WriteString(m.Who() + ": " + model.Head(m.Text, 150) + "\n")
		}
	}
	call := router.Call{Job: router.Lite, Purpose: "title", Person: c.Person, Conversation: id, Unattended: true}
	resp, err := t.Models.Complete(ctx, call, model.Request{
		System:   `Give this conversation a title of two to six words, in its language. Answer with JSON: {"title": "..."}`,
		Messages: []model.Message{{Role: model.User, Text: text.String()}},
		Schema:   json.RawMessage(`{"type":"object","properties":{"title":{"type":"string"}},"required":["title"],"additionalProperties":false}`),
		Thinking: chat.EffortOff, MaxTokens: 100,
	}, func(chat.Delta) {})
	if err != nil && (ctx.Err() != nil || model.ClassOf(err).Temporary()) {
		return err
	}
	var answer struct{ Title string }
	if router.DecodeJSON(resp.Blocks.Text(), &answer) != nil || strings.TrimSpace(answer.Title) == "" {
		answer.Title = c.Title // and it is not asked again
	}
	return t.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetTitle(ctx, scope, id, answer.Title, store.ByModel) })
}
