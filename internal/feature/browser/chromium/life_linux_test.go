package chromium_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hearth/internal/feature/browser/chromium"
)

// processes returns the ids of those whose command line has text.
func processes(text string) (ids []int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); bytes.Contains(line, []byte(text)) {
			id, _ := strconv.Atoi(strings.Split(path, "/")[2])
			ids = append(ids, id)
		}
	}
	return ids
}

// shortTemp is a folder whose path leaves room for the name of Chromium's socket.
func shortTemp(t *testing.T) string {
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // t.TempDir is too long
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestKilledParent(t *testing.T) {
	if os.Getenv("BE_PARENT") != "" {
		open(t, http.NotFound)
		fmt.Println("ready")
		time.Sleep(time.Minute)
	}
	t.Parallel()
	program(t)
	dir := shortTemp(t)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledParent$")
	parent.Env = append(os.Environ(), "BE_PARENT=1", "TMPDIR="+dir)
	out, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "ready\n" || len(processes(dir)) == 0 {
		t.Fatalf("the parent said %q, and has the processes %v", line, processes(dir))
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	for deadline := time.Now().Add(20 * time.Second); len(processes(dir)) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the processes %v outlive their parent", processes(dir))
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "hearth-*")); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func TestACrashIsAnErrorAndLeavesNothing(t *testing.T) {
	dir, scripts := shortTemp(t), t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho $$ >'%s/id'\nenv >'%[1]s/env'\nexec '%s' \"$@\"\n", scripts, program(t))
	if err := os.WriteFile(filepath.Join(scripts, "chromium"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", scripts+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", dir)
	t.Setenv("SOME_KEY", "hunter2")
	t.Cleanup(func() { // after the browser's
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left behind", left)
		}
	})
	w, site, _ := open(t, func(http.ResponseWriter, *http.Request) {
		text, _ := os.ReadFile(filepath.Join(scripts, "id"))
		if id, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			_ = os.Remove(filepath.Join(scripts, "id"))
			_ = syscall.Kill(id, syscall.SIGKILL)
		}
	})
	err := w.Do(t.Context(), time.Minute, func(ctx context.Context) error {
		if err := w.Navigate(ctx, site); err != nil {
			return err
		}
		_, err := w.Snapshot(ctx)
		return err
	})
	if !errors.Is(err, chromium.ErrLost) || !w.Broken() {
		t.Errorf("Do() = %v, want the window lost", err)
	}
	if env, _ := os.ReadFile(filepath.Join(scripts, "env")); len(env) == 0 || bytes.Contains(env, []byte("hunter2")) {
		t.Errorf("the browser's environment is %q", env)
	}
}
