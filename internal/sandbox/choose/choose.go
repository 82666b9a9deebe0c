// Package choose gives Hearth the sandbox that its settings name.
package choose

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"

	"hearth/internal/config"
	"hearth/internal/host"
	"hearth/internal/sandbox"
	"hearth/internal/sandbox/boxlite"
	"hearth/internal/sandbox/container"
	"hearth/internal/sandbox/e2b"
	"hearth/internal/sandbox/native"
	"hearth/internal/sandbox/supervise"
)

// Install declares the settings and the doctor's check. The back end is made
// when it is first used, and anew after the settings have changed.
func Install(_ context.Context, h *host.Host) (sandbox.Sandbox, error) {
	c := &chosen{home: h.Home, scratch: filepath.Join(h.Home, "sandbox"), settings: config.Declare(h.Settings, "sandbox", defaults())}
	// A crash leaves temporary folders, with a conversation's text in them.
	if err := supervise.Remove(c.scratch); err != nil {
		h.Log.Warn("cannot clear the sandbox's temporary folders", "error", err)
	}
	c.ctx, c.stop = context.WithCancel(context.Background())
	h.AddCheck(c.check)
	h.OnClose(c.close)
	return c, nil
}

type chosen struct {
	home, scratch string
	settings      *config.Section[settings]
	// ctx ends when Hearth stops, and every command with it.
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	madeFrom *settings
	backend  sandbox.Sandbox
}

func (c *chosen) get() sandbox.Sandbox {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.settings.Get(); now != c.madeFrom {
		c.retire()
		c.madeFrom, c.backend = now, c.open(now)
	}
	return c.backend
}

// retire lets a back end give up what it keeps in reserve. Its commands run on.
func (c *chosen) retire() {
	if old, ok := c.backend.(io.Closer); ok {
		c.running.Go(func() { old.Close() })
	}
}

func (c *chosen) open(s *settings) sandbox.Sandbox {
	switch s.Backend {
	case "docker", "podman":
		return container.New(container.Config{Program: s.Backend, Images: s.Images, Scratch: c.scratch, Hidden: c.home})
	case "boxlite":
		return boxlite.New(boxlite.Config{
			Program: s.Backend, Images: s.Images, Scratch: c.scratch, Hidden: c.home, Homes: filepath.Join(c.home, "boxlite"),
			Host: native.New(native.Config{Scratch: c.scratch, Unconfined: true}),
		})
	case "e2b":
		return e2b.New(e2b.Config{URL: string(s.E2BURL), Key: s.E2BKey, Templates: s.E2BTemplates, Pool: s.E2BPool, Scratch: c.scratch})
	}
	return native.New(native.Config{Scratch: c.scratch, Hidden: c.hidden(), ReadOnly: s.ReadOnly, Unconfined: s.Backend == "none"})
}

// hidden is the data folder, and a home folder that lies among the system's.
func (c *chosen) hidden() []string {
	home, _ := os.UserHomeDir()
	if parent := filepath.Dir(home); parent != "/usr" && supervise.Within(parent, "/usr") {
		return []string{c.home, home}
	}
	return []string{c.home}
}

func (c *chosen) close() error {
	c.mu.Lock()
	c.stop()
	c.retire()
	c.mu.Unlock()
	c.running.Wait()
	return nil
}

func (c *chosen) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	s, l := c.settings.Get(), spec.Limits
	spec.Limits = sandbox.Limits{
		Time: cmp.Or(l.Time, s.Time), Memory: cmp.Or(l.Memory, int64(s.Memory)), Disk: cmp.Or(l.Disk, int64(s.Disk)),
		Output: cmp.Or(l.Output, int64(s.Output)), Processes: cmp.Or(l.Processes, s.Processes),
	}
	if err := c.enter(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	unlink := context.AfterFunc(c.ctx, cancel)
	p, err := c.get().Start(ctx, spec)
	go func() {
		defer c.running.Done()
		if err == nil {
			_, _ = p.Wait()
		}
		unlink()
		cancel()
	}()
	return p, err
}

// enter counts a command in, unless Hearth is stopping.
func (c *chosen) enter() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() == nil {
		c.running.Add(1)
	}
	return c.ctx.Err()
}

func (c *chosen) Has(ctx context.Context, template, program string) bool {
	return c.get().Has(ctx, template, program)
}

func (c *chosen) Inside(dir string) string              { return c.get().Inside(dir) }
func (c *chosen) Info(ctx context.Context) sandbox.Info { return c.get().Info(ctx) }

func (c *chosen) check(ctx context.Context) []host.Finding {
	info := c.Info(ctx)
	findings := []host.Finding{{Part: "sandbox", Level: host.OK, Text: info.Summary, Fix: info.Fix}}
	if info.Broken {
		findings[0].Level = host.Failure
	} else if !info.Confines {
		findings[0].Level = host.Warning
	}
	for _, dir := range c.settings.Get().ReadOnly {
		if _, err := os.Stat(dir); err != nil {
			findings = append(findings, host.Finding{Part: "sandbox", Level: host.Warning, Text: dir + " cannot be found.", Fix: "Correct sandbox.read_only."})
		}
	}
	return findings
}
