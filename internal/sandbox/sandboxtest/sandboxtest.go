// Package sandboxtest is the suite that every back end of the sandbox passes.
// Its commands need only a POSIX shell and what BusyBox has. Each aims at files,
// processes and servers that the test made, and ends by itself if a limit fails.
package sandboxtest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hearth/chat"
	"hearth/internal/sandbox"
)

// Suite tests one back end.
type Suite struct {
	Sandbox sandbox.Sandbox
	// StandIn means that commands really run on the host, so that what a real
	// back end would keep from them cannot be tested.
	StandIn bool
	// KernelLimits means that a fork past the limit fails, and that memory
	// past the limit costs the largest process, while the others run on.
	KernelLimits bool
}

// Run runs the suite.
func (s Suite) Run(t *testing.T) {
	cases := map[string]func(*testing.T){
		"runs": s.runs, "keeps files": s.keepsFiles, "talks": s.talks, "refuses": s.refuses, "mounts": s.mounts,
		"ends": s.ends, "output": s.output, "disk": s.disk, "proxy": s.proxy, "dial": s.dial,
	}
	if !s.StandIn {
		cases["memory"], cases["processes"] = s.memory, s.processes
	}
	if !s.StandIn && s.Sandbox.Info(t.Context()).Confines {
		cases["confines"] = s.confines
	}
	for name, test := range cases {
		t.Run(name, test)
	}
}

// Script returns a Spec for a shell script, in a new work folder.
func Script(t testing.TB, script string, args ...string) sandbox.Spec {
	return sandbox.Spec{Args: append([]string{"sh", "-c", script, "sh"}, args...), Dir: t.TempDir(), Limits: sandbox.Limits{Time: time.Minute}}
}

// Output runs a command, and returns all that it printed.
func Output(t testing.TB, box sandbox.Sandbox, spec sandbox.Spec) (string, sandbox.Exit) {
	t.Helper()
	var out bytes.Buffer
	spec.Stdout, spec.Stderr = &out, &out
	exit, err := sandbox.Run(t.Context(), box, spec)
	Must(t, err)
	return out.String(), exit
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start returns once the command has printed its first line, and a reader of the rest.
func (s Suite) start(ctx context.Context, t *testing.T, spec sandbox.Spec) (sandbox.Process, *bufio.Reader) {
	t.Helper()
	r, w, err := os.Pipe()
	Must(t, err)
	spec.Stdout = w
	p, err := s.Sandbox.Start(ctx, spec)
	Must(t, err)
	go func() {
		_, _ = p.Wait()
		w.Close()
	}()
	t.Cleanup(func() {
		p.Kill()
		r.Close()
		_, _ = p.Wait()
	})
	lines := bufio.NewReader(r)
	_, err = lines.ReadString('\n')
	Must(t, err)
	return p, lines
}

func (s Suite) runs(t *testing.T) {
	t.Setenv("HEARTH_TEST_SECRET", "inherited")
	const odd = "a 'b' \"c\" $HOME\n-é"
	spec := Script(t, `printf '%s|%s|%s|' "$1" "$GIVEN" "$HEARTH_TEST_SECRET"; cat; pwd; echo t > "$TMPDIR/t" && echo oops >&2; exit 3`, odd)
	var stdout, stderr bytes.Buffer
	spec.Env, spec.Stdin, spec.Stdout, spec.Stderr = []string{"GIVEN=" + odd}, strings.NewReader("in|"), &stdout, &stderr
	exit, err := sandbox.Run(t.Context(), s.Sandbox, spec)
	Must(t, err)
	given, dir, _ := strings.Cut(stdout.String(), "in|")
	if given != odd+"|"+odd+"||" || stderr.String() != "oops\n" || exit != (sandbox.Exit{Code: 3}) {
		t.Errorf("got %q, %q, %+v", &stdout, &stderr, exit)
	}
	if want := s.Sandbox.Inside(spec.Dir); !s.StandIn && !strings.HasSuffix(dir, want+"\n") {
		t.Errorf("ran in %q, want %q", dir, want)
	}
	if !s.Sandbox.Has(t.Context(), "", "sh") || s.Sandbox.Has(t.Context(), "", "no-such-program") {
		t.Error("Has is wrong")
	}
}

func (s Suite) keepsFiles(t *testing.T) {
	spec := Script(t, `mkdir d && mv given d/moved && echo 'echo ran' > run && chmod +x run && ln -s d/moved link && touch -t 200102030405 run`)
	Must(t, os.WriteFile(filepath.Join(spec.Dir, "given"), []byte("text\n"), 0o600))
	if out, exit := Output(t, s.Sandbox, spec); exit.Code != 0 {
		t.Fatal(out, exit)
	}
	if info, err := os.Stat(filepath.Join(spec.Dir, "run")); err != nil || info.ModTime().Year() != 2001 {
		t.Errorf("the new file: %v, %v", info, err)
	}
	spec.Args = []string{"sh", "-c", "./run; cat link; ls"}
	if out, _ := Output(t, s.Sandbox, spec); out != "ran\ntext\nd\nlink\nrun\n" {
		t.Errorf("got %q", out)
	}
}

func (s Suite) talks(t *testing.T) {
	spec := Script(t, `trap 'echo interrupted; exit 7' INT; echo ready; read -r line; echo "got $line"; for i in $(seq 300); do sleep 0.1; done`)
	r, w := io.Pipe()
	defer w.Close()
	spec.Stdin = r
	p, lines := s.start(t.Context(), t, spec)
	_, err := io.WriteString(w, "this\n")
	Must(t, err)
	if line, _ := lines.ReadString('\n'); line != "got this\n" {
		t.Fatalf("got %q", line)
	}
	Must(t, p.Interrupt())
	if line, _ := lines.ReadString('\n'); line != "interrupted\n" {
		t.Errorf("got %q", line)
	}
	if exit, err := p.Wait(); exit.Code != 7 || err != nil {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func (s Suite) refuses(t *testing.T) {
	dir, ok := t.TempDir(), []string{"true"}
	for _, spec := range []sandbox.Spec{
		{Dir: dir}, {Args: ok}, {Args: ok, Dir: filepath.Join(dir, "missing")}, {Args: []string{"echo", "\x00"}, Dir: dir},
		{Args: ok, Dir: dir, Env: []string{"bare"}}, {Args: ok, Dir: dir, Template: "other"}, {Args: ok, Dir: dir, Mounts: []sandbox.Mount{{Path: "relative"}}},
	} {
		if _, err := s.Sandbox.Start(t.Context(), spec); !errors.As(err, new(*chat.Problem)) {
			t.Errorf("%+v: got %v", spec, err)
		}
	}
	exit, err := sandbox.Run(t.Context(), s.Sandbox, sandbox.Spec{Args: []string{"no-such-program"}, Dir: dir})
	if !errors.Is(err, sandbox.ErrNoProgram) && exit.Code != 127 {
		t.Errorf("a missing program: %+v, %v", exit, err)
	}
}

// unsupported reports whether the back end says that it lacks something, and checks that it then refuses.
func (s Suite) unsupported(t *testing.T, has bool, spec sandbox.Spec) bool {
	if !has {
		if _, err := s.Sandbox.Start(t.Context(), spec); !errors.Is(err, sandbox.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	}
	return !has
}

func (s Suite) mounts(t *testing.T) {
	info, read, write := s.Sandbox.Info(t.Context()), t.TempDir(), t.TempDir()
	Must(t, os.WriteFile(filepath.Join(read, "f"), []byte("text"), 0o600))
	spec := Script(t, `cp "$1/f" "$2/copy"; chmod 777 "$1/f"; echo changed > "$1/f"`, read, write)
	spec.Mounts = []sandbox.Mount{{Path: read}, {Path: write, Writable: true}}
	if s.unsupported(t, info.Mounts, spec) {
		return
	}
	out, _ := Output(t, s.Sandbox, spec)
	if text, _ := os.ReadFile(filepath.Join(write, "copy")); string(text) != "text" {
		t.Errorf("the copy is %q: %s", text, out)
	}
	if info.Confines && !s.StandIn {
		untouched(t, filepath.Join(read, "f"), "text")
	}
}

func untouched(t *testing.T, path, want string) {
	t.Helper()
	text, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || string(text) != want || info.Mode() != 0o600 || time.Since(info.ModTime()) > time.Hour {
		t.Errorf("the file was changed: %q, %+v, %v", text, info, err)
	}
}
