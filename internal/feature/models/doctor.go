package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"hearth/internal/host"
	"hearth/internal/router"
)

// check looks at each model that a job would ask, fallbacks included. It costs nothing.
func (s service) check(ctx context.Context) []host.Finding {
	var findings []host.Finding
	var names []string
	add := func(f host.Finding) {
		if f.Part = "models"; !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	for _, job := range []router.Job{router.Main, router.Lite, router.Planning} {
		m := s.models.Model(ctx, job)
		if m.Problem != "" {
			add(host.Finding{Level: host.Failure, Text: "There is no usable model.", Fix: m.Problem})
			continue
		}
		if m.Guessed {
			add(host.Finding{
				Level: host.Warning, Text: fmt.Sprintf("%s has no known price, so it counts as dear.", m.Name),
				Fix: fmt.Sprintf("Give the real one, or free, with `hearth config set prices.%s \"input=1 output=5\"`.", m.Name),
			})
		}
		for _, name := range append([]string{m.Name}, m.Fallbacks...) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	checked := make([]host.Finding, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { checked[i] = s.checkModel(ctx, name) })
	}
	all.Wait()
	for _, f := range checked {
		add(f)
	}
	return findings
}

func (s service) checkModel(ctx context.Context, name string) host.Finding {
	full, listed, err := s.models.Check(ctx, name)
	switch {
	case err != nil:
		return host.Finding{Level: host.Failure, Text: cmp.Or(full, name) + " cannot be used.", Fix: err.Error()}
	case !listed:
		return host.Finding{Level: host.OK, Text: full + " is set up. Its server lists no models, so only a call can tell more."}
	}
	return host.Finding{Level: host.OK, Text: full + " is on offer, and its server answers."}
}
