// Package websearch gives the model web_search, through whichever service is set up.
//
// A result makes the addresses in it given, so it never repeats the query. A
// chat.Problem does not expose the conversation, so it quotes nothing that a
// service wrote.
package websearch

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/host"
	"hearth/model"
	"hearth/tool"
)

// The longest query is Brave's, the least of the services.
const (
	maxCharacters = 400
	maxWords      = 50
)

type settings struct {
	Enabled       bool       `yaml:"enabled" doc:"Let the assistant search the web."`
	Service       string     `yaml:"service" env:"HEARTH_SEARCH" enum:"auto,brave,tavily,exa,searxng,duckduckgo" doc:"Who gets the queries; auto is the first that is set up."`
	Results       int        `yaml:"results" min:"1" doc:"The most results of one search, up to 20."`
	BraveKey      string     `yaml:"brave_key" env:"BRAVE_API_KEY" secret:"true" doc:"The key of the Brave Search API."`
	BraveURL      config.URL `yaml:"brave_url" env:"HEARTH_BRAVE_URL" doc:"The address of the Brave Search API."`
	TavilyKey     string     `yaml:"tavily_key" env:"TAVILY_API_KEY" secret:"true" doc:"The key of Tavily."`
	TavilyURL     config.URL `yaml:"tavily_url" env:"HEARTH_TAVILY_URL" doc:"The address of Tavily's API."`
	ExaKey        string     `yaml:"exa_key" env:"EXA_API_KEY" secret:"true" doc:"The key of Exa."`
	ExaURL        config.URL `yaml:"exa_url" env:"HEARTH_EXA_URL" doc:"The address of Exa's API."`
	SearXNGURL    config.URL `yaml:"searxng_url" env:"SEARXNG_URL" doc:"The address of a SearXNG that allows the json format."`
	DuckDuckGoURL config.URL `yaml:"duckduckgo_url" env:"HEARTH_DUCKDUCKGO_URL" doc:"The address of DuckDuckGo's HTML search."`
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	if s.Results > 20 {
		return config.Invalid("results", "the services give at most 20")
	}
	return nil
}

// chosen returns the service that gets the queries. No other ever does, even when it fails.
func (s *settings) chosen() service {
	all := []service{
		{name: "Brave", url: s.BraveURL, key: s.BraveKey, keyed: true, search: brave},
		{name: "Tavily", url: s.TavilyURL, key: s.TavilyKey, keyed: true, search: tavily},
		{name: "Exa", url: s.ExaURL, key: s.ExaKey, keyed: true, search: exa},
		{name: "SearXNG", url: s.SearXNGURL, search: searxng},
	}
	for _, each := range all {
		if strings.EqualFold(each.name, s.Service) || s.Service == "auto" && each.lacks() == "" {
			return each
		}
	}
	return service{name: "DuckDuckGo", url: s.DuckDuckGoURL, search: duckDuckGo}
}

type arguments struct {
	Query string `json:"query" also:"q"`
}

type searcher struct{ settings *config.Section[settings] }

// Install is a host.Part.
func Install(_ context.Context, h *host.Host) error {
	s := searcher{config.Declare(h.Settings, "search", settings{
		Enabled: true, Service: "auto", Results: 8,
		BraveURL: "https://api.search.brave.com", TavilyURL: "https://api.tavily.com", ExaURL: "https://api.exa.ai", DuckDuckGoURL: "https://html.duckduckgo.com",
	})}
	h.AddCheck(func(context.Context) []host.Finding { return []host.Finding{s.settings.Get().finding()} })
	return h.Gate.Add(&tool.Func[arguments]{
		Name: "web_search", Description: "Search the web.", Effect: chat.Read, Run: s.run,
		Available: func() bool { return s.settings.Get().Enabled },
	})
}

func (s searcher) run(ctx context.Context, _ tool.Caller, a arguments) (tool.Result, error) {
	words := strings.Fields(a.Query)
	query := strings.Join(words, " ")
	if query == "" || len(words) > maxWords || utf8.RuneCountInString(query) > maxCharacters {
		return tool.Result{}, chat.Problemf(chat.ErrInvalid, "Give a query of 1 to %d words, and at most %d characters.", maxWords, maxCharacters)
	}
	now := s.settings.Get()
	service := now.chosen()
	if lacks := service.lacks(); lacks != "" {
		return tool.Result{}, chat.Problemf(chat.ErrUnavailable, "%s is not set up. The owner can set %s.", service.name, lacks)
	}
	hits, err := service.search(ctx, service, query, now.Results)
	if err != nil {
		return tool.Result{}, err
	}
	if text := word(hits, now.Results); text != "" {
		return tool.Result{Text: text, Origin: chat.Outside, Remote: true}, nil
	}
	return tool.Own("The search found nothing. Try fewer or other words."), nil
}

// hit is one result, in plain text. Tavily and SearXNG write it in this form.
type hit struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"content"`
}

// word writes the first hits that have a web address of their own.
func word(hits []hit, most int) string {
	line := func(text string, tokens int) string {
		return model.Head(strings.Join(strings.Fields(text), " "), tokens)
	}
	var entries []string
	seen := map[string]bool{}
	for _, h := range hits {
		u, err := url.Parse(h.URL)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || len(h.URL) > 2000 || seen[h.URL] || len(entries) == most {
			continue
		}
		seen[h.URL] = true
		entry := fmt.Sprintf("%d. %s\n%s\n%s", len(entries)+1, cmp.Or(line(h.Title, 40), u.Host), strings.ReplaceAll(h.URL, " ", "%20"), line(h.Snippet, 100))
		entries = append(entries, strings.TrimSpace(entry))
	}
	return strings.Join(entries, "\n\n")
}

// finding looks at the settings only, as a search may cost money.
func (s *settings) finding() host.Finding {
	service := s.chosen()
	finding := host.Finding{Part: "search", Level: host.OK, Text: "Web searches go to " + service.name + "."}
	switch lacks := service.lacks(); {
	case !s.Enabled:
		finding.Text = "Web search is switched off."
	case lacks != "":
		finding.Level, finding.Text = host.Failure, service.name+" is chosen for web search, and is not set up."
		finding.Fix = "Set " + lacks + ", or run `hearth config set search.service auto`."
	}
	return finding
}
