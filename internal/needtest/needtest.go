// Package needtest is for tests that need something from outside Go. On a
// bare machine they skip, and in CI, where a skip would hide a fault, they fail.
package needtest

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test that lacks what it needs.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must have %s", what)
	}
	t.Skipf("this needs %s", what)
}

// Program returns the path of a program, or ends the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}
