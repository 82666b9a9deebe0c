package router

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/store"
	"hearth/model"
)

// sent is a request as a provider got it.
type sent struct {
	server, key string
	model.Request
}

type answer func(ctx context.Context, s sent, stream func(chat.Delta)) (model.Response, error)

// rig is a router on real settings and a real store. Its providers touch no network.
type rig struct {
	*Router
	t       *testing.T
	home    string
	db      *store.DB
	config  *config.Settings
	sources []*Server

	mu     sync.Mutex
	script []answer
	sent   []sent
	asked  []string // the servers, each time one was asked about its models
	offers map[string][]model.Info
}

// inBubble runs a test on a fake clock, with cloud/big as the model.
func inBubble(t *testing.T, test func(t *testing.T, r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, home: t.TempDir(), offers: map[string][]model.Info{}, sources: []*Server{
			{Name: "cloud", Address: "https://cloud.invalid/v1", Keys: []string{"first-key-0123"}, NeedsKey: true, Configured: true, Default: "big", Small: "small"},
			{Name: "near", Address: "http://127.0.0.1:1"},
			{Name: "other", Address: "http://localhost:2"},
		}}
		r.open()
		t.Cleanup(func() { r.must(r.db.Close()) })
		r.set("model", "cloud/big")
		test(t, r)
	})
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) open() {
	var err error
	log := slog.New(slog.DiscardHandler)
	r.db, err = store.Open(r.t.Context(), r.home, log)
	r.must(err)
	r.config, err = config.Open(r.home, func(string) string { return "" })
	r.must(err)
	r.Router, err = New(r.t.Context(), Config{DB: r.db, Settings: r.config, Log: log, Zone: func() *time.Location { return time.UTC }})
	r.must(err)
	r.Add(r)
}

func (r *rig) reopen() {
	r.must(r.db.Close())
	r.open()
}

func (r *rig) set(key, value string) {
	r.t.Helper()
	_, err := r.config.Set(map[string]string{key: value})
	r.must(err)
}

func (r *rig) Names() []string { return []string{"cloud", "near", "other"} }

func (r *rig) Server(name string) (Server, bool) {
	i := slices.Index(r.Names(), name)
	if i < 0 {
		return Server{}, false
	}
	s := *r.sources[i]
	s.Label, s.KeySetting, s.AddressSetting = name, name+".api_key", name+".url"
	s.Open = func(a Access) model.Provider { return client{r, name, a.Key} }
	return s, true
}

type client struct {
	*rig
	server, key string
}

func (c client) Complete(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	c.mu.Lock()
	s, next := sent{c.server, c.key, req}, answer(hello)
	if c.sent = append(c.sent, s); len(c.script) > 0 {
		next, c.script = c.script[0], c.script[1:]
	}
	c.mu.Unlock()
	return next(ctx, s, stream)
}

func (c client) Models(context.Context) ([]model.Info, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asked = append(c.asked, c.server); c.offers[c.server] == nil {
		return nil, &model.Error{Class: model.Unavailable, Message: "nothing there"}
	}
	return c.offers[c.server], nil
}

func (c client) Describe(ctx context.Context, _ string) (model.Info, error) {
	models, err := c.Models(ctx)
	if err != nil {
		return model.Info{}, err
	}
	return models[0], nil
}

func hello(_ context.Context, _ sent, stream func(chat.Delta)) (model.Response, error) {
	stream(chat.Delta{Kind: chat.TextDelta, Text: "Hello."})
	return model.Response{Blocks: chat.Blocks{{Type: chat.TextBlock, Text: "Hello."}}, Usage: chat.Usage{Input: 1000, Output: 100}}, nil
}

func fail(e model.Error) answer {
	return func(context.Context, sent, func(chat.Delta)) (model.Response, error) {
		e.Message = "the server's words"
		return model.Response{}, &e
	}
}

// after is silent for a while first.
func after(d time.Duration, then answer) answer {
	return func(ctx context.Context, s sent, stream func(chat.Delta)) (model.Response, error) {
		if !store.Sleep(ctx, d) {
			return model.Response{}, ctx.Err()
		}
		return then(ctx, s, stream)
	}
}

func (r *rig) will(script ...answer) { r.script, r.sent = script, nil }

func question() model.Request {
	return model.Request{Messages: []model.Message{{Role: model.User, Text: "Hi"}}}
}

func (r *rig) answered(call Call, req model.Request) model.Response {
	r.t.Helper()
	resp, err := r.Complete(r.t.Context(), call, req, nil)
	r.must(err)
	return resp
}

func (r *rig) refused(call Call, class model.Class, words ...string) model.Error {
	r.t.Helper()
	_, err := r.Complete(r.t.Context(), call, question(), nil)
	e, ok := errors.AsType[*model.Error](err)
	if !ok || e.Class != class {
		r.t.Fatalf("got %q (%v), want class %s", model.ClassOf(err), err, class)
	}
	for _, word := range words {
		if !strings.Contains(e.Message, word) {
			r.t.Errorf("%q lacks %q", e.Message, word)
		}
	}
	return *e
}

// saw checks one field of each request since will.
func saw[T comparable](r *rig, field func(sent) T, want ...T) {
	r.t.Helper()
	var got []T
	for _, s := range r.sent {
		got = append(got, field(s))
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the requests had %v, want %v", got, want)
	}
}

func keyOf(s sent) string  { return s.key }
func nameOf(s sent) string { return s.server + "/" + s.Model }
