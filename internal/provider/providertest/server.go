// Package providertest tests model providers: a suite that every adapter
// passes, and for each protocol a check of what its servers demand of a
// request. The checks share no code with the adapters.
package providertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"hearth/chat"
	"hearth/internal/provider/wire"
	"hearth/model"
)

// Key is the key of every endpoint that this package makes.
const Key = "sk-key-for-tests-0123456789"

// Serve returns the endpoint of a server that lasts as long as the test.
func Serve(t testing.TB, handler http.HandlerFunc) wire.Endpoint {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return wire.Endpoint{URL: server.URL, Key: Key}
}

// Answer returns a handler that always gives one answer.
func Answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Routes returns a handler that answers each path with its body, and others with 404.
func Routes(bodies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, ok := bodies[r.URL.Path]; ok {
			Answer(http.StatusOK, body)(w, r)
		} else {
			http.NotFound(w, r)
		}
	}
}

// Events returns values as server-sent events.
func Events(values ...string) (stream string) {
	for _, v := range values {
		stream += "data: " + v + "\n\n"
	}
	return stream
}

// Capture returns a function that gives the body that the provider sends for
// a request, or nil if it sends none. It is for one goroutine at a time.
func Capture[P model.Provider](t testing.TB, newProvider func(wire.Endpoint) P) func(model.Request) []byte {
	bodies := make(chan []byte, 1)
	p := newProvider(Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	return func(req model.Request) []byte {
		_, _ = p.Complete(t.Context(), req, nil) // fails, as the answer is empty
		select {
		case body := <-bodies:
			return body
		default:
			return nil
		}
	}
}

// Watcher sees a reply as a client would.
type Watcher struct {
	Text, Thinking string // since the last reset
	Deltas, Resets int
}

// See takes a delta.
func (w *Watcher) See(d chat.Delta) {
	w.Deltas++
	switch d.Kind {
	case chat.TextDelta:
		w.Text += d.Text
	case chat.ThinkingDelta:
		w.Thinking += d.Text
	case chat.ResetDelta:
		w.Text, w.Thinking = "", ""
		w.Resets++
	}
}
