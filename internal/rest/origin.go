package rest

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"hearth/chat"
	"hearth/internal/config"
)

// Settings say where Hearth is reached.
type Settings struct {
	Listen         string       `yaml:"listen" env:"HEARTH_LISTEN" restart:"true" template:"true" doc:"The address to serve on; 0.0.0.0:7420 opens it to your network."`
	PublicURL      config.URL   `yaml:"public_url" env:"HEARTH_PUBLIC_URL" template:"true" doc:"The address under which other devices reach Hearth. Links use it, and its host is accepted."`
	AllowedOrigins []config.URL `yaml:"allowed_origins" env:"HEARTH_ALLOWED_ORIGINS" doc:"Other addresses of Hearth, and of web pages that may call its API."`
	TrustedProxies []string     `yaml:"trusted_proxies" env:"HEARTH_TRUSTED_PROXIES" doc:"IP addresses of reverse proxies whose X-Forwarded-For is believed."`
}

// Validate implements the check of config.Declare.
func (s *Settings) Validate() error {
	_, port, err := net.SplitHostPort(s.Listen)
	if _, notNumber := strconv.ParseUint(port, 10, 16); err != nil || notNumber != nil {
		return config.Invalid("listen", "%q is not a host and a port; write it like 127.0.0.1:7420", s.Listen)
	}
	if u, err := url.Parse(string(s.PublicURL)); err == nil && (strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.User != nil) {
		return config.Invalid("public_url", "Hearth needs a host name of its own, with no path; write it like https://hearth.example.com")
	}
	for _, p := range s.TrustedProxies {
		if _, err := netip.ParseAddr(p); err != nil {
			return config.Invalid("trusted_proxies", "%q is not an IP address; write it like 127.0.0.1", p)
		}
	}
	return nil
}

// URL returns the address to give to people, with no final slash.
func (s *Settings) URL() string {
	if s.PublicURL != "" {
		return strings.TrimRight(string(s.PublicURL), "/")
	}
	return "http://" + Reachable(s.Listen)
}

// Reachable returns an address at which this machine can reach one that is listened on.
func Reachable(listen string) string {
	host, port, _ := net.SplitHostPort(listen)
	if ip := net.ParseIP(host); host == "" || ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port)
}

// lists reports whether match accepts the public address or an allowed origin.
func (s *Settings) lists(match func(*url.URL) bool) bool {
	return slices.ContainsFunc(append([]config.URL{s.PublicURL}, s.AllowedOrigins...), func(text config.URL) bool {
		u, err := url.Parse(string(text))
		return text != "" && err == nil && match(u)
	})
}

// admit refuses a request that another site's page may have caused, and answers
// preflights. A page can point a name of its own at this machine, so names must
// be listed; it cannot do so with an IP address.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) bool {
	settings := s.Settings.Get()
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" && !strings.HasPrefix(settings.Listen, host+":") &&
		!settings.lists(func(u *url.URL) bool { return strings.EqualFold(u.Hostname(), host) }) {
		s.Fail(w, chat.Problemf(chat.ErrForbidden, "Hearth does not answer to the name %.100q. If it should, set public_url to that address, or add it to allowed_origins.", host))
		return false
	}

	origin := r.Header.Get("Origin")
	if origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host {
		return true
	}
	if origin == "null" && slices.ContainsFunc(s.opaque, func(prefix string) bool { return strings.HasPrefix(r.URL.Path, prefix) }) {
		return true
	}
	if !settings.lists(func(u *url.URL) bool { return strings.EqualFold(u.Scheme+"://"+u.Host, origin) }) {
		s.Fail(w, chat.Problemf(chat.ErrForbidden, "Pages from %.100q may not call Hearth. If they should, add that address to allowed_origins.", origin))
		return false
	}
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Allow-Credentials", "true")
	h.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
	h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID")
	w.WriteHeader(http.StatusNoContent)
	return false
}

// ClientAddress returns the IP address that a request came from, past any trusted proxies.
func (s *Settings) ClientAddress(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	client := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.Contains(s.TrustedProxies, client.String()) {
			break
		}
		client = next.Unmap()
	}
	return client
}
