//go:build amd64 || arm64

package native

import (
	"fmt"
	"os"
	"testing"

	"hearth/internal/sandbox/native/helper"
	"hearth/internal/sandbox/sandboxtest"
)

// eachWay also runs as older kernels would have it.
func eachWay(t *testing.T, c Config, test func(*testing.T, *Sandbox)) {
	newest := helper.LandlockVersion()
	all := map[string]way{"namespaces": withNamespaces(newest), "namespaces alone": withNamespaces(0)}
	for _, version := range []int{newest, min(newest, 2)} {
		all[fmt.Sprint("landlock ", version)] = withLandlock(max(version, 1))
	}
	for name, w := range all {
		t.Run(name, func(t *testing.T) {
			c.Scratch = t.TempDir()
			box := New(c)
			box.ways = []way{w}
			if info := box.Info(t.Context()); !info.Confines && os.Getenv("CI") == "" {
				t.Skip(info.Summary)
			} else if !info.Confines {
				t.Fatal(info.Summary)
			}
			test(t, box)
			if left, _ := os.ReadDir(c.Scratch); len(left) > 0 {
				t.Errorf("%d temporary folders are left", len(left))
			}
		})
	}
}

func TestSuite(t *testing.T) {
	eachWay(t, Config{}, func(t *testing.T, box *Sandbox) { sandboxtest.Suite{Sandbox: box}.Run(t) })
	t.Run("unconfined", sandboxtest.Suite{Sandbox: New(Config{Scratch: t.TempDir(), Unconfined: true})}.Run)
}
