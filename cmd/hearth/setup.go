package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"hearth/internal/client"
	"hearth/internal/feature/local"
	"hearth/internal/feature/models"
	"hearth/internal/router"
)

// way is one entry in the menu of the first set-up.
type way struct {
	label string
	// take reports whether Hearth has a model now. If not, it has said why, and the menu comes again.
	take func(ctx context.Context) (bool, error)
}

// ways lists how a person can come by a model. One that is not a provider, such as a download, is one more entry.
func (c *cli) ways(ctx context.Context) (ways []way, err error) {
	var overview models.ModelOverview
	err = c.do(ctx, http.MethodGet, "/api/models", nil, &overview)
	for _, p := range overview.Providers {
		if p.Name == local.Name {
			continue
		}
		needs := " (your own server)"
		if p.NeedsKey {
			needs = " (API key)"
		}
		ways = append(ways, way{p.Label + needs, func(ctx context.Context) (bool, error) { return c.setUpProvider(ctx, p) }})
	}
	return append([]way{{"A model on this machine (a download; no key)", c.setUpLocal}}, ways...), err
}

// setUp asks until Hearth has a model, or the person skips it.
func (c *cli) setUp(ctx context.Context) error {
	ways, err := c.ways(ctx)
	if err != nil {
		return err
	}
	c.note("Hearth needs a model, and found none. Which one should it use?\n")
	for i, w := range ways {
		c.note("%4d. %s", i+1, w.label)
	}
	for done := false; !done && err == nil; {
		var choice string
		c.note("")
		if choice, err = c.keyboard.line(ctx, "A number, or Enter to skip: "); choice == "" {
			break
		}
		if n, _ := strconv.Atoi(strings.TrimSuffix(choice, ".")); n >= 1 && n <= len(ways) {
			done, err = ways[n-1].take(ctx)
		} else {
			c.note("Choose from 1 to %d.", len(ways))
		}
		if refusal, ok := errors.AsType[*client.Error](err); ok {
			c.note("%v", refusal)
			done, err = false, nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// setUpProvider asks for what a provider needs, and stores it once a real call has worked.
func (c *cli) setUpProvider(ctx context.Context, p router.ProviderStatus) (bool, error) {
	trial, err := c.askAccess(ctx, p)
	if err != nil {
		return false, err
	}
	c.note("Testing it…")
	var result models.ModelTestResult
	if err := c.do(ctx, http.MethodPost, "/api/models/test", trial, &result); err != nil {
		return false, err
	}
	if !result.OK {
		c.note("That did not work, so nothing was stored. %s", result.Error)
		return false, nil
	}
	changes := map[string]string{"model": result.Model}
	if trial.URL != "" {
		changes[p.URLSetting] = trial.URL
	}
	if trial.Key != "" {
		changes[p.KeySetting] = trial.Key
	}
	c.note("%s answered.\n", result.Model)
	_, err = c.changeSettings(ctx, changes)
	return true, err
}

func (c *cli) askAccess(ctx context.Context, p router.ProviderStatus) (trial models.ModelTest, err error) {
	keyPrompt := "API key (unseen): "
	if !p.NeedsKey {
		keyPrompt = "API key, if it needs one (unseen): "
	}
	if !p.NeedsKey || p.URL == "" {
		if trial.URL, err = c.keyboard.line(ctx, withDefault("Address", p.URL)); err != nil {
			return trial, err
		}
		if trial.URL != "" && !strings.Contains(trial.URL, "://") && !p.NeedsKey {
			trial.URL = "http://" + trial.URL
		}
	}
	if trial.Key, err = c.keyboard.secret(ctx, keyPrompt); err != nil {
		return trial, err
	}
	name, err := c.keyboard.line(ctx, withDefault("Model", cmp.Or(p.Default, "the first that it offers")))
	if trial.Model = p.Name; name != "" {
		trial.Model += "/" + strings.TrimPrefix(name, p.Name+"/")
	}
	return trial, err
}

func withDefault(prompt, usual string) string {
	if usual != "" {
		prompt += " [" + oneLine(usual) + "]"
	}
	return prompt + ": "
}
