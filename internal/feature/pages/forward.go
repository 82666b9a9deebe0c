package pages

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

func copyHeaders(to, from http.Header, names ...string) {
	for _, name := range names {
		if value := from.Get(name); value != "" {
			to.Set(name, value)
		}
	}
}

// forward passes a request to a server in the sandbox. Only the headers named
// here cross, either way: no credential goes in, and no cookie, policy, hint or
// upgrade comes out, as some would through httputil.ReverseProxy.
func forward(w http.ResponseWriter, r *http.Request, v Preview, servers Servers) {
	server := &url.URL{Scheme: "http", Host: fmt.Sprint("localhost:", v.Port), Path: "/" + r.PathValue("path"), RawQuery: r.URL.RawQuery}
	req := (&http.Request{Method: r.Method, URL: server, Header: http.Header{"X-Forwarded-Prefix": {v.Path}}}).WithContext(r.Context())
	if r.ContentLength != 0 {
		req.Body, req.ContentLength = r.Body, r.ContentLength
	}
	copyHeaders(req.Header, r.Header, "Accept", "Accept-Language", "Content-Type", "Range", "Last-Event-Id")
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return servers.Dial(ctx, v.conversation, v.Port)
		},
		DisableKeepAlives: true, DisableCompression: true, ResponseHeaderTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10,
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		http.Error(w, "The server in the sandbox does not answer. Ask the assistant to start it again.", http.StatusBadGateway)
		return
	}
	defer resp.Body.Close()
	if resp.Header.Get("Location") != "" {
		target, err := resp.Location()
		if err != nil || target.Host != server.Host && target.Host != fmt.Sprint("127.0.0.1:", v.Port) {
			http.Error(w, "The server redirects to an address outside the preview.", http.StatusBadGateway)
			return
		}
		inside := strings.TrimPrefix(target.Path, v.Path)
		clean := path.Clean("/" + inside)
		if strings.HasSuffix(inside, "/") && clean != "/" {
			clean += "/"
		}
		w.Header().Set("Location", (&url.URL{Path: v.Path + clean, RawQuery: target.RawQuery}).String())
	}
	copyHeaders(w.Header(), resp.Header, "Content-Type", "Content-Length", "Content-Encoding", "Content-Range", "Accept-Ranges")
	if resp.StatusCode < http.StatusOK {
		resp.StatusCode = http.StatusBadGateway
	}
	w.WriteHeader(resp.StatusCode)
	if _, err := io.Copy(flushing{w}, resp.Body); err != nil {
		panic(http.ErrAbortHandler) // so that the browser cannot take it for a whole reply
	}
}

// flushing passes on a stream of events as it comes.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
