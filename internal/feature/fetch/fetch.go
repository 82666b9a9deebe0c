// Package fetch gives the model web_fetch, which reads one address.
//
// Two rules keep the gate's marks true. A result makes the addresses in it
// given, so it never repeats the address that was asked for. A chat.Problem
// does not expose the conversation, so it quotes nothing that a server wrote.
package fetch

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/host"
	"hearth/internal/netguard"
	"hearth/internal/store"
	"hearth/tool"
)

const (
	downloadTime = 30 * time.Second
	// conversions is how many pages are held as trees at once.
	conversions = 2
)

type settings struct {
	Enabled bool        `yaml:"enabled" doc:"Let the assistant read web pages."`
	Allow   []string    `yaml:"allow" env:"HEARTH_FETCH_ALLOW" doc:"Private host:port pairs that tools may reach."`
	Limit   config.Size `yaml:"limit" min:"1" doc:"The most that is read from one address, after decompression."`
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	for _, pair := range s.Allow {
		if err := netguard.CheckPair(pair); err != nil {
			return config.Invalid("allow", "%v", err)
		}
	}
	return nil
}

type arguments struct {
	URL string `json:"url"`
}

type fetcher struct {
	settings   *config.Section[settings]
	guard      *netguard.Guard
	db         *store.DB
	converting *semaphore.Weighted
}

// Install is a host.Part.
func Install(_ context.Context, h *host.Host) error {
	section := config.Declare(h.Settings, "fetch", settings{Enabled: true, Limit: 10e6})
	return h.Gate.Add(newTool(section, h.DB))
}

func newTool(section *config.Section[settings], db *store.DB) tool.Tool {
	f := &fetcher{
		settings:   section,
		guard:      netguard.New(func() []string { return section.Get().Allow }),
		db:         db,
		converting: semaphore.NewWeighted(conversions),
	}
	return &tool.Func[arguments]{
		Name:        "web_fetch",
		Description: "Read a web page, document or image.",
		Timeout:     2 * downloadTime,
		EffectOf:    effect,
		Run:         f.run,
	}
}

func effect(c tool.Caller, a arguments) chat.Effect {
	if c.Given != nil && c.Given(a.URL) {
		return chat.Read
	}
	return chat.Outward
}

func (f *fetcher) run(ctx context.Context, c tool.Caller, a arguments) (tool.Result, error) {
	if !f.settings.Get().Enabled {
		return tool.Result{}, chat.Problemf(chat.ErrForbidden, "Reading web pages is switched off. The owner can set fetch.enabled.")
	}
	address, err := parseAddress(a.URL)
	if err != nil {
		return tool.Result{}, err
	}
	d, err := f.download(ctx, address)
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Origin: chat.Outside, Remote: true}
	if d.kind == imageKind {
		result.Text = "The image is attached."
		result.Images, err = f.keepImage(ctx, c.Person.Scope(), d) // a shared conversation's scope has nobody to own it
	} else {
		result.Text, err = f.read(ctx, d)
	}
	return result, err
}
