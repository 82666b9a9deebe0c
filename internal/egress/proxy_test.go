package egress

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"hearth/internal/config"
	"hearth/internal/netguard"
	"hearth/internal/sandbox"
)

func TestDownloadsOnlyRefusesUploads(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); len(body) > 0 || r.Method != http.MethodGet {
			t.Errorf("the site got %s %q", r.Method, body)
		}
	}))
	defer site.Close()
	hosts := []string{site.Listener.Addr().String()}
	settings, err := config.Open(t.TempDir(), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	var spec sandbox.Spec
	if _, err := New(settings, netguard.New(func() []string { return hosts })).Attach(&spec, Policy{Hosts: hosts, DownloadsOnly: true}); err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Host: "proxy"}), DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		inside, outside := net.Pipe()
		go spec.Proxy(outside)
		return inside, nil
	}}
	for _, try := range []struct {
		method, body string
		want         int
	}{{"GET", "", 200}, {"GET", "text", 403}, {"POST", "text", 403}, {"DELETE", "", 403}} {
		req, _ := http.NewRequest(try.method, site.URL, strings.NewReader(try.body))
		resp, err := transport.RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		if resp.Body.Close(); resp.StatusCode != try.want {
			t.Errorf("%v gave %d", try, resp.StatusCode)
		}
	}
}
