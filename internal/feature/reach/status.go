// Package reach lets other devices reach Hearth: it serves HTTPS with
// certificates from ACME, and tests the public address.
package reach

import "hearth/internal/host"

// Reachability is the reply of GET /api/reach.
type Reachability struct {
	PublicURL string `json:"public_url"`
	Listen    string `json:"listen"`
	Port      int    `json:"port" doc:"The port of listen."`
	Tailscale bool   `json:"tailscale" doc:"The tailscale command is on the PATH."`
	ACME      ACME   `json:"acme"`
}

// ACME is the state of the built-in HTTPS, whose settings are acme.enabled, acme.listen, acme.email and acme.directory.
type ACME struct {
	State   string `json:"state" enum:"off,starting,ready,failed"`
	Listen  string `json:"listen" doc:"The address that HTTPS is served on."`
	Expires string `json:"expires,omitempty" format:"date-time" doc:"When the certificate ends. It is renewed before."`
	Error   string `json:"error,omitempty" doc:"What went wrong, and the next step."`
}

// AddressTest is the reply of POST /api/reach/test, which tests the stored public_url.
type AddressTest struct {
	OK       bool           `json:"ok" doc:"No finding is a failure."`
	Findings []host.Finding `json:"findings"`
}
