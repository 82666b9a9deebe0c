package models_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/models"
	"hearth/internal/host"
	"hearth/internal/router"
	"hearth/model"
)

const goodKey = "good-key-0123456789"

// serve starts a server with one model, and keeps the last credentials that it was shown.
func serve(t *testing.T) (url string, shown *atomic.Value) {
	shown = new(atomic.Value)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shown.Store(r.Header.Get("Authorization"))
		body := `data: {"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
		switch {
		case shown.Load() != "Bearer "+goodKey:
			w.WriteHeader(http.StatusUnauthorized)
			body = `{"error":{"message":"wrong key"}}`
		case r.URL.Path == "/v1/models":
			body = `{"data":[{"id":"tiny","max_model_len":9000}]}`
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1", shown
}

func start(t *testing.T) *apptest.App {
	url, _ := serve(t)
	a := apptest.New(t, apptest.Env(map[string]string{"HEARTH_MODEL": "", "HEARTH_LITE_MODEL": "lite/lite", "OPENAI_BASE_URL": url}))
	a.Set("providers.openai.api_key", goodKey)
	a.Set("model", "openai/tiny")
	return a
}

func TestOverview(t *testing.T) {
	a := start(t)
	var o models.ModelOverview
	a.Do(http.MethodGet, "/models?offered=true", nil, &o)
	if o.Main.Name != "openai/tiny" || o.Main.Window != 9000 || o.Main.Chosen != router.BySetting || o.Main.Price != "free" || o.Planning.Chosen != router.AsMain {
		t.Errorf("the models are %+v and %+v", o.Main, o.Planning)
	}
	p := o.Providers[slices.IndexFunc(o.Providers, func(p router.ProviderStatus) bool { return p.Name == "openai" })]
	if !p.HasKey || p.KeySetting != "providers.openai.api_key" || len(p.Models) != 1 {
		t.Errorf("the provider is %+v", p)
	}
}

func TestAStoredKeyStaysWithItsAddress(t *testing.T) {
	a := start(t)
	test := func(in models.ModelTest) (out models.ModelTestResult) {
		a.Do(http.MethodPost, "/models/test", in, &out)
		return out
	}
	if got := test(models.ModelTest{Model: "openai/tiny"}); !got.OK || got.Reply != "Hi." {
		t.Errorf("with the stored key: %+v", got)
	}
	elsewhere, shown := serve(t)
	if got := test(models.ModelTest{Model: "openai/tiny", URL: elsewhere}); got.Class != model.Auth || shown.Load() != "" {
		t.Errorf("another address was shown %q, and gave %+v", shown.Load(), got)
	}
	if got := test(models.ModelTest{Model: "vllm", URL: elsewhere, Key: goodKey + "\n"}); got.Model != "vllm/tiny" {
		t.Errorf("with a given key and no model's name: %+v", got)
	}
	if got := a.Refusal(http.MethodPost, "/models/test", models.ModelTest{Model: "openai", URL: "box:80"}); !strings.Contains(got.Error(), "http://") {
		t.Errorf("a bad address gave %v", got)
	}
}

func TestCommands(t *testing.T) {
	a := start(t)
	a.Set("aliases.script", "scripted/main")
	c := a.Conversation()
	for _, step := range []struct {
		text, reply string
		options     chat.Options
	}{
		{"/model", "`openai/tiny`, with a window of 9000", chat.Options{}},
		{"/model openai/tony", "such as openai/tiny", chat.Options{}},
		{"/model nonsense", "unchanged", chat.Options{}},
		{"/model script", "`scripted/main`", chat.Options{Model: "script"}},
		{"/think HIGH", "high", chat.Options{Model: "script", Thinking: "high"}},
		{"/think lots", "not a level", chat.Options{Model: "script", Thinking: "high"}},
		{"/model default", "`openai/tiny`", chat.Options{Thinking: "high"}},
		{"/think", "Thinking is high", chat.Options{Thinking: "high"}},
		{"/think default", "left to the model", chat.Options{}},
	} {
		reply := a.Say(c, step.text)
		got, err := a.DB.Conversation(t.Context(), chat.Housekeeping(), c)
		if err != nil || !strings.Contains(reply, step.reply) || got.Options != step.options {
			t.Errorf("%s said %q and left %+v (%v)", step.text, reply, got.Options, err)
		}
	}
}

func TestDoctor(t *testing.T) {
	a := start(t)
	fixes := func() (all string) {
		for _, f := range a.Diagnose(t.Context()) {
			if f.Part == "models" && f.Level != host.OK {
				all += f.Fix
			}
		}
		return all
	}
	if got := fixes(); got != "" {
		t.Errorf("with all well: %s", got)
	}
	a.Set("providers.openai.api_key", goodKey+",wrong-key-0123456789")
	if got := fixes(); !strings.Contains(got, "key 2") || !strings.Contains(got, "hearth config set providers.openai.api_key") {
		t.Errorf("with a wrong key: %s", got)
	}
}
