//go:debug x509usefallbackroots=1
package reach_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"hearth/internal/app"
	"hearth/internal/apptest"
	"hearth/internal/feature/reach"
	"hearth/internal/host"
)

// The tests trust only these roots. The first is httptest's own.
var (
	roots   = x509.NewCertPool()
	trusted tls.Certificate
)

func TestMain(m *testing.M) {
	server := httptest.NewTLSServer(nil)
	roots.AddCert(server.Certificate())
	trusted = server.TLS.Certificates[0]
	server.Close()
	x509.SetFallbackRoots(roots)
	os.Exit(m.Run())
}

func spareAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// hearth starts one, and returns a proxy in front of it that does all things right.
func hearth(t *testing.T) (*apptest.App, *httputil.ReverseProxy) {
	address := spareAddress(t)
	return apptest.New(t, apptest.Env(map[string]string{"HEARTH_LISTEN": address})), httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
}

func front(t *testing.T, h http.Handler) string {
	server := httptest.NewUnstartedServer(h)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// test returns whether the address passed, and the findings that are not OK.
func test(a *apptest.App) (ok bool, faults string) {
	var result reach.AddressTest
	a.Do(http.MethodPost, "/reach/test", nil, &result)
	for _, f := range result.Findings {
		if f.Level != host.OK {
			faults += fmt.Sprintln(f.Level, f.Text, f.Fix)
		}
	}
	return result.OK, faults
}

func TestThePublicAddress(t *testing.T) {
	for name, c := range map[string]struct {
		address func(t *testing.T, proxy *httputil.ReverseProxy) string
		ok      bool
		fault   string
	}{
		"good": {func(t *testing.T, proxy *httputil.ReverseProxy) string {
			return front(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization")+r.Header.Get("Cookie") != "" {
					t.Errorf("a credential was sent: %v", r.Header)
				}
				proxy.ServeHTTP(w, r)
			})) + "/"
		}, true, ""},
		"unset":  {func(*testing.T, *httputil.ReverseProxy) string { return "" }, false, "public_url is not set"},
		"closed": {func(t *testing.T, _ *httputil.ReverseProxy) string { return "https://" + spareAddress(t) }, false, "Start the proxy"},
		"plain": {func(t *testing.T, proxy *httputil.ReverseProxy) string {
			server := httptest.NewServer(proxy)
			t.Cleanup(server.Close)
			return server.URL
		}, true, "https:// address"},
		"certificate of another name": {func(t *testing.T, proxy *httputil.ReverseProxy) string {
			return strings.Replace(front(t, proxy), "127.0.0.1", "localhost", 1)
		}, false, "certificate of"},
		"another Hearth": {func(t *testing.T, _ *httputil.ReverseProxy) string {
			_, other := hearth(t)
			return front(t, other)
		}, false, "(404 Not Found) is not this Hearth's"},
		"an echo": {func(t *testing.T, _ *httputil.ReverseProxy) string {
			return front(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = r.Write(w) }))
		}, false, "(200 OK) is not this Hearth's"},
		"a redirect": {func(t *testing.T, proxy *httputil.ReverseProxy) string {
			return front(t, http.RedirectHandler(front(t, proxy), http.StatusFound))
		}, false, "It leads on to"},
		"another Host": {func(t *testing.T, proxy *httputil.ReverseProxy) string {
			return front(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				r.Host = "localhost"
				proxy.ServeHTTP(w, r)
			}))
		}, false, "proxy_set_header Host"},
		"buffered": {func(t *testing.T, proxy *httputil.ReverseProxy) string {
			return front(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				whole := httptest.NewRecorder()
				proxy.ServeHTTP(whole, r)
				maps.Copy(w.Header(), whole.Header())
				_, _ = whole.Body.WriteTo(w)
			}))
		}, false, "proxy_buffering off"},
	} {
		t.Run(name, func(t *testing.T) {
			a, proxy := hearth(t)
			a.Set("public_url", c.address(t, proxy))
			if ok, faults := test(a); ok != c.ok || !strings.Contains(faults, c.fault) || strings.Count(faults, "\n") != min(len(c.fault), 1) {
				t.Errorf("passed: %t, with %q; want %t, with %q", ok, faults, c.ok, c.fault)
			}
		})
	}
}

func doctor(a *apptest.App) string { return fmt.Sprint(apptest.List[host.Finding](a, "/doctor")) }

func TestTheDoctorWarnsOfAnOpenPortWithoutHTTPS(t *testing.T) {
	a := apptest.New(t)
	if report := doctor(a); strings.Contains(report, "{address") {
		t.Errorf("on loopback: %s", report)
	}
	// Only a server reads the setting, so this one opens no port.
	held, err := app.Open(t.Context(), app.Options{Home: t.TempDir(), Getenv: func(name string) string {
		return map[string]string{"HEARTH_LISTEN": "0.0.0.0:7420", "HEARTH_DISCOVER": "false", "HEARTH_EMBEDDINGS": "off"}[name]
	}})
	a.Must(err)
	defer held.Close()
	if report := fmt.Sprint(held.Diagnose(t.Context())); !strings.Contains(report, "with no HTTPS") {
		t.Errorf("on every address: %s", report)
	}
	_, err = held.Settings.Set(map[string]string{"public_url": "https://" + spareAddress(t)})
	a.Must(err)
	if report := fmt.Sprint(held.Diagnose(t.Context())); strings.Contains(report, "with no HTTPS") || !strings.Contains(report, "not serving") {
		t.Errorf("with HTTPS, and no server: %s", report)
	}
}

func acmeState(a *apptest.App, want string) reach.ACME {
	var r reach.Reachability
	a.Eventually("the built-in HTTPS settles", func() bool {
		r = reach.Reachability{}
		a.Do(http.MethodGet, "/reach", nil, &r)
		return r.ACME.State != "starting"
	})
	if r.ACME.State != want {
		a.Must(fmt.Errorf("the built-in HTTPS is %+v, want %s", r.ACME, want))
	}
	return r.ACME
}

func TestHTTPSThatCannotStartNamesTheFix(t *testing.T) {
	a := apptest.New(t)
	acmeState(a, "off")
	taken, authority := httptest.NewServer(nil), httptest.NewServer(nil)
	defer taken.Close()
	defer authority.Close()
	a.Set("acme.directory", authority.URL)
	a.Set("acme.listen", taken.Listener.Addr().String())
	for _, step := range []struct{ key, value, fix string }{
		{"acme.enabled", "true", "set public_url"},
		{"public_url", "https://hearth.test", "Stop what uses it"},
		{"acme.listen", spareAddress(t), "There is no certificate for hearth.test"},
	} {
		a.Set(step.key, step.value)
		if got := acmeState(a, "failed").Error; !strings.Contains(got, step.fix) || !strings.Contains(doctor(a), got) {
			t.Errorf("after %s: %q; the doctor says %s", step.key, got, doctor(a))
		}
	}
	a.Set("acme.enabled", "false")
	acmeState(a, "off")
}
