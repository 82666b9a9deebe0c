package main

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hearth/internal/feature/models"
	"hearth/internal/router"
)

func (c *cli) modelsCommand() *cobra.Command {
	cmd := c.command("models", "Show the model of each job", 0, 0, c.showModels)
	cmd.AddCommand(
		c.command("list", "List the models that your providers offer", 0, 0, c.listModels),
		c.command("test MODEL", "Make a tiny real call to a model", 1, 1, c.testModel),
	)
	return cmd
}

func tokens(window int) string {
	if window == 0 {
		return "unknown"
	}
	return strconv.Itoa(window)
}

func (c *cli) showModels(ctx context.Context, _ []string) error {
	var o models.ModelOverview
	if err := c.do(ctx, http.MethodGet, "/api/models", nil, &o); err != nil {
		return err
	}
	var rows [][]string
	add := func(job router.Job, m router.JobModel) {
		if m.Guessed {
			m.Price += " (a guess)"
		}
		if m.Name != "" {
			rows = append(rows, []string{string(job), m.Name, tokens(m.Window), m.Price, strings.Join(m.Fallbacks, ", ")})
		} else if o.Main.Name != "" {
			c.note("%s: %s", job, m.Problem)
		}
	}
	add(router.Main, o.Main)
	add(router.Lite, o.Lite)
	add(router.Planning, o.Planning)
	return c.table(o, o.Main.Problem, []string{"JOB", "MODEL", "WINDOW", "USD A MILLION TOKENS", "FALLBACKS"}, rows)
}

func (c *cli) listModels(ctx context.Context, _ []string) error {
	var o models.ModelOverview
	if err := c.do(ctx, http.MethodGet, "/api/models?offered=true", nil, &o); err != nil {
		return err
	}
	var rows [][]string
	for _, p := range o.Providers {
		if p.Problem != "" {
			c.note("%s: %s", p.Label, p.Problem)
		}
		for _, m := range p.Models {
			rows = append(rows, []string{p.Name + "/" + m.Name, tokens(m.Window)})
		}
	}
	return c.table(o, "No provider lists any models. `hearth doctor` says what is missing.", []string{"MODEL", "WINDOW"}, rows)
}

func (c *cli) testModel(ctx context.Context, args []string) error {
	var result models.ModelTestResult
	if err := c.do(ctx, http.MethodPost, "/api/models/test", models.ModelTest{Model: args[0]}, &result); err != nil {
		return err
	}
	if result.OK || c.json {
		if err := c.result(result, "%s answered in %d ms, for %s.", result.Model, result.Millis, dollars(result.Cost)); err != nil || result.OK {
			return err
		}
	}
	return failf("%s", result.Error)
}
