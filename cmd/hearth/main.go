// Hearth is a self-hosted assistant for a person and their household.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"hearth/internal/app"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	a, err := app.Open(ctx, app.Options{Log: os.Stderr})
	if err != nil {
		panic(err)
	}
	defer a.Close()
	s, err := a.Serve()
	if err != nil {
		panic(err)
	}
	s.Wait(ctx)
	s.Close(ctx)
}
