package pages

import (
	"net/http"
	"net/url"
	"strings"
)

// Neither sandbox has allow-same-origin. The origin is therefore opaque, and has
// no cookies, storage or service workers.
const (
	previewSandbox = "allow-scripts allow-forms allow-modals"
	// The sites that a published page links to work in a new tab.
	publishedSandbox = previewSandbox + " allow-popups allow-popups-to-escape-sandbox"
)

// confine sets the headers of generated content, which may load only from sources and from itself.
func confine(h http.Header, sandbox, sources, ancestors string) {
	own := strings.TrimSpace(sources + " data: blob:")
	if sources == "" {
		sources = "'none'"
	}
	h.Set("Content-Security-Policy", strings.Join([]string{
		"sandbox " + sandbox,
		"default-src " + own,
		"script-src " + own + " 'unsafe-inline' 'unsafe-eval'",
		"style-src " + own + " 'unsafe-inline'",
		"worker-src blob:", "frame-src 'none'", "object-src 'none'", "base-uri 'none'",
		"form-action " + sources,
		"frame-ancestors " + ancestors,
	}, "; "))
	keepQuiet(h)
}

// keepQuiet keeps a reply's address out of referrers, caches and search engines.
func keepQuiet(h http.Header) {
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cache-Control", "no-store")
	h.Set("X-Robots-Tag", "noindex")
	h.Set("X-DNS-Prefetch-Control", "off")
}

// sources names all that is under a path of Hearth's, for a policy. 'self' would take in the API too.
func (p *pages) sources(r *http.Request, path string) string {
	hosts := []string{r.Host}
	if public, err := url.Parse(p.API.Settings.Get().URL()); err == nil && public.Host != r.Host && p.API.Settings.Get().PublicURL != "" {
		hosts = append(hosts, public.Host) // a proxy may have changed the Host
	}
	var all []string
	for _, host := range hosts {
		if strings.ContainsAny(host, "[;, ") { // a policy cannot name an IPv6 address
			return "'self'"
		}
		all = append(all, "http://"+host+path, "https://"+host+path)
	}
	return strings.Join(all, " ")
}
