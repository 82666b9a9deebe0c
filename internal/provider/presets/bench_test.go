package presets

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"hearth/internal/config"
	"hearth/internal/router"
	"hearth/internal/store/storetest"
)

// wiring returns a function that starts a router as the program does, on a server of its own.
func wiring(b *testing.B) func() *router.Router {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	b.Cleanup(server.Close)
	db, home := storetest.SQLite(b), b.TempDir()
	env := map[string]string{"HEARTH_MODEL": "openai/main", "OPENAI_BASE_URL": server.URL, "OPENAI_API_KEY": "key-0123456789"}
	return func() *router.Router {
		settings, err := config.Open(home, func(name string) string { return env[name] })
		if err != nil {
			b.Fatal(err)
		}
		r, err := router.New(b.Context(), router.Config{DB: db, Settings: settings, Log: slog.Default(), Zone: func() *time.Location { return time.UTC }})
		if err != nil {
			b.Fatal(err)
		}
		r.Add(declare(settings))
		return r
	}
}

func BenchmarkStart(b *testing.B) {
	start := wiring(b)
	for start(); b.Loop(); {
		start()
	}
}

func BenchmarkResolve(b *testing.B) {
	r := wiring(b)()
	for b.Loop() {
		if _, err := r.Resolve(b.Context(), router.Call{}); err != nil {
			b.Fatal(err)
		}
	}
}
