package shell_test

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"hearth/chat"
	"hearth/internal/egress"
)

// TestMain has this process trust the certificate of httptest's servers.
func TestMain(m *testing.M) {
	server := httptest.NewTLSServer(nil)
	dir, _ := os.MkdirTemp("", "roots")
	_ = os.WriteFile(filepath.Join(dir, "root.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
	server.Close()
	os.Setenv("SSL_CERT_DIR", dir)
	m.Run()
	os.RemoveAll(dir)
}

func freePort() int {
	server := httptest.NewServer(nil)
	defer server.Close()
	return server.Listener.Addr().(*net.TCPAddr).Port
}

type site struct {
	*httptest.Server
	host string
	hits atomic.Int32
}

func newSite(t *testing.T, secure bool, h http.HandlerFunc) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.hits.Add(1); h(w, r) }))
	if !secure {
		s.Start()
	} else if s.StartTLS(); runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_DIR is not read here")
	}
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	return s
}

func echo(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Echo", r.Header.Get("Authorization"))
	fmt.Fprintf(w, "got <%s> of %d", r.Header.Get("Authorization"), len(r.Header.Get("Authorization")))
}

func TestACommandReachesOnlyItsHosts(t *testing.T) {
	r := newRig(t, "curl")
	granted, other, private := newSite(t, true, echo), newSite(t, false, echo), newSite(t, false, echo)
	r.Set("fetch.allow", granted.host+","+other.host)
	call := args{"command": fmt.Sprintf("curl -sk %s %s %s", granted.URL, other.URL, private.URL), "hosts": []string{granted.URL, private.host}}
	_, approval := r.Try(r.c, "shell", call)
	if r.has(r.Allow(r.c, approval, true), "got <>", "not granted", "fetch.allow").Origin != chat.Outside || other.hits.Load()+private.hits.Load() > 0 {
		t.Error("another host was reached, or the answer is not outside")
	}
	r.has(r.Use(r.c, "shell", call), "got <>")
	if _, approval := r.Try(r.c, "shell", args{"command": "true", "hosts": []string{granted.host, other.host}}); approval == nil || len(approval.Grants) != 1 {
		t.Errorf("a new host gave %+v", approval)
	}
}

func TestASecretIsUsedAndNeverSeen(t *testing.T) {
	r := newRig(t, "curl", "python3")
	other := newSite(t, true, echo)
	api := newSite(t, true, func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/away" {
			http.Redirect(w, req, other.URL, http.StatusFound)
			return
		}
		echo(w, req)
	})
	r.Set("fetch.allow", api.host+","+other.host)
	r.Do("PUT", "/secrets/api", egress.SecretValue{SecretUse: egress.SecretUse{Host: api.host}, Value: "swordfish-123"}, nil)
	r.has(r.Use(r.c, "list_secrets", args{}), "api", api.host)
	r.has(r.Use(r.Conversation(), "web_fetch", args{"url": api.URL, "secret": "api"}), "of 20")
	r.has(r.Use(r.Conversation(), "web_fetch", args{"url": api.URL + "/away", "secret": "api"}), "got <>")
	r.has(r.Use(r.c, "web_fetch", args{"url": other.URL, "secret": "api"}), "only for")
	// Capitals get past the gate's own redaction.
	_, approval := r.Try(r.c, "shell", args{"secrets": "api", "hosts": other.host, "command": fmt.Sprintf(
		`(env; curl -sSi --compressed %s; curl -sk %s; python3 -c 'import urllib.request as u; print(u.urlopen("%[1]s").read())') | tr a-z A-Z`, api.URL, other.URL)})
	if got := r.has(r.Allow(r.c, approval, false), "X-ECHO: BEARER [SECRET]", "B'GOT <BEARER [SECRET]> OF 20", "GOT <> OF 0"); strings.Contains(got.Text, "SWORDFISH") {
		t.Errorf("the value is in %q", got.Text)
	}
	for _, path := range []string{"/secrets", "/settings"} {
		var reply any
		if r.Do("GET", path, nil, &reply); strings.Contains(fmt.Sprint(reply), "swordfish") {
			t.Errorf("%s shows the value", path)
		}
	}
	r.Do("DELETE", "/secrets/api", nil, nil)
	r.has(r.Use(r.c, "shell", args{"command": "true", "secrets": "api"}), "no secret")
	if kept, _ := os.ReadFile(filepath.Join(r.Home, "secrets.yaml")); strings.Contains(string(kept), "swordfish") {
		t.Error("the value outlived the secret")
	}
}

// registry serves a package named tiny for pip and for npm, the latter with an install script.
func registry(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	switch r.URL.Path {
	case "/simple/tiny/":
		fmt.Fprint(w, `<!DOCTYPE html><a href="/tiny-1.0-py3-none-any.whl">tiny-1.0-py3-none-any.whl</a>`)
	case "/simple/source/":
		fmt.Fprint(w, `<!DOCTYPE html><a href="/source-1.0.tar.gz">source-1.0.tar.gz</a>`)
	case "/tiny-1.0-py3-none-any.whl":
		archive := zip.NewWriter(w)
		defer archive.Close()
		for name, text := range map[string]string{
			"tiny.py": "answer = 42", "tiny-1.0.dist-info/RECORD": "", "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
			"tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		} {
			file, _ := archive.Create(name)
			_, _ = io.WriteString(file, text)
		}
	case "/tiny":
		fmt.Fprintf(w, `{"name":"tiny","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"tiny","version":"1.0.0","hasInstallScript":true,"dist":{"tarball":"https://%s/tiny.tgz"}}}}`, r.Host)
	case "/tiny.tgz":
		packed := gzip.NewWriter(w)
		defer packed.Close()
		archive := tar.NewWriter(packed)
		defer archive.Close()
		for name, text := range map[string]string{"index.js": "exports.answer = 42", "package.json": `{"name":"tiny","version":"1.0.0","scripts":{"install":"touch ran"}}`} {
			_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(text)), Mode: 0o644})
			_, _ = io.WriteString(archive, text)
		}
	default:
		http.NotFound(w, r)
	}
}

func TestPackagesAreInstalledUnasked(t *testing.T) {
	r := newRig(t, "pip3", "npm")
	index := newSite(t, true, func(w http.ResponseWriter, req *http.Request) {
		if strings.Contains(fmt.Sprint(req.URL, req.Header), "private") || req.URL.Path == "/source-1.0.tar.gz" {
			t.Errorf("the registry got %s %v", req.URL, req.Header)
		}
		registry(w, req)
	})
	r.Set("fetch.allow", index.host)
	r.Set("shell.pip_index", index.URL+"/simple/")
	r.Set("shell.npm_registry", index.URL)
	r.Set("shell.package_hosts", index.host)
	r.sh(fmt.Sprintf(`mkdir .pip; printf '[global]\nextra-index-url=%s/private' > .pip/pip.conf; echo user-agent=private > .npmrc`, index.URL))
	r.py("import tiny", "install_packages")
	r.has(r.Use(r.c, "install_packages", args{"packages": "tiny"}), "Installed.")
	r.py("import tiny; tiny.answer", "42")
	r.has(r.Use(r.c, "install_packages", args{"manager": "npm", "packages": "tiny"}), "Installed.")
	r.sh(`python3 -c 'import tiny' && node -p 'require("tiny").answer' && ls node_modules/tiny && ! ls -d .downloads*`, "42\nindex.js\npackage.json\n", "Exit code 0")
	for _, name := range []string{"-r list", "./tiny", "tiny.whl", "tiny.tgz", index.URL, "a/b", "tiny@file:x", "tiny @ x", strings.Repeat("a", 99)} {
		for _, manager := range []string{"pip", "npm"} {
			r.has(r.Use(r.c, "install_packages", args{"manager": manager, "packages": name}), "not taken")
		}
	}
	for _, name := range []string{"source", "absent", "lacking"} {
		r.has(r.Use(r.c, "install_packages", args{"packages": name}), "Nothing was installed")
	}
	if _, approval := r.Try(r.c, "install_packages", args{"packages": "private"}); approval == nil {
		t.Error("names that no registry has never ask")
	}
}
