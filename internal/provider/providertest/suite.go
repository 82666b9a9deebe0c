package providertest

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// Suite is an adapter, and the same few replies as its protocol spells them.
type Suite[P model.Provider] struct {
	New   func(wire.Endpoint) P
	Check func(body []byte) error
	Path  string // that a call posts to
	Auth  string // the header that carries the key

	// Streamed thinks "Hmm, Oslo.", says "Let me look." in two pieces, and
	// calls get_weather with {"city":"Oslo"}. Whole is the same as one body.
	Streamed, Whole string
	Usage           chat.Usage // of those two
	Replayed        []string   // what the request after them must hold
	Cut             string     // says "Let me" and reaches the limit
	Failing         string     // starts well, and then says "Overloaded"
}

// Run runs the tests that every adapter must pass.
func (s Suite[P]) Run(t *testing.T) {
	t.Run("streamed", func(t *testing.T) { s.testReply(t, s.Streamed) })
	t.Run("whole", func(t *testing.T) { s.testReply(t, s.Whole) })
	t.Run("CRLF", func(t *testing.T) { s.testReply(t, strings.ReplaceAll(s.Streamed, "\n", "\r\n")) })
	t.Run("no final newline", func(t *testing.T) { s.testReply(t, strings.TrimSpace(s.Streamed)) })
	t.Run("cut", s.testCut)
	t.Run("broken off anywhere", s.testBrokenOff)
	t.Run("failures", s.testFailures)
	t.Run("stall and cancel", s.testSilence)
	t.Run("connection", s.testConnection)
	t.Run("any request is valid", s.testRequests)
}

// Complete returns what the provider makes of a server's answer to Question.
func (s Suite[P]) Complete(t *testing.T, answer string) (model.Response, Watcher, error) {
	var w Watcher
	resp, err := s.New(Serve(t, Answer(http.StatusOK, answer))).Complete(t.Context(), Question(), w.See)
	return resp, w, err
}

func (s Suite[P]) testReply(t *testing.T, answer string) {
	resp, w, err := s.Complete(t, answer)
	if err != nil || len(resp.Blocks) != 3 || len(resp.Blocks.Calls()) != 1 {
		t.Fatalf("got %s, %v; want thinking, text and a call", wire.JSON(resp), err)
	}
	thinking, call := resp.Blocks[0], resp.Blocks.Calls()[0]
	if thinking.Type != chat.ThinkingBlock || thinking.Text != "Hmm, Oslo." || resp.Blocks.Text() != "Let me look." ||
		call != (chat.Call{ID: "call_a", Name: "get_weather", Arguments: `{"city":"Oslo"}`}) || resp.Stop != chat.Finished || resp.Usage != s.Usage {
		t.Errorf("got %s", wire.JSON(resp))
	}
	if w.Text != "Let me look." || w.Thinking != "Hmm, Oslo." || w.Resets > 0 {
		t.Errorf("the watcher saw %+v", w)
	}
	next := Capture(t, s.New)(Answered(t, Question(), resp.Blocks))
	if err := s.Check(next); err != nil {
		t.Errorf("the next request: %v", err)
	}
	for _, want := range s.Replayed {
		if !strings.Contains(string(next), want) {
			t.Errorf("the next request lacks %s:\n%s", want, next)
		}
	}
}

func (s Suite[P]) testCut(t *testing.T) {
	if resp, _, err := s.Complete(t, s.Cut); err != nil || resp.Stop != chat.Cut || resp.Blocks.Text() != "Let me" {
		t.Errorf("got %s, %v; want a cut reply", wire.JSON(resp), err)
	}
}

func (s Suite[P]) testBrokenOff(t *testing.T) {
	whole, _, _ := s.Complete(t, s.Streamed)
	answers := make(chan string, 1)
	p := s.New(Serve(t, func(w http.ResponseWriter, r *http.Request) { Answer(http.StatusOK, <-answers)(w, r) }))
	for end := range len(s.Streamed) {
		answers <- s.Streamed[:end]
		resp, err := p.Complete(t.Context(), Question(), nil)
		if (err == nil && !reflect.DeepEqual(resp.Blocks, whole.Blocks)) || (err != nil && !model.ClassOf(err).Temporary()) {
			t.Fatalf("after %q: got %s, %v; want the whole reply or a temporary failure", s.Streamed[:end], wire.JSON(resp), err)
		}
	}
}

func (s Suite[P]) testFailures(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, says string
		class      model.Class
	}{
		{http.StatusOK, s.Failing, "Overloaded", model.Unavailable},
		{http.StatusOK, `{"error":{"message":"No credit","code":402}}`, "No credit", model.Billing},
		{http.StatusOK, "<html><title>Log in</title></html>", "Log in", model.Unavailable},
		{http.StatusOK, `{"hello":"world"}`, "ended before", model.Timeout},
		{http.StatusBadRequest, `{"error":{"message":"malformed request"}}`, "malformed request", model.Format},
		{http.StatusUnauthorized, `{"error":{"message":"Wrong key ` + Key + `"}}`, "Wrong key [key]", model.Auth},
	} {
		_, err := s.New(Serve(t, Answer(c.status, c.body))).Complete(t.Context(), Question(), nil)
		if model.ClassOf(err) != c.class || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %s %v, want %s %q", c.body, model.ClassOf(err), err, c.class, c.says)
		}
	}
}

func (s Suite[P]) testSilence(t *testing.T) {
	e := Serve(t, func(w http.ResponseWriter, r *http.Request) {
		Answer(http.StatusOK, s.Streamed[:len(s.Streamed)*2/3])(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := s.New(e).Complete(ctx, Question(), func(chat.Delta) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled at the first delta: got %v", err)
	}
	e.Stall = 20 * time.Millisecond
	if _, err := s.New(e).Complete(t.Context(), Question(), nil); model.ClassOf(err) != model.Timeout {
		t.Errorf("stalled: got %v", err)
	}
}

func (s Suite[P]) testConnection(t *testing.T) {
	const calls = 10
	var (
		mu      sync.Mutex
		clients = map[string]bool{}
	)
	e := Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != s.Path || !strings.HasSuffix(r.Header.Get(s.Auth), Key) || r.Header.Get("X-Title") != "Hearth" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		mu.Lock()
		clients[r.RemoteAddr] = true
		mu.Unlock()
		Answer(http.StatusOK, s.Streamed)(w, r)
		_ = http.NewResponseController(w).Flush()
		_, _ = io.WriteString(w, strings.Repeat("\n", 8<<10))
	})
	e.Header = http.Header{"x-title": {"Hearth"}}
	p := s.New(e)
	for range calls {
		if _, err := p.Complete(t.Context(), Question(), nil); err != nil {
			t.Fatal(err)
		}
	}
	// On a busy machine, draining may now and then give up.
	if len(clients) > calls/2 {
		t.Errorf("%d calls took %d connections", calls, len(clients))
	}
}

func (s Suite[P]) testRequests(t *testing.T) {
	own, _, err := s.Complete(t, s.Streamed)
	if err != nil {
		t.Fatal(err)
	}
	capture, r := Capture(t, s.New), rand.New(rand.NewPCG(1, 2))
	for range 400 {
		body := capture(randomRequest(r, own.Blocks))
		if err := s.Check(body); err != nil {
			t.Fatalf("%v in\n%s", err, body)
		}
	}
}
