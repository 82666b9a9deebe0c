// Package memory keeps what Hearth can recall, facts and past messages, and
// brings the relevant ones to each turn.
package memory

import (
	"context"
	"embed"
	"path/filepath"

	"hearth/internal/host"
	"hearth/internal/store"
)

//go:embed migrations
var migrations embed.FS

// Memory is the memory part.
type Memory struct {
	*host.Host
	messages   *store.Follower
	candidates Candidates
}

// Install adds memory: its tools and routes, recall before each turn, and a follower that files messages.
func Install(ctx context.Context, h *host.Host) (*Memory, error) {
	if err := h.DB.Migrate(ctx, "memory", migrations); err != nil {
		return nil, err
	}
	local, err := openLocal(h.DB, filepath.Join(h.Home, "index"), h.Log)
	if err != nil {
		return nil, err
	}
	h.OnClose(local.index.Close)
	m := &Memory{Host: h, candidates: local}
	m.messages = h.Follow("memory", m.file)
	h.DB.OnForget(m.erase)
	h.DB.OnRewind(m.erase)
	h.Agent.AddBriefer(m.recall)
	h.AddOpener("memory", m.open)
	m.routes()
	return m, h.Gate.Add(m.tools()...)
}

// CatchUp returns when all that is stored is searchable.
func (m *Memory) CatchUp(ctx context.Context) error {
	if err := m.messages.CatchUp(ctx, ""); err != nil {
		return err
	}
	return m.candidates.CatchUp(ctx)
}
