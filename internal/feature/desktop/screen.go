package desktop

import (
	"bufio"
	"context"
	_ "embed" // for the script
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/sandbox"
)

const (
	width, height = 1280, 800
	maxAnswer     = 8 << 20
)

//go:embed start.sh
var startScript string

// screen is an X server and a shell beside it. They are one sandboxed command,
// as two commands share nothing but the work folder.
type screen struct {
	box     sandbox.Sandbox
	dir     string
	life    context.Context // its cause says why it ended
	end     context.CancelCauseFunc
	idleFor time.Duration
	idle    *time.Timer

	mu      sync.Mutex // held for a whole command
	input   io.Writer  // nil until it has started
	answers *bufio.Scanner
}

func errClosed() error {
	return chat.Problemf(chat.ErrUnavailable, "The desktop has closed, with its programs. The next call starts an empty one.")
}

func newScreen(box sandbox.Sandbox, dir string, idle time.Duration) *screen {
	d := &screen{box: box, dir: dir, idleFor: idle}
	d.life, d.end = context.WithCancelCause(context.Background())
	d.idle = time.AfterFunc(idle, func() { d.end(errClosed()) })
	return d
}

func (d *screen) start() error {
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	context.AfterFunc(d.life, func() {
		input.Close()
		output.Close()
	})
	p, err := d.box.Start(d.life, sandbox.Spec{
		Args: []string{"sh", "-c", startScript, "desktop", fmt.Sprintf("%dx%d", width, height)},
		Dir:  d.dir, Template: sandbox.Browser, Stdin: stdin, Stdout: stdout,
		Limits: sandbox.Limits{Time: sandbox.Unlimited, Output: sandbox.Unlimited},
	})
	if err != nil {
		return err
	}
	go func() { // ends with d.life, which kills the command
		exit, _ := p.Wait() // whatever ended it, the desktop is closed
		if exit.Limit != "" {
			d.end(chat.Problemf(chat.ErrTooLarge, "%s %v", exit.Reason, errClosed()))
		}
		d.end(errClosed())
	}()
	d.input, d.answers = input, bufio.NewScanner(output)
	d.answers.Buffer(nil, maxAnswer)
	return nil
}

// run runs a line of shell on the desktop. If ctx ends first, so does the desktop.
func (d *screen) run(ctx context.Context, line string) (output []byte, ok bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle.Stop()
	defer d.idle.Reset(d.idleFor)
	defer context.AfterFunc(ctx, func() { d.end(errClosed()) })()
	if d.input == nil {
		if err := d.start(); err != nil {
			d.end(err)
			return nil, false, err
		}
	}
	if _, err := io.WriteString(d.input, line+"\n"); err == nil && d.answers.Scan() {
		status, encoded, _ := strings.Cut(d.answers.Text(), " ")
		if output, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return output, status == "0", nil
		}
	}
	d.end(errClosed())
	return nil, false, context.Cause(d.life)
}

// quote makes any text one word of a line for run.
func quote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\n", `'"$newline"'`, "\x00", "").Replace(text) + "'"
}
