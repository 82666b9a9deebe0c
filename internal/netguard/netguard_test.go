package netguard

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"hearth/chat"
)

// These two tables only classify text; nothing is dialled.
func TestClassification(t *testing.T) {
	g := New(nil)
	for want, hosts := range map[bool]string{
		true: "8.8.8.8 172.32.0.1 100.128.0.1 [2606:4700::1] [64:ff9b::808:808]",
		false: `0.0.0.0 10.1.2.3 127.0.0.1 127.9.9.9 100.64.0.1 169.254.1.1 172.16.0.1 192.168.1.1 198.18.0.1
			224.0.0.1 255.255.255.255 [::] [::1] [::10.0.0.1] [fd00::1] [fe80::1] [fe80::1%eth0] [ff02::1] [::ffff:10.0.0.1]
			[64:ff9b::a00:1] [64:ff9b::7f00:1] [64:ff9b:1::1] [2002:a00:1::] [2002:a00:1::%eth0] [2001::1] not-an-ip`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if err := g.check("example.org:8443", host+":8443", nil); (err == nil) != want {
				t.Errorf("%s: got %v, want public = %v", host, err, want)
			}
		}
	}
}

func TestAllowList(t *testing.T) {
	for pair, want := range map[string]bool{
		"nas.local:80": true, "NAS.local:80": true, "10.0.0.2:80": true, "[::ffff:10.0.0.2]:80": true,
		"nas.local:81": false, "10.0.0.2:81": false, "10.0.0.3:80": false, "nas.local": false, ":80": false, "": false,
	} {
		if err := New(nil).check("nas.local:80", "10.0.0.2:80", []string{pair}); (err == nil) != want {
			t.Errorf("allowing %q: got %v, want allowed = %v", pair, err, want)
		}
	}
	for pair, want := range map[string]bool{"nas:80": true, "[fd00::1]:443": true, "nas": false, "http://nas": false, "*:80": false} {
		if err := CheckPair(pair); (err == nil) != want {
			t.Errorf("CheckPair(%q) = %v", pair, err)
		}
	}
}

// serve starts a server that redirects to ?to=, or ?hops= times, and otherwise echoes the Referer.
func serve(t *testing.T) (address string, hits *atomic.Int32) {
	hits = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		if hops, _ := strconv.Atoi(r.FormValue("hops")); hops > 0 {
			http.Redirect(w, r, fmt.Sprint("/?hops=", hops-1), http.StatusFound)
		} else if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			w.Header().Set("Content-Type", "text/plain")
			fmt.Fprint(w, "referer=", r.Referer())
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), hits
}

func get(client *http.Client, url string) (string, error) {
	resp, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func TestClient(t *testing.T) {
	allowed, _ := serve(t)
	other, otherHits := serve(t)
	g := New(func() []string { return []string{allowed} })
	for url, want := range map[string]error{
		"http://" + allowed + "/?hops=10":            nil,
		"http://" + allowed + "/?hops=11":            chat.ErrUnavailable,
		"http://" + other:                            chat.ErrForbidden,
		"http://" + allowed + "/?to=http://" + other: chat.ErrForbidden,
		"http://" + allowed + "/?to=ftp://" + other:  chat.ErrForbidden,
	} {
		if body, err := get(g.Client(), url); !errors.Is(err, want) || err == nil && body != "referer=" {
			t.Errorf("%s: got %q, %v; want %v", url, body, err, want)
		}
	}
	if _, err := g.DialContext(t.Context(), "tcp", other); err == nil || !strings.Contains(err.Error(), "fetch.allow") {
		t.Errorf("DialContext: got %v, want a refusal that names the setting", err)
	}
	// net/http never proxies loopback, so no request here could show this.
	if g.transport.current().Proxy != nil {
		t.Error("the client would use a proxy")
	}
	if otherHits.Load() != 0 {
		t.Error("the refused server was reached")
	}
}

func TestWithdrawnAllowanceEndsPooledConnections(t *testing.T) {
	address, hits := serve(t)
	allowed := []string{address}
	client := New(func() []string { return allowed }).Client()
	busy, err := client.Get("http://" + address)
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Body.Close()
	if _, err := get(client, "http://"+address); err != nil { // leaves a second connection idle
		t.Fatal(err)
	}
	allowed = nil
	for range 2 {
		if _, err := get(client, "http://"+address); !errors.Is(err, chat.ErrForbidden) || hits.Load() != 2 {
			t.Errorf("got %v after %d requests, want a refusal", err, hits.Load())
		}
		_, _ = io.Copy(io.Discard, busy.Body) // frees the first connection
	}
}
