package main

import (
	"context"
	"net/http"
	"sync"
	"time"

	"hearth/internal/client"
	"hearth/internal/memory"
	"hearth/internal/memory/meaning"
	"hearth/internal/store"
)

// showIndexing tells, at growing intervals until stop is called, how far search by meaning has got.
func (c *cli) showIndexing(ctx context.Context, api *client.Client) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for pause := 2 * time.Second; store.Sleep(ctx, pause); pause = min(pause*3/2, 30*time.Second) {
			var s memory.SearchStatus
			switch err := api.Do(ctx, http.MethodGet, "/api/memories/status", nil, &s); {
			case err != nil:
			case s.Phase == meaning.Downloading:
				c.note("Downloading %s: %d of %d MB.", s.Model, s.Downloaded/1e6, s.Size/1e6)
			case s.Waiting > 0:
				c.note("Indexing by meaning: %s to go.", count(s.Waiting, "message"))
			}
		}
	})
	return func() {
		cancel()
		watcher.Wait()
	}
}
