// Package presets tells the router of the model services that Hearth knows.
package presets

import (
	"context"

	"hearth/internal/config"
	"hearth/internal/host"
	"hearth/internal/provider/openai"
	"hearth/internal/provider/wire"
)

type settings struct {
	URL string `yaml:"url" env:"OPENAI_BASE_URL" doc:"The server's address."`
	Key string `yaml:"api_key" env:"OPENAI_API_KEY" secret:"true" doc:"The API key."`
}

// Install implements host.Part.
func Install(_ context.Context, h *host.Host) error {
	if s := config.Declare(h.Settings, "providers.openai", settings{}).Get(); s.URL != "" {
		h.Models.Use("openai", openai.New(wire.Endpoint{URL: s.URL, Key: s.Key}))
	}
	return nil
}
