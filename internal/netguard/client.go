package netguard

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"hearth/chat"
)

const maxRedirects = 10

// Client returns an HTTP client that dials through the guard, uses no proxy and
// sends no Referer. All of a Guard's clients share connections. The request's
// context is its only deadline. Find a refusal with errors.As, since net/http
// wraps it.
func (g *Guard) Client() *http.Client {
	return &http.Client{Transport: &g.transport, CheckRedirect: checkRedirect}
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return chat.Problemf(chat.ErrUnavailable, "The address redirects more than %d times. Try another one.", maxRedirects)
	}
	req.Header.Del("Referer")
	return nil
}

// transport ties a pool of connections to the allow list that they were dialled
// under. Closing idle connections would not do: a busy one returns to its pool.
type transport struct {
	guard *Guard

	mu      sync.Mutex
	allowed []string
	pool    *http.Transport
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, chat.Problemf(chat.ErrForbidden, "Only addresses that start with http:// or https:// can be fetched.")
	}
	return t.current().RoundTrip(req)
}

// CloseIdleConnections serves http.Client's method of that name.
func (t *transport) CloseIdleConnections() { t.current().CloseIdleConnections() }

func (t *transport) current() *http.Transport {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.guard.allow()
	if t.pool != nil {
		if slices.Equal(now, t.allowed) {
			return t.pool
		}
		t.pool.CloseIdleConnections()
	}
	allowed := slices.Clone(now)
	t.allowed, t.pool = allowed, &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return t.guard.dial(ctx, network, address, allowed)
		},
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           16,
		IdleConnTimeout:        time.Minute,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
	}
	return t.pool
}
