package sandboxtest

import (
	"bufio"
	"os"
	"os/exec"
	"testing"

	"hearth/internal/sandbox"
)

// Again returns a command that runs the calling test, and no other, in a new process.
func Again(t *testing.T, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), "TMPDIR="+t.TempDir()), env...)
	return cmd
}

// Crash tests that a command dies when the program that started it gets SIGKILL.
func Crash(t *testing.T, box sandbox.Sandbox) {
	const variable = "HEARTH_TEST_CRASH_IN"
	spec := Script(t, Heartbeat+"sleep 30")
	if dir := os.Getenv(variable); dir != "" {
		spec.Dir, spec.Stdout = dir, os.Stdout
		_, err := sandbox.Run(t.Context(), box, spec)
		t.Fatal("nothing killed this process: ", err)
	}
	hearth := Again(t, variable+"="+spec.Dir)
	out, err := hearth.StdoutPipe()
	Must(t, err)
	Must(t, hearth.Start())
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "started\n" {
		t.Errorf("got %q", line)
	}
	Must(t, hearth.Process.Kill())
	_ = hearth.Wait()
	for range 20 {
		if !Beats(spec.Dir) {
			return
		}
	}
	t.Error("a process lives on")
}
