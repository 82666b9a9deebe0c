package local

import (
	"context"
	"fmt"
	"strings"

	"hearth/internal/host"
	"hearth/internal/router"
)

// check looks at the local model, if it is the one that answers. It does not load it.
func (s *service) check(ctx context.Context) []host.Finding {
	finding := func(level host.Level, text, fix string) []host.Finding {
		return []host.Finding{{Part: "local model", Level: level, Text: text, Fix: fix}}
	}
	if problem := s.job.progress().problem; problem != "" {
		return finding(host.Warning, "The last set-up of a local model failed.", problem)
	}
	info, _ := s.host.Models.Resolve(ctx, router.Call{Job: router.Main}) // a missing model has a finding of its own
	name, ours := strings.CutPrefix(info.Name, Name+"/")
	if !ours || s.Names() == nil && info.Window > 0 { // a provider of the person's may have the same name
		return nil
	}
	l, err := s.launch(name)
	if err != nil {
		return finding(host.Failure, info.Name+" cannot run.", err.Error()+".")
	}
	if err := runs(ctx, l.program); err != nil {
		return finding(host.Failure, err.Error(), "Install it with `"+installCommand()+"`.")
	}
	if problem := s.server.problem(); problem != "" {
		return finding(host.Failure, problem, startAdvice)
	}
	if c, _ := named(s.choices(), name); !c.Fits && s.memory() > 0 {
		return finding(host.Warning, fmt.Sprintf("%s wants %d GB of memory, and there are %d.", c.Label, c.Needs/1e9, s.memory()/1e9), "Choose a smaller one: `hearth local` lists them.")
	}
	return finding(host.OK, fmt.Sprintf("%s is on disk, and %s runs. The window is %d tokens.", info.Name, l.program, l.window), "")
}
