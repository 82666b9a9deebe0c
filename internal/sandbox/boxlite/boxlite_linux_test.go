package boxlite_test

import (
	"path/filepath"
	"testing"

	"hearth/internal/sandbox"
	"hearth/internal/sandbox/boxlite"
	"hearth/internal/sandbox/native"
	"hearth/internal/sandbox/sandboxtest"
)

func TestSuiteOnAStandIn(t *testing.T) {
	program, err := filepath.Abs("testdata/boxlite")
	sandboxtest.Must(t, err)
	sandboxtest.Suite{StandIn: true, Sandbox: boxlite.New(boxlite.Config{
		Program: program, Host: native.New(native.Config{Scratch: t.TempDir(), Unconfined: true}),
		Images: map[string]string{sandbox.Default: "image"}, Homes: t.TempDir(), Scratch: t.TempDir(),
	})}.Run(t)
}
