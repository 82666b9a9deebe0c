package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/sandbox"
)

// Policy is all the network that one command has.
type Policy struct {
	// Hosts are as Host spells them.
	Hosts []string
	// Secrets are added to requests for their hosts, which must be among Hosts.
	Secrets []NamedSecret
	// DownloadsOnly admits nothing but GET and HEAD with no body.
	DownloadsOnly bool
}

// Proxy serves one command.
type Proxy struct {
	service *Service
	policy  Policy

	mu      sync.Mutex
	refusal string
}

// Attach gives a command the network of a policy.
func (s *Service) Attach(spec *sandbox.Spec, policy Policy) (*Proxy, error) {
	p := &Proxy{service: s, policy: policy}
	spec.Proxy = func(conn net.Conn) { serve(conn, http.HandlerFunc(p.handle)) }
	if slices.ContainsFunc(policy.Hosts, func(host string) bool {
		return strings.HasPrefix(host, "127.0.0.1") || strings.HasPrefix(host, "localhost")
	}) {
		spec.Env = append(spec.Env, "NO_PROXY=", "no_proxy=") // the machine's loopback is meant, and not the sandbox's
	}
	if slices.ContainsFunc(policy.Hosts, p.opens) {
		a, err := s.authority()
		if err != nil {
			return nil, err
		}
		spec.Args = append([]string{"sh", "-c", trusting, "sh", a.pem}, spec.Args...)
	}
	return p, nil
}

// Refusal says why a request last failed in the proxy, as few programs show that. It is safe on nil.
func (p *Proxy) Refusal() string {
	if p == nil {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refusal
}

// opens reports whether the proxy must see inside a host's TLS.
func (p *Proxy) opens(host string) bool {
	return p.policy.DownloadsOnly || slices.ContainsFunc(p.policy.Secrets, func(s NamedSecret) bool { return s.Host == host })
}

func (p *Proxy) fail(w http.ResponseWriter, _ *http.Request, err error) {
	status, text := http.StatusBadGateway, "The host could not be reached, or its certificate is not trusted."
	if problem, ok := errors.AsType[*chat.Problem](err); ok {
		status, text = http.StatusForbidden, problem.Text
	}
	p.mu.Lock()
	p.refusal = text
	p.mu.Unlock()
	http.Error(w, text, status)
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	// The name is judged before it is looked up, as a look-up carries text out too.
	host, err := Host(r.URL.Host)
	switch {
	case err != nil || !slices.Contains(p.policy.Hosts, host):
		p.fail(w, r, chat.Problemf(chat.ErrForbidden, "The host %.100q was not granted to this command.", host))
	case r.Method != http.MethodConnect:
		p.forward(w, r, r.URL.Scheme, r.URL.Host)
	case p.opens(host):
		p.open(w, r)
	default:
		p.tunnel(w, r)
	}
}

// forward sends a request to the host that was judged, whichever one the request itself names.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, scheme, host string) {
	download := (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.ContentLength == 0 && r.Header.Get("Upgrade") == ""
	if p.policy.DownloadsOnly && !download || r.Method == http.MethodTrace || r.Method == http.MethodConnect {
		p.fail(w, r, chat.Problemf(chat.ErrForbidden, "This command may not make that kind of request."))
		return
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = scheme, host, ""
		},
		Transport:    p.service.Transport(p.policy.Secrets...),
		ErrorHandler: p.fail,
		ErrorLog:     slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	proxy.ServeHTTP(w, r)
}

// open answers a CONNECT as the host itself.
func (p *Proxy) open(w http.ResponseWriter, r *http.Request) {
	a, _ := p.service.authority() // Attach has made it
	certificate, err := a.issue(r.URL.Hostname())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	if conn, err := accept(w); err == nil {
		defer conn.Close()
		serve(tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{certificate}}), http.HandlerFunc(func(w http.ResponseWriter, inner *http.Request) {
			p.forward(w, inner, "https", strings.TrimSuffix(r.URL.Host, ":443"))
		}))
	}
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	remote, err := p.service.guard.DialContext(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	defer remote.Close()
	conn, err := accept(w)
	if err != nil {
		return
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.Copy(remote, conn) // either side's end is the tunnel's
		remote.Close()
	})
	_, _ = io.Copy(conn, remote)
	conn.Close()
	copying.Wait()
}

// buffered is a connection of which some has been read ahead.
type buffered struct {
	net.Conn
	reader *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }

// accept takes over the connection of a CONNECT.
func accept(w http.ResponseWriter) (net.Conn, error) {
	conn, buffer, err := http.NewResponseController(w).Hijack()
	if err == nil {
		_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	}
	if err != nil {
		return nil, err
	}
	return buffered{conn, buffer.Reader}, nil
}

// serve speaks HTTP on one connection, until that is closed.
func serve(conn net.Conn, h http.Handler) {
	ctx, done := context.WithCancel(context.Background())
	defer done()
	l := &single{conn: &closing{conn, done}, address: conn.LocalAddr(), over: ctx.Done()}
	server := http.Server{
		Handler: h, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	_ = server.Serve(l) // it always ends with the listener's error
}

// closing is a connection that tells of its end.
type closing struct {
	net.Conn
	done func()
}

func (c *closing) Close() error {
	defer c.done()
	return c.Conn.Close()
}

// single is a listener that has one connection.
type single struct {
	conn    net.Conn
	address net.Addr
	over    <-chan struct{}
}

func (l *single) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		<-l.over
		err = net.ErrClosed
	}
	return conn, err
}

func (l *single) Close() error   { return nil }
func (l *single) Addr() net.Addr { return l.address }
