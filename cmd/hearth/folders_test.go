//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestFolders(t *testing.T) {
	r := newRig(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r.must(err)
	r.has(r.fails("folders", "add", filepath.Join(dir, "absent")), "not a folder")
	r.has(r.ok("folders", "add", dir, "--write", "--shared"), "Granted "+dir)
	r.has(r.ok("folders"), dir, "true", "everyone")
	r.has(r.fails("folders", "undo", "none"), "no such edit")
	r.ok("folders", "remove", dir)
	r.has(r.fails("folders", "remove", dir), "is not granted")
}

func TestSecrets(t *testing.T) {
	r := newRig(t)
	const value = "a-long-enough-value"
	r.start(strings.NewReader(value+"\n"), "secrets", "set", "maps", "maps.invalid", "--header", "X-Api-Key").exits(0)
	listed := r.ok("secrets") + r.ok("secrets", "--json") + r.ok("config")
	if r.has(listed, "maps.invalid", "X-Api-Key"); strings.Contains(listed, value) {
		t.Errorf("the value is shown:\n%s", listed)
	}
	r.ok("secrets", "remove", "maps")
	r.fails("secrets", "remove", "maps")
}
