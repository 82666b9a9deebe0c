package chromium_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hearth/internal/feature/browser/chromium"
	"hearth/internal/needtest"
)

func program(t testing.TB) string {
	t.Helper()
	path := chromium.Find("")
	if path == "" {
		needtest.Missing(t, "Chromium")
	}
	return path
}

// only is a dialer that reaches one server, and notes what else it was asked for.
type only struct {
	server  string
	mu      sync.Mutex
	refused []string
}

func (o *only) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if address == o.server {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.refused = append(o.refused, address)
	return nil, errors.ErrUnsupported
}

func open(t testing.TB, pages http.HandlerFunc) (*chromium.Window, string, *only) {
	t.Helper()
	b, err := chromium.Launch(t.Context(), program(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	site := httptest.NewServer(pages)
	t.Cleanup(site.Close)
	o := &only{server: site.Listener.Addr().String()}
	w, err := b.Open(t.Context(), chromium.Options{Dial: o.dial, Downloads: t.TempDir(), DownloadLimit: 1e6})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w, site.URL, o
}

const everyWayOut = `<!doctype html><form><input name=email autocomplete=email><input type=password name=password><input name=city><input name=street></form>
<link rel=preconnect href=http://OTHER><link rel=prefetch href=http://OTHER/prefetch><img src=http://OTHER/img><iframe src=http://OTHER/frame></iframe>
<script src=http://OTHER/script></script><script type=module>
const over = target => new Promise(done => target.onerror = target.onmessage = done)
const worker = code => new Worker(URL.createObjectURL(new Blob([code])))
navigator.sendBeacon("http://OTHER/beacon")
await navigator.serviceWorker.register("/service.js")
const peer = new RTCPeerConnection({iceServers: [{urls: "stun:UDP"}, {urls: "turn:OTHER?transport=tcp", username: "a", credential: "b"}]})
peer.createDataChannel("x")
await peer.setLocalDescription()
await Promise.allSettled([
	fetch("http://OTHER/fetch"), fetch("/redirect"), navigator.serviceWorker.ready,
	over(new WebSocket("ws://OTHER/socket")), over(new EventSource("http://OTHER/events")),
	over(worker('fetch("http://OTHER/worker").catch(() => 0).then(() => postMessage(0))')),
	new WebTransport("https://UDP/").ready, new Promise(done => setTimeout(done, 700)),
])
document.body.append("all tried")
</script>`

func TestNothingLeavesButThroughTheDialer(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	other := httptest.NewUnstartedServer(http.NotFoundHandler())
	other.Config.ConnState = func(net.Conn, http.ConnState) { reached.Add(1) }
	other.Start()
	defer other.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	private := other.Listener.Addr().String()
	fill := strings.NewReplacer("OTHER", private, "UDP", udp.LocalAddr().String())
	w, site, dialer := open(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "/service.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, fill.Replace(`oninstall = e => e.waitUntil(fetch("http://OTHER/service").catch(() => 0))`))
		default:
			fmt.Fprint(w, fill.Replace(everyWayOut))
		}
	})
	err = w.Do(t.Context(), time.Minute, func(ctx context.Context) error {
		var page chromium.Page
		for err = w.Navigate(ctx, site); err == nil && !strings.Contains(page.Text, "all tried"); time.Sleep(100 * time.Millisecond) {
			page, err = w.Snapshot(ctx)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if reached.Load() > 0 {
		t.Error("the page reached a server that the dialer refuses")
	}
	_ = udp.SetReadDeadline(time.Now().Add(50 * time.Millisecond))
	if _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil {
		t.Error("the page sent UDP")
	}
	dialer.mu.Lock()
	defer dialer.mu.Unlock()
	if len(dialer.refused) < 8 || slices.ContainsFunc(dialer.refused, func(a string) bool { return a != private }) {
		t.Errorf("the dialer refused %q, want the page's many tries at %s and nothing of Chromium's own", dialer.refused, private)
	}
}

func BenchmarkFirstPage(b *testing.B) {
	for b.Loop() {
		read(b, 100)()
	}
}

func BenchmarkLaterPage(b *testing.B) {
	for _, paragraphs := range []int{10, 1000, 10_000} {
		b.Run(fmt.Sprint(paragraphs), func(b *testing.B) {
			again := read(b, paragraphs)
			for again(); b.Loop(); {
				again()
			}
		})
	}
}

// read starts a browser, and returns a function that opens and reads a page.
func read(b *testing.B, paragraphs int) func() {
	w, site, _ := open(b, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html>", strings.Repeat("<p>Some words about <b>something</b>, and <a href=/more>a link to more</a> of them.", paragraphs))
	})
	return func() {
		if err := w.Navigate(b.Context(), site); err != nil {
			b.Fatal(err)
		}
		if page, err := w.Snapshot(b.Context()); err != nil || strings.Count(page.Text, "a link to more") != paragraphs {
			b.Fatalf("Snapshot() = %.200q, %v", page.Text, err)
		}
	}
}
