package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"hearth/chat"
	"hearth/internal/download"
)

// progress is how far a set-up has come. It has a step for as long as it runs.
type progress struct {
	model, step, problem string
	done, total          int64
}

// job runs one set-up at a time, in the background.
type job struct {
	mu   sync.Mutex
	now  progress
	stop func() // ends the last one and waits for it
}

func (j *job) progress() progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.now
}

// step announces a step, and returns what to tell of its bytes.
func (j *job) step(name string) func(done, total int64) {
	report := func(done, total int64) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.now.step, j.now.done, j.now.total = name, done, total
	}
	report(0, 0)
	return report
}

// start does nothing if the same model's set-up is running.
func (j *job) start(model string, run func(context.Context) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.now.step != "" {
		if j.now.model == model {
			return nil
		}
		return chat.Problemf(chat.ErrConflict, "%s is being downloaded. Wait for it, or stop it with `hearth local cancel`.", j.now.model)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	j.now, j.stop = progress{model: model, step: "model"}, func() { cancel(); <-ended }
	go func() {
		defer close(ended)
		defer cancel()
		outcome := progress{model: model}
		if err := run(ctx); err != nil && ctx.Err() == nil {
			outcome.problem = err.Error()
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.now = outcome
	}()
	return nil
}

// cancel ends the set-up, and forgets a failure.
func (j *job) cancel() {
	j.mu.Lock()
	stop := j.stop
	j.now.problem = ""
	j.mu.Unlock()
	if stop != nil {
		stop()
	}
}

// begin starts a set-up, if all that it must download was agreed to.
func (s *service) begin(agreed DownloadConsent) error {
	choices, program := s.choices(), s.program()
	c, known := named(choices, cmp.Or(strings.TrimPrefix(agreed.Model, Name+"/"), best(choices).Name))
	switch {
	case !known:
		return chat.Problemf(chat.ErrInvalid, "There is no local model named %.100q. `hearth local` lists them, and local.model adds another.", agreed.Model)
	case !c.OnHub() && !c.Downloaded:
		return chat.Problemf(chat.ErrInvalid, "There is no file %s. Correct local.model.", c.Source)
	case !program.Found && (!program.Downloadable || !agreed.Program):
		return chat.Problemf(chat.ErrInvalid, "%s.", s.noProgram(program))
	}
	return s.job.start(c.Name, func(ctx context.Context) error {
		if !program.Found {
			if err := s.getProgram(ctx, s.job.step("program")); err != nil {
				return chat.Problemf(chat.ErrUnavailable, "llama-server could not be set up: %v. Try again, or install it with `%s`.", err, program.InstallCommand)
			}
		}
		if !c.Downloaded {
			if err := s.getModel(ctx, c, s.job.step("model")); err != nil {
				return chat.Problemf(chat.ErrUnavailable, "%s could not be downloaded: %v.", c.Label, err)
			}
		}
		s.job.step("start")
		return s.adopt(ctx, c)
	})
}

func (s *service) getModel(ctx context.Context, c ModelChoice, report func(done, total int64)) error {
	path, err := s.path(c)
	if err != nil {
		return err
	}
	parts := strings.SplitN(c.Source, "/", 3)
	spec, err := hubFile(ctx, s.hub.URL(parts[0]+"/"+parts[1], parts[2]))
	if err != nil {
		return err
	}
	return download.File(ctx, spec, path, report)
}

// adopt makes a model the one that answers, once it has loaded.
func (s *service) adopt(ctx context.Context, c ModelChoice) error {
	l, err := s.launch(c.Name)
	if err == nil {
		err = s.server.load(ctx, l)
	}
	if err != nil {
		return err
	}
	full := Name + "/" + c.Name
	entries, err := s.host.Settings.Set(map[string]string{"model": full})
	if err != nil {
		return fmt.Errorf("%s is ready, but could not be chosen: %w", full, err)
	}
	if entries[0].Value != full {
		return errors.New(full + " is ready, but HEARTH_MODEL names another model. Unset it, and start Hearth again.")
	}
	return nil
}
