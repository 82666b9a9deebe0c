//go:build unix

package local_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"hearth/internal/apptest"
	"hearth/internal/feature/local"
	"hearth/internal/host"
)

// With a variable set, this binary stands in for llama-server.
func TestMain(m *testing.M) {
	if os.Getenv("AS_LLAMA") != "" {
		os.Exit(standInServer())
	}
	os.Exit(m.Run())
}

// standInServer answers each call with its process id, its address and its arguments.
func standInServer() int {
	if slices.Contains(os.Args, "--version") {
		return 0
	}
	flag := func(name string) string { return os.Args[slices.Index(os.Args, name)+1] }
	if weights, _ := os.ReadFile(flag("--model")); !bytes.HasPrefix(weights, []byte("GGUF")) {
		fmt.Fprintln(os.Stderr, "error loading model: invalid magic")
		return 1
	}
	address, key, loaded := net.JoinHostPort(flag("--host"), flag("--port")), os.Getenv("LLAMA_API_KEY"), time.Now().Add(80*time.Millisecond)
	fmt.Println(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case time.Now().Before(loaded):
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/health":
		case key == "" || r.Header.Get("Authorization") != "Bearer "+key || strings.Contains(strings.Join(os.Args, " "), key):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", fmt.Sprint(os.Getpid(), " ", address, " ", os.Args[1:]))
		}
	})))
	return 1
}

type entry struct{ name, text, link string }

func archive(entries ...entry) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Mode: 0o755, Size: int64(len(e.text)), Linkname: e.link}
		if e.link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		_ = w.WriteHeader(header)
		_, _ = io.WriteString(w, e.text)
	}
	w.Close()
	zipped.Close()
	return packed.Bytes()
}

// release is laid out as llama.cpp's are. Its program runs command, if it finds its library through a link.
func release(command string) []byte {
	return archive(
		entry{name: "llama-b1/llama-server", text: "#!/bin/sh\ntest -s \"${0%/*}/libllama.so\" && " + command + " \"$@\"\n"},
		entry{name: "llama-b1/libllama.so", link: "libllama.so.0"}, entry{name: "llama-b1/libllama.so.0", text: "library"},
	)
}

// rig is Hearth with no model, and stand-ins for the hub and GitHub.
type rig struct {
	*apptest.App
	t   *testing.T
	dir string

	weights, release           []byte
	weightsDigest, assetDigest string // what is published, if not the truth
	stallAt                    int    // a download from the start hangs after so many bytes

	mu       sync.Mutex
	requests []string
}

func newRig(t *testing.T, changes ...func(*rig)) *rig {
	self, _ := os.Executable()
	r := &rig{t: t, dir: t.TempDir(), weights: []byte("GGUF" + strings.Repeat("weight", 100_000)), release: release("AS_LLAMA=1 '" + self + "'")}
	for _, change := range changes {
		change(r)
	}
	t.Setenv("PATH", t.TempDir())
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.App = apptest.New(t, apptest.Env(map[string]string{"HEARTH_MODEL": "", "HEARTH_MODELS": r.dir, "HF_ENDPOINT": server.URL}))
	r.Set("local.releases", server.URL+"/releases")
	return r
}

func digest(published string, of []byte) string {
	if published != "" {
		return published
	}
	return fmt.Sprintf("%x", sha256.Sum256(of))
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, req.URL.Path+" "+req.Header.Get("Range"))
	r.mu.Unlock()
	list := func(to string, names ...string) {
		var assets []map[string]any
		for _, name := range names {
			a := map[string]any{"name": name, "size": len(r.release), "browser_download_url": "http://" + req.Host + to, "digest": "sha256:" + digest(r.assetDigest, r.release)}
			if r.assetDigest == "none" {
				a["digest"] = nil
			}
			assets = append(assets, a)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"assets": assets})
	}
	switch path := req.URL.Path; {
	case path == "/releases/latest":
		list("/tag", "nightly-tag.txt")
	case path == "/tag":
		fmt.Fprintln(w, "b1")
	case path == "/releases/tags/b1":
		list("/release", "llama-b1-bin-macos-arm64.tar.gz", "llama-b1-bin-macos-x64.tar.gz", "llama-b1-bin-ubuntu-arm64.tar.gz", "llama-b1-bin-ubuntu-x64.tar.gz")
	case path == "/release":
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(r.release))
	case strings.HasPrefix(path, "/renamed/"):
		http.Redirect(w, req, "/unsloth"+strings.TrimPrefix(path, "/renamed"), http.StatusTemporaryRedirect)
	case strings.HasPrefix(path, "/unsloth/") && strings.Contains(path, "/resolve/main/"):
		w.Header().Set("X-Linked-Etag", `"`+digest(r.weightsDigest, r.weights)+`"`)
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(r.weights)))
		http.Redirect(w, req, "/storage", http.StatusFound)
	case path == "/storage" && r.stallAt > 0 && req.Header.Get("Range") == "":
		_, _ = w.Write(r.weights[:r.stallAt])
		_ = http.NewResponseController(w).Flush()
		<-req.Context().Done()
	case path == "/storage":
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(r.weights))
	default:
		http.NotFound(w, req)
	}
}

func (r *rig) seen() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.requests, "\n")
}

func (r *rig) status() (s local.ModelSetup) {
	r.t.Helper()
	r.Do(http.MethodGet, "/local", nil, &s)
	return s
}

// install agrees to everything, and waits for the outcome.
func (r *rig) install(want local.State) local.ModelSetup {
	r.t.Helper()
	r.Do(http.MethodPost, "/local", local.DownloadConsent{Program: true}, nil)
	r.Eventually("the set-up ends", func() bool { return r.status().State != local.Downloading })
	s := r.status()
	if s.State != want {
		r.t.Fatalf("the set-up ended as %+v, want %s", s, want)
	}
	return s
}

func (r *rig) has(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is not in %q", part, text)
		}
	}
}

func (r *rig) doctor() string {
	findings := apptest.List[host.Finding](r.App, "/doctor")
	return fmt.Sprint(slices.DeleteFunc(findings, func(f host.Finding) bool { return f.Part != "local model" }))
}
