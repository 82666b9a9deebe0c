// Package meaning gives search its models: an embedder, in the process or at a
// provider, and a reranker. They follow the settings and are loaded on first need.
package meaning

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hearth/internal/config"
	"hearth/internal/memory/encoder"
	"hearth/internal/router"
)

// Need says how much a caller will put up with.
type Need int

const (
	// Now is for a person who waits: a model that is not ready within a moment is done without.
	Now Need = iota
	// Eventually waits for a download, or for a slow server.
	Eventually
	// Background waits too, and leaves the other cores to people's turns.
	Background
)

// Embedder turns texts into unit vectors.
type Embedder interface {
	// Name is the same for as long as its vectors can be compared.
	Name() string
	Embed(ctx context.Context, need Need, texts ...string) ([][]float32, error)
	// Calibrate puts a cosine on the scale that ranking expects, where unrelated texts have about 0.
	Calibrate(cosine float32) float32
	State() State
}

// State is how an embedder is doing.
type State struct {
	Phase      string `json:"phase" enum:"off,idle,downloading,ready,failed" doc:"An idle model has not been needed yet."`
	Downloaded int64  `json:"downloaded,omitempty" doc:"In bytes."`
	Size       int64  `json:"size,omitempty"`
	Problem    string `json:"problem,omitempty"`
}

// The phases of a State.
const (
	Off         = "off"
	Idle        = "idle"
	Downloading = "downloading"
	Ready       = "ready"
	Failed      = "failed"
)

var errNotReady = errors.New("the model is not ready yet")

type settings struct {
	Embeddings string `yaml:"embeddings" env:"HEARTH_EMBEDDINGS" doc:"How memory is searched by meaning: local (by your language), english, multilingual, off, or provider/NAME."`
	Language   string `yaml:"language" env:"HEARTH_LANGUAGE" doc:"The language that you write in, as a tag such as de or pt-BR. The default is that of LANG."`
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	provider, name, _ := strings.Cut(s.Embeddings, "/")
	if _, isLocal := localModel(s.Embeddings); !isLocal && s.Embeddings != "local" && s.Embeddings != Off && (provider == "" || name == "") {
		return config.Invalid("embeddings", "use local, english, multilingual, off, or provider/NAME such as ollama/nomic-embed-text")
	}
	if s.Language != "" && language(s.Language) == "" {
		return config.Invalid("language", "use a language tag such as en, de or pt-BR")
	}
	return nil
}

// localModel returns the model that a setting names by nickname, name or repository.
func localModel(name string) (encoder.Model, bool) {
	for nickname, m := range map[string]encoder.Model{"english": encoder.English(), "multilingual": encoder.Multilingual()} {
		if name == nickname || name == m.Name || strings.HasSuffix(m.Name, "/"+strings.TrimPrefix(name, "local/")) {
			return m, true
		}
	}
	return encoder.Model{}, false
}

// language returns the language of a tag or a locale such as de_DE.UTF-8, or "" if it names none.
func language(tag string) string {
	tag = strings.ToLower(tag)
	rest := strings.TrimLeft(tag, "abcdefghijklmnopqrstuvwxyz")
	if n := len(tag) - len(rest); n == 2 || n == 3 {
		return tag[:n]
	}
	return ""
}

// Config is what Models are made from.
type Config struct {
	Settings *config.Settings
	Hub      encoder.Hub
	Router   *router.Router
	Log      *slog.Logger
	// Indexed returns the name of the model that made the stored vectors, if any.
	Indexed func() string
}

// Models is safe for concurrent use.
type Models struct {
	Config
	settings *config.Section[settings]
	serving  atomic.Bool

	lifetime context.Context // of loads and downloads
	stop     context.CancelFunc
	loads    sync.WaitGroup

	mu       sync.Mutex
	chosenBy *settings
	chosen   Embedder
	locals   map[string]*local
}

// New declares the settings, and loads nothing.
func New(c Config) *Models {
	m := &Models{Config: c, settings: config.Declare(c.Settings, "", settings{Embeddings: "local"}), locals: map[string]*local{}}
	m.lifetime, m.stop = context.WithCancel(context.Background())
	return m
}

// Serve says that the process will stay, so that even a need that cannot wait may start a download.
func (m *Models) Serve() { m.serving.Store(true) }

// Serving reports whether Serve was called.
func (m *Models) Serving() bool { return m.serving.Load() }

// Embedder returns the one that the settings choose, or nil.
func (m *Models) Embedder() Embedder {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.settings.Get(); s != m.chosenBy {
		m.chosenBy, m.chosen = s, m.choose(s)
	}
	return m.chosen
}

func (m *Models) choose(s *settings) Embedder {
	if named, ok := localModel(s.Embeddings); ok {
		return m.local(named)
	} else if s.Embeddings == Off {
		return nil
	} else if s.Embeddings != "local" {
		return &remote{name: s.Embeddings, router: m.Router}
	}
	// A service and a shell often differ in LANG, and must not take turns at indexing everything again.
	settled := s.Language == "" && m.Indexed() == encoder.Multilingual().Name
	if settled || !m.english(s) {
		return m.local(encoder.Multilingual())
	}
	return m.local(encoder.English())
}

func (m *Models) english(s *settings) bool {
	return cmp.Or(language(cmp.Or(s.Language, m.Settings.Getenv("LANG"))), "en") == "en"
}

// local needs the lock.
func (m *Models) local(model encoder.Model) *local {
	if m.locals[model.Name] == nil {
		m.locals[model.Name] = &local{models: m, model: model}
	}
	return m.locals[model.Name]
}

// Rerank returns how well each passage answers a query, as a logit. It returns
// nil unless the English model is in use and the reranker is ready, or soon is.
func (m *Models) Rerank(ctx context.Context, query string, passages []string) []float32 {
	if e := m.Embedder(); e == nil || e.Name() != encoder.English().Name {
		return nil
	}
	m.mu.Lock()
	reranker := m.local(encoder.Reranker())
	m.mu.Unlock()
	const patience = 3 * time.Second // a download goes on after it
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	e, err := reranker.await(waiting, Eventually)
	if err != nil {
		return nil
	}
	const maxTokens = 128
	scores, _ := e.ScoreWithin(ctx, maxTokens, query, passages...) // it fails only when ctx or Hearth ends
	return scores
}

// Close ends the downloads and frees the models.
func (m *Models) Close() (err error) {
	m.mu.Lock()
	m.stop()
	m.mu.Unlock()
	m.loads.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.locals {
		if e := l.encoder.Load(); e != nil {
			err = errors.Join(err, e.Close())
		}
	}
	return err
}
