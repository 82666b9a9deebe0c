package sandboxtest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hearth/internal/sandbox"
)

// Heartbeat is a script that leaves a process in a session of its own, which
// adds to the file "beat" for half a minute. It prints a line once that runs.
const Heartbeat = `(setsid sh -c 'for i in $(seq 600); do echo >> beat; sleep 0.05; done' > /dev/null 2>&1 &)
until [ -s beat ]; do sleep 0.01; done; echo started; `

// Beats reports whether the Heartbeat in a folder still runs.
func Beats(dir string) bool {
	before, _ := os.ReadFile(filepath.Join(dir, "beat"))
	time.Sleep(300 * time.Millisecond)
	after, _ := os.ReadFile(filepath.Join(dir, "beat"))
	return len(after) > len(before)
}

func (s Suite) ends(t *testing.T) {
	for _, how := range []string{"exit", "kill", "cancel", "time"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			spec, want, wantErr := Script(t, Heartbeat+"sleep 30"), sandbox.Exit{Code: 137}, error(nil)
			switch how {
			case "exit":
				spec.Args[2], want.Code = Heartbeat, 0
			case "time":
				spec.Limits.Time, want.Limit = 3*time.Second, sandbox.Time
			}
			p, _ := s.start(ctx, t, spec)
			switch how {
			case "kill":
				p.Kill()
			case "cancel":
				cancel()
				wantErr = context.Canceled
			}
			if exit, err := p.Wait(); exit.Code != want.Code || exit.Limit != want.Limit || !errors.Is(err, wantErr) {
				t.Errorf("got %+v, %v", exit, err)
			}
			if Beats(spec.Dir) {
				t.Error("a process lives on")
			}
		})
	}
}

func (s Suite) exceeds(t *testing.T, spec sandbox.Spec, limit sandbox.Limit) string {
	t.Helper()
	out, exit := Output(t, s.Sandbox, spec)
	if exit.Limit != limit || exit.Code == 0 || !strings.Contains(exit.Reason, "sandbox."+string(limit)) {
		t.Errorf("got %+v after %.200q", exit, out)
	}
	return out
}

func (s Suite) output(t *testing.T) {
	spec := Script(t, "yes | head -c 50000000")
	spec.Limits.Output = 100_000
	if out := s.exceeds(t, spec, sandbox.Output); len(out) != 100_000 {
		t.Errorf("got %d bytes", len(out))
	}
}

func (s Suite) disk(t *testing.T) {
	spec := Script(t, "for i in $(seq 40); do head -c 1000000 /dev/urandom > f$i; sleep 0.02; done")
	spec.Limits.Disk = 8 << 20
	s.exceeds(t, spec, sandbox.Disk)
	// Meanwhile another program writes to the same disk.
	spec.Args[2] = "echo; sleep 0.5; rm -f f*"
	p, _ := s.start(t.Context(), t, spec)
	Must(t, os.WriteFile(filepath.Join(t.TempDir(), "other"), make([]byte, 2<<20), 0o600))
	if exit, err := p.Wait(); exit.Code != 0 || err != nil {
		t.Errorf("a full folder cannot be cleared: %+v, %v", exit, err)
	}
}

func (s Suite) memory(t *testing.T) {
	// Each of the eight holds 24 MB, which is within the limit.
	spec := Script(t, `for i in $(seq 8); do dd if=/dev/zero bs=24000000 count=1 2> /dev/null | sleep 5 & done; wait`)
	if spec.Limits.Memory = 64 << 20; s.KernelLimits {
		spec.Args[2] = "dd if=/dev/zero of=/dev/null bs=200000000 count=1"
	}
	s.exceeds(t, spec, sandbox.Memory)
}

func (s Suite) processes(t *testing.T) {
	spec := Script(t, `for i in $(seq 300); do sleep 5 & done; wait; echo finished`)
	spec.Limits.Processes = 10
	if !s.KernelLimits {
		s.exceeds(t, spec, sandbox.Processes)
	} else if out, exit := Output(t, s.Sandbox, spec); exit.Code == 0 || !strings.Contains(out, "fork") {
		t.Errorf("got %+v after %.200q", exit, out)
	}
}
