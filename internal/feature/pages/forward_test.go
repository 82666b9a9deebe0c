package pages

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// standIn is a sandbox with one server.
type standIn struct{ *httptest.Server }

func (s standIn) Dial(ctx context.Context, conversation string, port int) (net.Conn, error) {
	if conversation != "c" || port != 8000 {
		return nil, net.ErrClosed
	}
	return new(net.Dialer).DialContext(ctx, "tcp", s.Listener.Addr().String())
}

func TestOnlyContentCrossesToAServerAndBack(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, name := range []string{"Set-Cookie", "Content-Security-Policy", "Link", "Refresh", "Clear-Site-Data", "Service-Worker-Allowed"} {
			w.Header().Set(name, "planted")
		}
		if to := r.URL.Query().Get("to"); to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s %v", r.Method, r.URL, body, r.Header)
	}))
	defer server.Close()
	ask := func(port int, query string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/preview/t/a/b?"+query, strings.NewReader("form"))
		r.SetPathValue("path", "a/b")
		r.Header = http.Header{"Cookie": {"private"}, "Authorization": {"private"}, "Cf-Access-Jwt-Assertion": {"private"}}
		forward(w, r, Preview{Path: "/preview/t", Port: port, conversation: "c"}, standIn{server})
		return w
	}
	w := ask(8000, "q=1")
	if got := fmt.Sprint(w.Body, w.Header()); !strings.HasPrefix(got, "POST /a/b?q=1 form") || strings.Contains(got, "private") || strings.Contains(got, "planted") {
		t.Errorf("got %s", got)
	}
	for to, want := range map[string]string{
		"/login/": "/preview/t/login/", "c?x=1": "/preview/t/a/c?x=1", "/preview/t/d": "/preview/t/d", "http://localhost:8000": "/preview/t/",
		"/%252e%252e/%252e%252e/api/export": "/preview/t/api/export", server.URL: "",
	} {
		if got := ask(8000, "to="+to).Header().Get("Location"); got != want {
			t.Errorf("a redirect to %s became %q, want %q", to, got, want)
		}
	}
	if got := ask(8001, "").Code; got != http.StatusBadGateway {
		t.Errorf("a server that is gone gave %d", got)
	}
}
