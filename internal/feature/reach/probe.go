package reach

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"hearth/chat"
	"hearth/internal/host"
	"hearth/internal/rest"
	"hearth/internal/store"
)

const (
	probePath = "/api/reach/probe/"
	probeTime = 8 * time.Second
	// holdTime is how long the answer stays open. A proxy that buffers passes nothing on before its end.
	holdTime = 3 * time.Second
)

// probe is one request to the public address. Only this process knows its proof.
type probe struct {
	proof string
	host  atomic.Pointer[string] // the Host header that arrived
	ended atomic.Bool            // the answer is complete
}

func (s *service) answer(ctx context.Context, _ rest.Identity, in *struct {
	Nonce string `path:"nonce"`
}, w http.ResponseWriter,
) error {
	found, ok := s.probes.LoadAndDelete(in.Nonce)
	if !ok {
		return chat.Problemf(chat.ErrNotFound, "This Hearth is running no such test.")
	}
	p := found.(*probe)
	p.host.Store(&rest.Request(ctx).Host)
	rest.Events(ctx, w, func(ctx context.Context, send rest.Send) {
		send(0, "proof", p.proof)
		select {
		case <-ctx.Done():
		case <-time.After(holdTime):
			p.ended.Store(true)
		}
	})
	return nil
}

// test fetches public_url as another device would, with no credential.
func (s *service) test(ctx context.Context) []host.Finding {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	at := s.API.Settings.Get()
	switch acme := s.https.status(); {
	case at.PublicURL == "" && acme.State != failed:
		return []host.Finding{finding(host.Failure, "public_url is not set.", getHTTPS)}
	case !s.serving.Load():
		return []host.Finding{finding(host.Warning, "public_url was not tested, as Hearth is not serving.", "Start `hearth`, and run the doctor again.")}
	case acme.State == failed:
		return []host.Finding{finding(host.Failure, "The built-in HTTPS does not work.", acme.Error)}
	case acme.State == starting && store.Sleep(ctx, 100*time.Millisecond):
		return s.test(ctx)
	case acme.State == starting:
		return []host.Finding{finding(host.Failure, "The certificate has not come yet.", "Test again in a minute.")}
	}
	nonce, p := rand.Text(), &probe{proof: rand.Text()}
	s.probes.Store(nonce, p)
	defer s.probes.Delete(nonce)

	address, upstream := at.URL(), "http://"+rest.Reachable(at.Listen)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address+probePath+nonce, nil)
	if err != nil {
		return []host.Finding{unreachable(address, upstream, err)}
	}
	resp, err := (&http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true}).RoundTrip(req) // follows no redirect
	if err != nil {
		return []host.Finding{unreachable(address, upstream, err)}
	}
	defer resp.Body.Close()
	if !hasLine(resp.Body, p.proof) || p.host.Load() == nil {
		return []host.Finding{stranger(address, upstream, resp)}
	}
	return []host.Finding{
		finding(host.OK, "This Hearth answers at "+address+".", ""),
		judgeTransport(req.URL, resp.TLS), judgeHost(req.URL, *p.host.Load()), judgeStream(p.ended.Load()),
	}
}

// hasLine reads up to the first line that holds text.
func hasLine(r io.Reader, text string) bool {
	for lines := bufio.NewScanner(io.LimitReader(r, 64<<10)); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return true
		}
	}
	return false
}

func unreachable(address, upstream string, err error) host.Finding {
	fix := "Start the proxy or `tailscale serve`, point it at " + upstream + ", and open its port in the firewall and the router. " +
		"Some routers do not let a home reach its own public address; then try it from a phone on mobile data."
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return finding(host.Failure, fmt.Sprintf("The certificate of %s is not good: %v.", address, err),
			"Get one for this name from a public authority. Tailscale, Caddy and acme.enabled each do that for you.")
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		fix = "Check the spelling of public_url, and add a DNS record that points its name at this machine."
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		fix = "That port speaks plain HTTP. " + getHTTPS
	}
	return finding(host.Failure, fmt.Sprintf("%s cannot be reached: %v.", address, err), fix)
}

func stranger(address, upstream string, resp *http.Response) host.Finding {
	fix := "Point the name, and any proxy, at this Hearth: " + upstream + "."
	if to, err := resp.Location(); err == nil {
		fix = "It leads on to " + to.Scheme + "://" + to.Host + ". If that is Hearth, set public_url to it. If it is a login page, test from a phone."
	} else if resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden {
		fix = "Have the proxy pass the Host header on (in nginx, `proxy_set_header Host $host;`), and let " + probePath + " past any login of its own."
	}
	return finding(host.Failure, fmt.Sprintf("The answer at %s (%d %s) is not this Hearth's.", address, resp.StatusCode, http.StatusText(resp.StatusCode)), fix)
}

func judgeTransport(address *url.URL, secure *tls.ConnectionState) host.Finding {
	switch {
	case isLoopback(address.Hostname()) && secure == nil:
		return finding(host.Warning, "Only this machine can open "+address.Host+".", getHTTPS)
	case secure == nil:
		return finding(host.Warning, "It is plain HTTP, so a phone cannot install the app, and the password travels in clear.", getHTTPS)
	}
	leaf := secure.PeerCertificates[0]
	until := leaf.NotAfter.Format(time.DateOnly)
	if time.Until(leaf.NotAfter) < min(leaf.NotAfter.Sub(leaf.NotBefore)/10, 14*24*time.Hour) {
		return finding(host.Warning, "The certificate ends on "+until+", and has not been renewed.", "Renew it, or see in the log of what serves it why that failed.")
	}
	return finding(host.OK, "It is HTTPS, with a certificate that is good until "+until+".", "")
}

func judgeHost(address *url.URL, arrived string) host.Finding {
	if !strings.EqualFold((&url.URL{Host: arrived}).Hostname(), address.Hostname()) {
		return finding(host.Failure, "The proxy changes the Host header to "+arrived+", so Hearth cannot refuse requests for other names.",
			"Have it pass the header on. In nginx: `proxy_set_header Host $host;`. In Apache: `ProxyPreserveHost On`.")
	}
	return finding(host.OK, "The Host header arrives unchanged.", "")
}

func judgeStream(buffered bool) host.Finding {
	if buffered {
		return finding(host.Failure, "The proxy holds event streams back, so replies would not appear.",
			"Turn off its buffering and compression of text/event-stream. In nginx: `proxy_buffering off;`. In Caddy: `flush_interval -1`.")
	}
	return finding(host.OK, "Replies stream as they are written.", "")
}
