package wire_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hearth/internal/provider/providertest"
	"hearth/internal/provider/wire"
	"hearth/model"
)

func TestMessagesAreOneShortLine(t *testing.T) {
	for body, want := range map[string]string{
		"<!DOCTYPE html>\n<html><head><title>Down &amp; out</title></head><body>x</body>": "Down & out (HTTP 502)",
		"<html><style>p{}</style>\n<h1>No\nupstream</h1></html>":                          "No upstream (HTTP 502)",
		"": "Bad Gateway (HTTP 502)",
		strings.Repeat("é", 490) + providertest.Key + strings.Repeat("x", 1<<20): strings.Repeat("é", 490) + "[key]xxxxx…",
	} {
		if got := failure(t, providertest.Serve(t, providertest.Answer(http.StatusBadGateway, body))).Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAKeyInAHeaderIsHiddenToo(t *testing.T) {
	e := providertest.Serve(t, providertest.Answer(http.StatusForbidden, "no such gateway-token"))
	e.Header = http.Header{"cf-aig-authorization": {"Bearer gateway-token"}}
	if got := failure(t, e).Message; got != "no such [key] (HTTP 403)" {
		t.Errorf("got %q", got)
	}
}

func TestRedirectsStayOnTheServer(t *testing.T) {
	other := providertest.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request reached another server") })
	got := failure(t, providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		target := map[string]string{"/x": "/y", "/y": other.URL + "/z"}[r.URL.Path]
		http.Redirect(w, r, target, http.StatusTemporaryRedirect)
	}))
	if !strings.Contains(got.Message, other.URL+"/z") {
		t.Errorf("got %q, want the target named", got.Message)
	}
}

func TestUnusableServers(t *testing.T) {
	dead := httptest.NewServer(nil)
	dead.Close()
	if got := failure(t, wire.Endpoint{URL: dead.URL + "?key=secret"}); got.Class != model.Unavailable || strings.Contains(got.Message, "secret") {
		t.Errorf("a dead server: got %#v", got)
	}
	if got := failure(t, wire.Endpoint{URL: "no address"}); !strings.Contains(got.Message, "http://") {
		t.Errorf("a bad address: got %#v", got)
	}
	silent := providertest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	silent.Stall = 20 * time.Millisecond
	if got := failure(t, silent); got.Class != model.Timeout {
		t.Errorf("a silent server: got %#v", got)
	}
}

func TestKeyHeaderAndQuery(t *testing.T) {
	e := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(wire.JSON([]string{r.URL.String(), r.Header.Get("api-key"), r.Header.Get("Authorization")}))
	})
	e.URL, e.Key, e.KeyHeader = e.URL+"/openai/v1/?api-version=1", "pasted-key\n", "api-key"
	var got []string
	err := wire.NewClient(e).Ask(t.Context(), "models?limit=2", nil, &got)
	if want := []string{"/openai/v1/models?api-version=1&limit=2", "pasted-key", ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAKeptConnectionThatClosesIsNoFailure(t *testing.T) {
	var requests atomic.Int32
	c := wire.NewClient(providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
		providertest.Answer(http.StatusOK, "{}")(w, r)
	}))
	for range 2 {
		if err := c.Ask(t.Context(), "x", struct{}{}, new(any)); err != nil {
			t.Fatal(err)
		}
	}
}

// slowReader dawdles over each event, and takes [DONE] as the end.
type slowReader time.Duration

func (s slowReader) Event([]byte) (bool, error) { time.Sleep(time.Duration(s)); return false, nil }
func (s slowReader) Whole(marked bool) bool     { return marked }

func TestASlowReaderAndAnOpenEndAreNoStall(t *testing.T) {
	e := providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		providertest.Answer(http.StatusOK, providertest.Events("{}")+strings.Repeat(": ping\n\n", 5000)+providertest.Events("[DONE]"))(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	e.Stall = 400 * time.Millisecond
	if err := wire.NewClient(e).Stream(t.Context(), "x", struct{}{}, slowReader(500*time.Millisecond)); err != nil {
		t.Error(err)
	}
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	event := []byte(strings.Repeat("x", 1<<20))
	e := providertest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for {
			if _, err := w.Write(event); err != nil {
				return
			}
		}
	})
	if got := failure(t, e); !strings.Contains(got.Message, "MiB") {
		t.Errorf("got %#v", got)
	}
}

func TestCatalogue(t *testing.T) {
	for name, c := range map[string]struct {
		entry, path, body string
		want              int
	}{
		"vLLM":       {entry: `"max_model_len":4096`, want: 4096},
		"OpenRouter": {entry: `"context_length":200000`, want: 200000},
		"Groq":       {entry: `"context_window":8192`, want: 8192},
		"OpenAI":     {entry: `"owned_by":"system"`},
		"llama.cpp":  {`"owned_by":"llamacpp","meta":{"n_ctx_train":131072}`, "/props", `{"default_generation_settings":{"n_ctx":2048}}`, 2048},
		"LM Studio":  {`"owned_by":"organization_owner"`, "/api/v0/models", `{"data":[{"id":"m","max_context_length":131072,"loaded_context_length":4096}]}`, 4096},
	} {
		e := providertest.Serve(t, providertest.Routes(map[string]string{
			"/v1/models": `{"data":[{"id":"text-embedding-3"},{"id":"m",` + c.entry + `}]}`,
			c.path:       c.body,
		}))
		e.URL += "/v1"
		catalogue := wire.NewCatalogue(wire.NewClient(e), ".")
		if got, err := catalogue.Describe(t.Context(), "m"); err != nil || got.Window != c.want {
			t.Errorf("%s: got %v, %v; want a window of %d", name, got, err, c.want)
		}
		if got, err := catalogue.Models(t.Context()); err != nil || len(got) != 1 || got[0].Name != "m" {
			t.Errorf("%s: got %v, %v; want only m", name, got, err)
		}
	}
}
