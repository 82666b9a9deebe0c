package reach

import (
	"context"
	"net"
	"net/netip"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"hearth/internal/host"
	"hearth/internal/rest"
)

type service struct {
	*host.Host
	https   *https
	serving atomic.Bool // false in a command that only holds the data folder
	probes  sync.Map    // nonce → *probe
}

// Install implements host.Part.
func Install(_ context.Context, h *host.Host) error {
	s := &service{Host: h, https: newHTTPS(h)}
	h.Go("https", func(ctx context.Context) error {
		s.serving.Store(true)
		s.https.run(ctx)
		return nil
	})
	h.AddCheck(s.check)
	rest.Reply(h.API, rest.Route{Pattern: "GET /api/reach", ID: "getReach", Summary: "Describe how other devices reach Hearth", Access: rest.OwnerOnly}, s.describe)
	rest.Reply(h.API, rest.Route{Pattern: "POST /api/reach/test", ID: "testReach", Summary: "Test the public address", Access: rest.OwnerOnly},
		func(ctx context.Context, _ rest.Identity, _ *rest.None) (AddressTest, error) {
			findings := s.test(ctx)
			return AddressTest{!slices.ContainsFunc(findings, func(f host.Finding) bool { return f.Level == host.Failure }), findings}, nil
		})
	rest.Stream(h.API, rest.Route{
		Pattern: "GET " + probePath + "{nonce}", ID: "answerReachProbe", Summary: "Answer a running test of the public address",
		Access: rest.Public, Produces: "text/event-stream",
	}, s.answer)
	return nil
}

func (s *service) describe(context.Context, rest.Identity, *rest.None) (Reachability, error) {
	at := s.API.Settings.Get()
	_, missing := exec.LookPath("tailscale")
	r := Reachability{PublicURL: strings.TrimRight(string(at.PublicURL), "/"), Listen: at.Listen, Tailscale: missing == nil, ACME: s.https.status()}
	_, port, _ := net.SplitHostPort(at.Listen)
	r.Port, _ = strconv.Atoi(port) // the settings checked it
	return r, nil
}

const getHTTPS = "Give Hearth an https:// address with Tailscale, a proxy or acme.enabled, and set public_url to it. Settings, under Use on my phone, has the steps."

func finding(level host.Level, text, fix string) host.Finding {
	return host.Finding{Part: "address", Level: level, Text: text, Fix: fix}
}

func (s *service) check(ctx context.Context) (findings []host.Finding) {
	at := s.API.Settings.Get()
	if name, _, _ := net.SplitHostPort(at.Listen); !isLoopback(name) && !strings.HasPrefix(at.URL(), "https://") {
		findings = append(findings, finding(host.Warning, "Hearth listens on "+at.Listen+" with no HTTPS, so passwords and chats cross the network in clear.", getHTTPS))
	}
	if at.PublicURL != "" || s.https.settings.Get().Enabled {
		findings = append(findings, s.test(ctx)...)
	}
	return findings
}

func isLoopback(name string) bool {
	ip, _ := netip.ParseAddr(name)
	return ip.IsLoopback() || strings.EqualFold(name, "localhost")
}
