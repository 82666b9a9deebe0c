package local

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/download"
	"hearth/internal/host"
	"hearth/internal/rest"
	"hearth/internal/router"
	"hearth/model"
)

// Name is the provider's.
const Name = "local"

type settings struct {
	Model     string        `yaml:"model" doc:"A model of your own choice: owner/repository/file.gguf on Hugging Face, or the full path of a GGUF file."`
	Program   string        `yaml:"program" env:"HEARTH_LLAMA_SERVER" doc:"The llama-server to run. The default is the one on the PATH, or else the one that Hearth downloaded."`
	Arguments []string      `yaml:"arguments" doc:"More arguments for llama-server."`
	Context   int           `yaml:"context" doc:"The local model's window in tokens, 8192 or more. At 0 it suits the memory."`
	Idle      time.Duration `yaml:"idle" min:"1s" doc:"How long the local model stays in memory unused."`
	Releases  config.URL    `yaml:"releases" doc:"GitHub's API for llama.cpp's releases, or a mirror of it."`
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	onHub := fs.ValidPath(s.Model) && filepath.IsLocal(s.Model) && strings.Count(s.Model, "/") >= 2 &&
		strings.HasSuffix(s.Model, ".gguf") && !strings.ContainsAny(s.Model, "~?#%")
	switch {
	case s.Model != "" && !onHub && !filepath.IsAbs(s.Model):
		return config.Invalid("model", "write owner/repository/file.gguf for a file on Hugging Face, or the full path of one on this machine")
	case onHub && strings.Contains(s.Model, "-00001-of-"):
		return config.Invalid("model", "this model comes in several files; download them yourself, and give the full path of the first")
	case s.Context != 0 && s.Context < leastContext:
		return config.Invalid("context", "use %d tokens or more", leastContext)
	}
	return nil
}

type service struct {
	host     *host.Host
	hub      *download.Hub
	settings *config.Section[settings]
	memory   func() int64
	server   *supervisor
	job      job
}

// Install adds the provider and its routes. open returns a client of a llama-server's chat completions.
func Install(h *host.Host, open func(router.Access) model.Provider) error {
	s := &service{host: h, hub: h.Hub, memory: sync.OnceValue(totalMemory), settings: config.Declare(h.Settings, Name, settings{
		Idle: 30 * time.Minute, Releases: "https://api.github.com/repos/ggml-org/llama.cpp/releases",
	})}
	s.server = newSupervisor(h.Log, open, func() time.Duration { return s.settings.Get().Idle })
	h.Models.Add(s)
	h.AddCheck(s.check)
	h.OnClose(func() error {
		s.job.cancel()
		s.server.close()
		return nil
	})
	rest.Reply(h.API, rest.Route{Pattern: "GET /api/local", ID: "getLocalModel", Summary: "Describe the local models and their download", Access: rest.OwnerOnly},
		func(context.Context, rest.Identity, *rest.None) (ModelSetup, error) { return s.status(), nil })
	rest.Reply(h.API, rest.Route{Pattern: "POST /api/local", ID: "installLocalModel", Summary: "Start or resume a download, and then use the model", Access: rest.OwnerOnly},
		func(_ context.Context, _ rest.Identity, in *struct{ Body DownloadConsent }) (ModelSetup, error) {
			err := s.begin(in.Body)
			return s.status(), err
		})
	rest.Do(h.API, rest.Route{Pattern: "DELETE /api/local", ID: "cancelLocalModel", Summary: "Stop the download, and keep what has arrived", Access: rest.OwnerOnly},
		func(context.Context, rest.Identity, *rest.None) error {
			s.job.cancel()
			return nil
		})
	return nil
}

func (s *service) status() ModelSetup {
	job := s.job.progress() // first, so that a finished one's files are seen
	choices := s.choices()
	setup := ModelSetup{
		Memory: s.memory(), Choices: choices, Recommended: best(choices).Name, Program: s.program(), State: Absent,
		Model: job.model, Step: job.step, Done: job.done, Total: job.total, Running: s.server.running(), Error: job.problem,
	}
	switch have := downloaded(choices); {
	case job.step != "":
		setup.State = Downloading
	case job.problem != "":
		setup.State = Failed
	case len(have) > 0 && setup.Program.Found:
		c, ok := named(have, job.model)
		if !ok {
			c = best(have)
		}
		setup.State, setup.Model = Ready, c.Name
	}
	return setup
}

// Names implements router.Source. The provider is listed once it has a model.
func (s *service) Names() []string {
	if len(downloaded(s.choices())) == 0 {
		return nil
	}
	return []string{Name}
}

// Server implements router.Source.
func (s *service) Server(name string) (router.Server, bool) {
	if name != Name {
		return router.Server{}, false
	}
	choices := s.choices()
	if have := downloaded(choices); len(have) > 0 {
		choices = have
	}
	return router.Server{
		Name: Name, Label: "Local model", Free: true, Default: best(choices).Name,
		Address: "http://127.0.0.1", // on this machine, so that a person's call goes before background ones
		Open:    func(a router.Access) model.Provider { return provider{s, a.Stall} },
	}, true
}

// launch says how the named model is run, or why it cannot be.
func (s *service) launch(name string) (launch, error) {
	absent := func(format string, args ...any) (launch, error) {
		return launch{}, &model.Error{Class: model.NoModel, Message: fmt.Sprintf(format, args...)}
	}
	c, known := named(s.choices(), name)
	program := s.program()
	switch {
	case !known:
		return absent("Hearth has no such model. `hearth local` lists them")
	case !c.Downloaded && !c.OnHub():
		return absent("there is no file %s. Correct local.model", c.Source)
	case !c.Downloaded:
		return absent("it is not downloaded. Run `hearth local install %s`", c.Name)
	case !program.Found:
		return absent("%s", s.noProgram(program))
	}
	path, err := s.path(c)
	given, spare := s.settings.Get(), max(s.memory()-c.Size, 0)
	window := cmp.Or(given.Context, contextFor(spare))
	return launch{program: program.Path, window: window, arguments: append([]string{
		"--model", path, "--alias", c.Name, "--ctx-size", strconv.Itoa(window), "--parallel", "1", "--jinja", "--no-webui",
		// It keeps a conversation's prefix while a background call has the slot. Its default, 8 GiB, is too much for a small machine.
		"--cache-ram", strconv.FormatInt(min(spare/8, 4<<30)>>20, 10),
	}, given.Arguments...)}, err
}

// provider is the client of the local models. Only Complete starts a server.
type provider struct {
	*service
	stall time.Duration
}

func (p provider) Complete(ctx context.Context, req model.Request, stream func(chat.Delta)) (resp model.Response, err error) {
	l, err := p.launch(req.Model)
	if err != nil {
		return resp, err
	}
	err = p.server.use(ctx, l, p.stall, func(client model.Provider) (err error) {
		resp, err = client.Complete(ctx, req, stream)
		return err
	})
	return resp, err
}

// Models lists the best model first.
func (p provider) Models(ctx context.Context) (models []model.Info, _ error) {
	have := downloaded(p.choices())
	for _, c := range have {
		if info, err := p.Describe(ctx, c.Name); err == nil && c == best(have) {
			models = append([]model.Info{info}, models...)
		} else if err == nil {
			models = append(models, info)
		}
	}
	return models, nil
}

func (p provider) Describe(_ context.Context, name string) (model.Info, error) {
	l, err := p.launch(name)
	return model.Info{Name: name, Window: l.window}, err
}
