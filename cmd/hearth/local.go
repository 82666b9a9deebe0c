package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hearth/chat"
	"hearth/internal/feature/local"
	"hearth/internal/store"
)

const localPath = "/api/local"

func (c *cli) localCommand() *cobra.Command {
	cmd := c.command("local", "List the models that can run on this machine with no key", 0, 0, c.showLocal)
	var yes bool
	install := c.command("install [MODEL]", "Download a local model, and llama-server if it is missing, and use it", 0, 1,
		func(ctx context.Context, args []string) error {
			setup, err := c.installLocal(ctx, strings.Join(args, ""), yes)
			if err != nil {
				return err
			}
			return c.result(setup, "The model is %s/%s.", local.Name, setup.Model)
		})
	install.Flags().BoolVarP(&yes, "yes", "y", false, "download without asking")
	cmd.AddCommand(install, c.command("cancel", "Stop a download; it can be resumed", 0, 0,
		func(ctx context.Context, _ []string) error { return c.do(ctx, http.MethodDelete, localPath, nil, nil) }))
	return cmd
}

func gigabytes(n int64) string {
	if n == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%.1f GB", float64(n)/1e9)
}

func (c *cli) showLocal(ctx context.Context, _ []string) error {
	var s local.ModelSetup
	if err := c.do(ctx, http.MethodGet, localPath, nil, &s); err != nil {
		return err
	}
	if !c.json {
		c.out.line("Memory: %s", gigabytes(s.Memory))
		c.out.line("llama-server: %s\n", cmp.Or(s.Program.Path, "missing"))
		defer c.note("\n%s", cmp.Or(s.Error, "`hearth local install [MODEL]` sets one up."))
	}
	return c.table(s, "", []string{"MODEL", "SIZE", "MEMORY", "STATE"}, rowsOf(s.Choices, func(m local.ModelChoice) []string {
		var state []string
		add := func(is bool, word string) {
			if is {
				state = append(state, word)
			}
		}
		add(m.Name == s.Recommended, "recommended")
		add(!m.Fits && s.Memory > 0, "too large")
		add(m.Downloaded, "on disk")
		add(m.Name == s.Model && s.State == local.Downloading, progressLine(s))
		return []string{m.Name, gigabytes(m.Size), gigabytes(m.Needs), strings.Join(state, ", ")}
	}))
}

// setUpLocal is a way of the first set-up.
func (c *cli) setUpLocal(ctx context.Context) (bool, error) {
	_, err := c.installLocal(ctx, "", false)
	if problem, ok := errors.AsType[*chat.Problem](err); ok {
		c.note("%v", problem)
		return false, nil
	}
	return err == nil, err
}

func (c *cli) installLocal(ctx context.Context, name string, yes bool) (s local.ModelSetup, err error) {
	if err := c.do(ctx, http.MethodGet, localPath, nil, &s); err != nil {
		return s, err
	}
	agreed := local.DownloadConsent{Model: cmp.Or(strings.ToLower(strings.TrimPrefix(name, local.Name+"/")), s.Recommended), Program: !s.Program.Found}
	// An unknown name, and a program that cannot be had, are refused by the server.
	if i := slices.IndexFunc(s.Choices, func(m local.ModelChoice) bool { return m.Name == agreed.Model }); i >= 0 && (s.Program.Found || s.Program.Downloadable) {
		if err := c.agreeToDownloads(ctx, s, s.Choices[i], yes); err != nil {
			return s, err
		}
	}
	if err := c.do(ctx, http.MethodPost, localPath, agreed, &s); err != nil {
		return s, err
	}
	return c.followLocal(ctx, s)
}

func (c *cli) agreeToDownloads(ctx context.Context, s local.ModelSetup, m local.ModelChoice, yes bool) (err error) {
	if !m.Fits && s.Memory > 0 {
		c.note("%s wants %s of memory, and this machine has %s.", m.Label, gigabytes(m.Needs), gigabytes(s.Memory))
	}
	getModel := m.OnHub() && !m.Downloaded
	if getModel {
		c.note("To download: %s (size: %s), from %s on Hugging Face.", m.Label, gigabytes(m.Size), m.Source)
	}
	if !s.Program.Found {
		c.note("To download: llama.cpp's official release, from GitHub, to run the model. Or say no, and run `%s`.", s.Program.InstallCommand)
	}
	switch {
	case yes || !getModel && s.Program.Found:
		return nil
	case c.terminal() == nil:
		return failf("Nothing was downloaded. Add --yes to agree.")
	}
	if c.holder.Temporary {
		c.release()
	}
	if yes, err = c.keyboard.confirm(ctx, "Download?"); err == nil && !yes {
		err = failf("Nothing was downloaded.")
	}
	return err
}

// followLocal shows a set-up until it ends. If ctx ends first, it stops the set-up.
func (c *cli) followLocal(ctx context.Context, s local.ModelSetup) (local.ModelSetup, error) {
	stopped := "The set-up was stopped. `hearth local install " + s.Model + "` resumes it."
	for step := ""; s.State == local.Downloading; {
		if c.err.terminal {
			fmt.Fprintf(c.err.file, "\r%-60s", oneLine(progressLine(s))) // a screen would drop the return
		} else if s.Step != step {
			c.note("%s", progressLine(s))
		}
		step = s.Step
		store.Sleep(ctx, 200*time.Millisecond)
		s = local.ModelSetup{}
		err := c.do(ctx, http.MethodGet, localPath, nil, &s)
		if c.err.terminal && s.State != local.Downloading {
			fmt.Fprintf(c.err.file, "\r%60s\r", "")
		}
		if ctx.Err() != nil {
			parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			defer cancel()
			c.note("%s", stopped)
			return s, errors.Join(ctx.Err(), c.do(parting, http.MethodDelete, localPath, nil, nil))
		}
		if err != nil {
			return s, err
		}
	}
	if s.State == local.Failed {
		return s, failf("%s", s.Error)
	}
	if chosen, err := c.setting(ctx, "model"); err != nil || chosen.Value != local.Name+"/"+s.Model {
		return s, cmp.Or(err, failf("%s", stopped))
	}
	return s, nil
}

func progressLine(s local.ModelSetup) string {
	what := s.Model
	switch s.Step {
	case "start":
		return "Loading " + what
	case "program":
		what = "llama.cpp"
	}
	if s.Total == 0 {
		return "Downloading " + what
	}
	return fmt.Sprintf("Downloading %s: %d%% of %d MB", what, 100*s.Done/s.Total, s.Total/1e6)
}
