package reach_test

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"hearth/internal/apptest"
)

// TestPebble gets a certificate from Let's Encrypt's test authority, which really sends the challenge.
func TestPebble(t *testing.T) {
	programs := os.Getenv("HEARTH_TEST_PEBBLE")
	if programs == "" {
		t.Skip("HEARTH_TEST_PEBBLE does not hold the folder of pebble and pebble-challtestsrv")
	}
	a, dir := apptest.New(t), t.TempDir()
	directory, management, dns, secure := spareAddress(t), spareAddress(t), spareAddress(t), spareAddress(t)
	_, port, _ := net.SplitHostPort(secure)
	tlsPort, _ := strconv.Atoi(port)

	write := func(name string, data []byte) string {
		a.Must(os.WriteFile(filepath.Join(dir, name), data, 0o600))
		return filepath.Join(dir, name)
	}
	run := func(program string, arguments ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), filepath.Join(programs, program), arguments...)
		cmd.Env, cmd.Stderr = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0"}, t.Output()
		a.Must(cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		return cmd
	}
	key, err := x509.MarshalPKCS8PrivateKey(trusted.PrivateKey)
	a.Must(err)
	settings, err := json.Marshal(map[string]any{"pebble": map[string]any{
		"listenAddress": directory, "managementListenAddress": management, "tlsPort": tlsPort, "httpPort": tlsPort,
		"certificate": write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: trusted.Certificate[0]})),
		"privateKey":  write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}})
	a.Must(err)
	run("pebble-challtestsrv", "-dns01", dns, "-defaultIPv4", "127.0.0.1", "-defaultIPv6", "", "-http01", "", "-https01", "", "-tlsalpn01", "", "-management", spareAddress(t))
	pebble := run("pebble", "-config", write("pebble.json", settings), "-dnsserver", dns)
	a.Eventually("Pebble gives its root", func() bool {
		resp, err := http.Get("https://" + management + "/roots/0")
		if err != nil {
			return false
		}
		defer resp.Body.Close()
		root, _ := io.ReadAll(resp.Body)
		return roots.AppendCertsFromPEM(root)
	})
	usual := net.DefaultResolver
	defer func() { net.DefaultResolver = usual }()
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, dns)
	}}

	a.Do(http.MethodPatch, "/settings", map[string]string{
		"public_url": "https://hearth.test:" + port, "acme.enabled": "true", "acme.listen": secure,
		"acme.directory": "https://" + directory + "/dir", "acme.email": "owner@hearth.test",
	}, nil)
	first := acmeState(a, "ready")
	a.Must(pebble.Process.Kill())
	a.Restart()
	if kept := acmeState(a, "ready"); kept != first || first.Expires == "" {
		t.Errorf("before a restart %+v, and after it %+v", first, kept)
	}
	if ok, faults := test(a); !ok || faults != "" {
		t.Errorf("the address has faults: %s", faults)
	}
}
