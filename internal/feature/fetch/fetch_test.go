package fetch

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/netguard"
	"hearth/internal/store"
	"hearth/internal/store/storetest"
	"hearth/tool"
)

// rig is web_fetch with one loopback site that it may reach.
type rig struct {
	t    testing.TB
	site string
	tool tool.Tool
	db   *store.DB
}

func newRig(t testing.TB, limit config.Size, handler http.HandlerFunc) *rig {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return newRigAt(t, limit, site)
}

func newRigAt(t testing.TB, limit config.Size, site *httptest.Server) *rig {
	env := map[string]string{"HEARTH_FETCH_ALLOW": site.Listener.Addr().String()}
	s, err := config.Open(t.TempDir(), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	db := storetest.SQLite(t)
	return &rig{t, site.URL, newTool(config.Declare(s, "fetch", settings{Enabled: true, Limit: limit}), netguard.Declare(s), nil, db), db}
}

func (r *rig) fetch(address string) (tool.Result, error) {
	action, err := r.tool.Prepare(tool.Caller{Person: chat.Person{ID: "owner"}}, fmt.Sprintf(`{"url":%q}`, address))
	if err != nil {
		r.t.Fatal(err)
	}
	return action.Run(r.t.Context())
}

func serve(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func TestSwitchedOffItReadsNothing(t *testing.T) {
	r := newRig(t, 1e6, func(http.ResponseWriter, *http.Request) { t.Error("the site was asked") })
	s, err := config.Open(t.TempDir(), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	r.tool = newTool(config.Declare(s, "fetch", settings{Limit: 1e6}), netguard.Declare(s), nil, r.db)
	if _, err := r.fetch(r.site); !errors.Is(err, chat.ErrForbidden) || !strings.Contains(err.Error(), "fetch.enabled") {
		t.Errorf("fetch gave %v, want a refusal that names the setting", err)
	}
}

func TestPrivateAddressesAreRefused(t *testing.T) {
	var hits atomic.Int32
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer private.Close()
	r := newRig(t, 1e6, http.RedirectHandler(private.URL, http.StatusFound).ServeHTTP)
	for _, address := range []string{private.URL, strings.Replace(private.URL, "127.0.0.1", "localhost", 1), r.site} {
		_, err := r.fetch(address)
		if !errors.Is(err, chat.ErrForbidden) || !strings.Contains(err.Error(), "fetch.allow") || hits.Load() > 0 {
			t.Fatalf("%s gave %v after %d requests, want a refusal and none", address, err, hits.Load())
		}
		if address == r.site && strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("the refusal quotes the redirect: %v", err)
		}
	}
}

func TestProblemsQuoteNothingFromTheServer(t *testing.T) {
	for answer, want := range map[string]string{
		"HTTP/1.1 404 OBEY\r\n\r\nOBEY":                                                   "status 404",
		"HTTP/1.1 302 Found\r\nLocation: obey://OBEY\r\n\r\n":                             "redirects",
		"HTTP/1.1 302 Found\r\nLocation: /%OBEY\r\n\r\n":                                  "connection failed",
		"HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /OBEY\r\n\r\n":              "more than 10 times",
		"HTTP/1.1 200 OK\r\nContent-Type: application/OBEY\r\nContent-Length: 99\r\n\r\n": "cannot read",
		"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 99\r\n\r\nOBEY":   "broke off",
		"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\nOBEY":                          "not a JPEG",
		"OBEY\r\n\r\n": "connection failed",
	} {
		r := newRig(t, 1e6, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, answer)
		})
		_, err := r.fetch(r.site)
		if _, ok := errors.AsType[*chat.Problem](err); !ok || !strings.Contains(err.Error(), want) || strings.Contains(strings.ToUpper(err.Error()), "OBEY") {
			t.Errorf("%q gave %v, want a problem with %q", answer, err, want)
		}
	}
}

func TestNoSchemeMeansHTTPS(t *testing.T) {
	site := httptest.NewUnstartedServer(serve("text/plain", "hi"))
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	defer site.Close()
	_, err := newRigAt(t, 1e6, site).fetch(site.Listener.Addr().String() + "/?from=http://a")
	if err == nil || !strings.Contains(err.Error(), "certificate is expired, untrusted") {
		t.Errorf("got %v, want the test certificate refused", err)
	}
}

func TestBadAddressesAndPairsAreRefused(t *testing.T) {
	for _, address := range []string{"", "file:///notes.txt", "mailto:ann@example.com", "javascript:alert(1)", "http://"} {
		if _, err := parseAddress(address); !errors.Is(err, chat.ErrInvalid) {
			t.Errorf("parseAddress(%q) = %v", address, err)
		}
	}
	if netguard.CheckPair("nas.local") == nil {
		t.Error("a host with no port was allowed")
	}
}

func TestOnlyAGivenAddressIsARead(t *testing.T) {
	c := tool.Caller{Given: func(address string) bool { return address == "example.com" }}
	for address, want := range map[string]chat.Effect{"example.com": chat.Read, "example.com/?q=private": chat.Outward} {
		if got := effect(c, arguments{URL: address}); got != want {
			t.Errorf("effect(%s) = %s, want %s", address, got, want)
		}
	}
}

func TestTextComesAsItIs(t *testing.T) {
	late := `["` + strings.Repeat("a", 2000) + `é <b>"]`
	for _, c := range [][3]string{
		{"application/json", late, late},
		{"application/rss+xml", "<rss>é</rss>", "<rss>é</rss>"},
		{"text/csv; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"application/octet-stream", "\uFEFFnotes", "notes"},
		{"text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "日本"},
	} {
		r := newRig(t, 1e6, serve(c[0], c[1]))
		if got, err := r.fetch(r.site); err != nil || got.Text != c[2] || !got.Remote || !got.Origin.IsOutside() {
			t.Errorf("%s gave %+v, %v, want remote, outside %q", c[0], got, err, c[2])
		}
	}
}

func TestAnEndlessCompressedPageGivesItsStart(t *testing.T) {
	r := newRig(t, 1000, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "gzip")
		for z, err := gzip.NewWriter(w), error(nil); err == nil; err = z.Flush() {
			_, _ = io.WriteString(z, strings.Repeat("<p>again", 1000))
		}
	})
	got, err := r.fetch(r.site)
	if err != nil || !strings.HasPrefix(got.Text, "[This is only the start") || strings.Count(got.Text, "again") != 125 {
		t.Errorf("got %q, %v", got.Text, err)
	}
}

func TestAnImageIsFittedAndStored(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 3136, 20))); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, 1e6, serve("image/webp", file.String()))
	got, err := r.fetch(r.site)
	if err != nil || len(got.Images) != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
	blob, err := r.db.Blob(t.Context(), chat.Scope{Person: "owner"}, got.Images[0].Blob)
	if header, _ := png.DecodeConfig(bytes.NewReader(blob.Data)); err != nil || blob.Type != "image/png" || header.Width != 1568 {
		t.Errorf("stored %s of width %d (%v)", blob.Type, header.Width, err)
	}
	r = newRig(t, 50, serve("image/png", file.String()))
	if _, err := r.fetch(r.site); !errors.Is(err, chat.ErrTooLarge) {
		t.Errorf("an image over the limit gave %v", err)
	}
}
