package host

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Level is how bad a finding is.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "failure"
)

// Finding is one line of the doctor's report. Any but an OK one names its fix.
type Finding struct {
	Part  string `json:"part"`
	Level Level  `json:"level" enum:"ok,warning,failure"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

// Check looks at one part of the installation, and changes nothing.
type Check func(ctx context.Context) []Finding

// AddCheck adds a check to the doctor.
func (h *Host) AddCheck(c Check) { h.checks = append(h.checks, c) }

// Diagnose runs all checks side by side, and gives each ten seconds.
func (h *Host) Diagnose(ctx context.Context) []Finding {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	findings := make([][]Finding, len(h.checks))
	var all sync.WaitGroup
	for i, check := range h.checks {
		all.Go(func() { findings[i] = check(ctx) })
	}
	all.Wait()
	return slices.Concat(findings...)
}
