// Package egress is the proxy through which a sandbox has any network, and the
// keeper of named secrets, which it adds to requests after they have left the sandbox.
package egress

import (
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/idna"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/netguard"
)

// Service makes proxies, and keeps the named secrets.
type Service struct {
	guard     *netguard.Guard
	settings  *config.Settings
	named     *config.Section[named]
	authority func() (*authority, error)
}

// New declares the settings. All connections are dialled through guard.
func New(settings *config.Settings, guard *netguard.Guard) *Service {
	return &Service{guard: guard, settings: settings, named: config.Declare(settings, "", named{}), authority: sync.OnceValues(newAuthority)}
}

// Host returns the one spelling of a host, given as it is or in a web address.
// It has a port only if that is not one of the web's two.
func Host(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "//" + text
	}
	invalid := chat.Problemf(chat.ErrInvalid, "Write a host like api.example.com or example.com:8443, with no wildcard.")
	u, err := url.Parse(text)
	if err != nil || u.User != nil {
		return "", invalid
	}
	name, err := idna.Lookup.ToASCII(strings.TrimSuffix(u.Hostname(), "."))
	if ip, notIP := netip.ParseAddr(u.Hostname()); notIP == nil {
		name, err = ip.Unmap().String(), nil
	}
	port, badPort := strconv.ParseUint(u.Port(), 10, 16)
	switch {
	case err != nil || name == "" || len(name) > 253 || u.Port() != "" && badPort != nil:
		return "", invalid
	case u.Port() != "" && port != 80 && port != 443:
		return net.JoinHostPort(name, strconv.FormatUint(port, 10)), nil
	case strings.Contains(name, ":"):
		return "[" + name + "]", nil
	}
	return name, nil
}
