package container_test

import (
	"os"
	"strings"
	"testing"

	"hearth/internal/sandbox"
	"hearth/internal/sandbox/container"
	"hearth/internal/sandbox/sandboxtest"
)

func open(t *testing.T) sandbox.Sandbox {
	program, image, ok := strings.Cut(os.Getenv("HEARTH_TEST_CONTAINER"), " ")
	if !ok {
		t.Skip(`set HEARTH_TEST_CONTAINER to an engine and an image with BusyBox, such as "podman localhost/busybox"`)
	}
	return container.New(container.Config{Program: program, Images: map[string]string{sandbox.Default: image}, Scratch: t.TempDir()})
}

func TestSuite(t *testing.T) { sandboxtest.Suite{Sandbox: open(t), KernelLimits: true}.Run(t) }

func TestCommandsDieWithHearth(t *testing.T) { sandboxtest.Crash(t, open(t)) }

func TestAMissingEngineIsReported(t *testing.T) {
	box := container.New(container.Config{Program: "no-such-engine"})
	if _, err := box.Start(t.Context(), sandboxtest.Script(t, "true")); err == nil || !box.Info(t.Context()).Broken {
		t.Errorf("got %v", err)
	}
}
