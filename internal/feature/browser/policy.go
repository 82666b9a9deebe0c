package browser

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"strings"

	"hearth/chat"
	"hearth/internal/egress"
	"hearth/internal/feature/browser/chromium"
	"hearth/tool"
)

// move is a step, and what the gate is told of it.
type move struct {
	effect chat.Effect
	about  string
	grants []chat.Grant
	step   func(context.Context) error
	// inPage says that it works the page's controls, so its place among other calls matters.
	inPage bool
}

// visit is the opening of an address that is not a link on the page. A given
// address is given without its fragment, which a server never sees but a page's scripts do.
func visit(c tool.Caller, address string) move {
	if _, fragment, _ := strings.Cut(address, "#"); fragment == "" && c.Given != nil && c.Given(address) {
		return move{effect: chat.Read}
	}
	return move{effect: chat.Outward, grants: []chat.Grant{grant("fetch", withScheme(address))}}
}

// grant names an address's host as web_fetch does, so that one grant serves both.
func grant(kind, address string) chat.Grant {
	host, _ := egress.Host(siteOf(address)) // it refuses some names that a browser opens
	return chat.Grant{Kind: kind, Value: cmp.Or(host, siteOf(address))}
}

// plainLink reports whether e only leads somewhere. A link to its own page's "#" is a button in disguise.
func plainLink(e chromium.Element) bool {
	return chromium.IsWeb(e.Link) && !strings.HasSuffix(e.Link, "#")
}

// carries reports whether a link may take steered text to a site that does not have it yet.
func (s *session) carries(c tool.Caller, e chromium.Element) bool {
	return s.ink == steered && plainLink(e) && hostOf(e.Link) != hostOf(e.Document()) && visit(c, e.Link).effect != chat.Read
}

// follow opens a link's address. It clicks nothing, so no handler runs and it is a read like any other.
func (s *session) follow(c tool.Caller, e chromium.Element) move {
	m, was := move{effect: chat.Read}, s.ink
	if s.carries(c, e) {
		m = visit(c, e.Link)
		m.about = fmt.Sprintf("Open %s, a link on %s, which may have built it from what the assistant wrote.", e.Link, siteOf(e.Document()))
	}
	m.step = func(ctx context.Context) error {
		s.ink = max(s.ink, was) // another call may have left the page since
		return s.window.Navigate(ctx, e.Link)
	}
	return m
}

// choice is a click, or a key that writes nothing. It tells a site only which of
// its own controls was picked, as a link does, and the window begins with no
// logins, so it can do only what any stranger could: it is local. That ends once
// the model has written there (the click may send the text, or act under a
// login), and never holds for a private server, which may trust whoever reaches it.
func (s *session) choice(c tool.Caller, verb string, e chromium.Element) move {
	m := s.writing(c, verb, e)
	if _, private := s.private.Load(pairOf(e.Document())); !private && s.ink != steered {
		m.effect, m.grants = chat.Local, nil
	}
	return m
}

// writing is a step that gives a site something of the model's making: text, or a point, which can encode as much as a PIN.
func (s *session) writing(c tool.Caller, verb string, e chromium.Element) move {
	m := move{
		effect: chat.Outward, inPage: true,
		about:  fmt.Sprintf("%s %s on %s.", verb, s.name(e), siteOf(e.Document())),
		grants: []chat.Grant{grant("browser", e.Document())},
	}
	if s.carries(c, e) {
		m.about += " It leads to " + e.Link
		m.grants = append(m.grants, visit(c, e.Link).grants...)
	}
	return m
}

// name tells an element from every other, as the gate runs an approved call only if its text is still the same.
func (s *session) name(e chromium.Element) string {
	label := ""
	if e.Name != "" {
		label = fmt.Sprintf(" %.80q", e.Name)
	}
	return fmt.Sprintf("the %.30s%s (%s)", e.Role, label, cmp.Or(s.window.RefOf(e), e.ID()))
}

// withScheme reads an address as people type it: no scheme means https.
func withScheme(address string) string {
	address = strings.TrimSpace(address)
	if scheme, _, found := strings.Cut(address, "://"); found && !strings.ContainsAny(scheme, "/?#") {
		return address
	}
	return "https://" + strings.TrimPrefix(address, "//")
}

// parseAddress returns an address in a form from which Chromium and the gate read the same host.
func parseAddress(address string) (string, error) {
	u, err := url.Parse(strings.ReplaceAll(withScheme(address), " ", "%20"))
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return "", chat.Problemf(chat.ErrInvalid, "That is not a web address. Give one that starts with https:// or http://, and has no login in it.")
	}
	return u.String(), nil
}

// origin parses only the start of an address, as browsers allow more in the rest than net/url does.
func origin(address string) *url.URL {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	return &url.URL{Scheme: scheme, Host: strings.ToLower(rest[strings.LastIndexByte(rest, '@')+1:])}
}

func hostOf(address string) string { return origin(address).Hostname() }

func siteOf(address string) string { return origin(address).String() }

func pairOf(address string) string {
	u := origin(address)
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}
