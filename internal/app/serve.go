package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"hearth/internal/rest"
)

// Holder is how commands reach the process that holds a data folder.
type Holder struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Temporary says that it is itself only a command, which runs no background work.
	Temporary bool `json:"temporary"`
}

func holderFile(home string) string { return filepath.Join(home, "holder.json") }

// FindHolder reads the note that the holder of a data folder leaves. After a
// crash it is stale, so it counts only while the folder is locked.
func FindHolder(home string) (h Holder, err error) {
	data, err := os.ReadFile(holderFile(home))
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	return h, err
}

// Server serves an App's API.
type Server struct {
	Holder
	app     *App
	http    *http.Server
	stop    context.CancelFunc
	running sync.WaitGroup
	failed  chan error
}

// Serve listens on the address in the settings, and starts the background work.
func (a *App) Serve() (*Server, error) {
	address := a.API.Settings.Get().Listen
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); stop what uses it, or run `hearth config set listen 127.0.0.1:7421`", address, errors.Unwrap(err))
	}
	if err := a.Login.EnsureToken(); err != nil {
		a.Log.Warn("cannot store a token for the owner", "error", err)
	}
	return a.serve(listener, false), nil
}

// Hold serves on a spare loopback port, for a command and any others that run
// beside it. It does only the work that it is asked for.
func (a *App) Hold() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return a.serve(listener, true), nil
}

func (a *App) serve(listener net.Listener, temporary bool) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{
		Holder: Holder{URL: "http://" + rest.Reachable(listener.Addr().String()), Token: a.Login.RunToken, Temporary: temporary},
		app:    a, stop: stop, failed: make(chan error, 1),
		http: &http.Server{
			Handler: a.API, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute,
			BaseContext: func(net.Listener) context.Context { return ctx },
			ErrorLog:    slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
		},
	}
	note, _ := json.Marshal(s.Holder) // only strings and a bool
	if err := os.WriteFile(holderFile(a.Home), note, 0o600); err != nil {
		a.Log.Warn("commands will not find this server", "error", err)
	}
	s.running.Go(func() { s.failed <- s.http.Serve(listener) })
	if !temporary {
		s.running.Go(func() { a.Run(ctx) })
	}
	return s
}

// Wait returns nil when ctx ends, or else the error that stopped the server.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.failed:
		return err
	}
}

// Close stops serving, and leaves the App open. A temporary holder first lets
// other commands finish, until ctx ends; a server breaks off its clients' waits.
func (s *Server) Close(ctx context.Context) {
	_ = os.Remove(holderFile(s.app.Home)) // a stale one does no harm
	if s.Temporary {
		_ = s.http.Shutdown(ctx) // whatever is left is stopped below
	}
	s.stop()
	grace, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if s.http.Shutdown(grace) != nil {
		s.http.Close()
	}
	s.running.Wait()
}
