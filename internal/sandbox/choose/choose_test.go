package choose_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/internal/app"
	"hearth/internal/sandbox"
	"hearth/internal/sandbox/sandboxtest"
)

func open(t testing.TB, env map[string]string) *app.App {
	if runtime.GOOS == "windows" {
		t.Skip("the commands need a POSIX shell")
	}
	a, err := app.Open(t.Context(), app.Options{Home: t.TempDir(), Getenv: func(name string) string { return env[name] }})
	sandboxtest.Must(t, err)
	return a
}

func TestTheDataFolderIsHiddenAndTheSettingsLimit(t *testing.T) {
	a := open(t, nil)
	defer a.Close()
	folder, err := a.Work.Open("c1")
	sandboxtest.Must(t, err)
	spec := sandbox.Spec{Dir: folder.Path, Mounts: []sandbox.Mount{{Path: filepath.Dir(a.Home)}}}
	spec.Args = []string{"sh", "-c", "cat ../../../config.yaml 2> /dev/null || echo hidden; head -c 20000000 /dev/zero"}
	out, exit := sandboxtest.Output(t, a.Sandbox, spec)
	if a.Sandbox.Info(t.Context()).Confines && !strings.HasPrefix(out, "hidden") || exit.Limit != sandbox.Output || len(out) != 16<<20 {
		t.Errorf("got %+v after %.40q", exit, out)
	}
	spec.Mounts[0].Writable = true
	if _, err := a.Sandbox.Start(t.Context(), spec); err == nil && a.Sandbox.Info(t.Context()).Confines {
		t.Error("a folder around the data folder can be written to")
	}
}

func TestCommandsEndWhenHearthStops(t *testing.T) {
	a := open(t, map[string]string{"HEARTH_SANDBOX": "none"})
	if a.Sandbox.Info(t.Context()).Confines {
		t.Error("none claims to confine")
	}
	p, err := a.Sandbox.Start(t.Context(), sandboxtest.Script(t, "sleep 30"))
	sandboxtest.Must(t, err)
	sandboxtest.Must(t, a.Close())
	if exit, _ := p.Wait(); exit.Code != 137 {
		t.Errorf("got %+v", exit)
	}
}

// The helper here is a binary with all of Hearth in it, as it is in use.
func BenchmarkCommand(b *testing.B) {
	a := open(b, nil)
	defer a.Close()
	spec := sandboxtest.Script(b, "true")
	measure := func(name string, run func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				run(b)
				times = append(times, time.Since(began))
			}
			slices.Sort(times) // on a busy machine the mean tells more about the other work
			b.ReportMetric(times[0].Seconds()*1000, "fastest-ms")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		})
	}
	measure("bare", func(b *testing.B) { sandboxtest.Must(b, exec.Command(spec.Args[0], spec.Args[1:]...).Run()) })
	measure("sandboxed", func(b *testing.B) {
		if out, exit := sandboxtest.Output(b, a.Sandbox, spec); exit.Code != 0 {
			b.Fatal(out)
		}
	})
}
