package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// keyboard reads lines from the terminal, with editing. The terminal is raw
// only during a prompt, so at all other times Ctrl-C is a signal.
type keyboard struct {
	in, out *os.File
	keys    keys
	history term.History
}

// terminal returns the keyboard, or nil if nobody would see a question.
func (c *cli) terminal() *keyboard {
	if c.keyboard != nil || !c.err.terminal {
		return c.keyboard
	}
	in := os.Stdin
	if !isTerminal(in) {
		var err error
		if in, err = os.Open("/dev/tty"); err != nil {
			return nil
		}
	}
	c.keyboard = &keyboard{in: in, out: os.Stderr, keys: keys{from: in}}
	return c.keyboard
}

// read runs one prompt. Ctrl-C gives context.Canceled, and Ctrl-D io.EOF.
func (k *keyboard) read(ctx context.Context, prompt string, read func(*term.Terminal) (string, error)) (string, error) {
	fd := int(k.in.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, cooked) //nolint:errcheck // the terminal may have gone
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{readFunc(func(p []byte) (int, error) { return k.keys.read(ctx, p) }), k.out}, prompt)
	if width, height, err := term.GetSize(int(k.out.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // it has nothing to redraw yet
	}
	line, err := read(editor)
	if err != nil {
		_, _ = k.out.WriteString("\r\n")
	}
	return k.keys.expand(line), err
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// message reads a line, with the earlier ones on the arrow keys.
func (k *keyboard) message(ctx context.Context, prompt string) (string, error) {
	return k.read(ctx, prompt, func(editor *term.Terminal) (string, error) {
		if k.history == nil {
			k.history = editor.History
		}
		editor.History = k.history
		return editor.ReadLine()
	})
}

func (k *keyboard) line(ctx context.Context, prompt string) (string, error) {
	line, err := k.read(ctx, prompt, (*term.Terminal).ReadLine)
	return strings.TrimSpace(line), err
}

func (k *keyboard) secret(ctx context.Context, prompt string) (string, error) {
	line, err := k.read(ctx, "", func(editor *term.Terminal) (string, error) { return editor.ReadPassword(prompt) })
	return strings.TrimSpace(line), err
}

// confirm asks a question whose default is no. What was typed before it appeared is no answer.
func (k *keyboard) confirm(ctx context.Context, question string) (bool, error) {
	line, err := k.read(ctx, question+" [y/N] ", func(editor *term.Terminal) (string, error) {
		k.keys.discard(ctx, 50*time.Millisecond)
		return editor.ReadLine()
	})
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	line = strings.ToLower(strings.TrimSpace(line))
	return line == "y" || line == "yes", err
}

// markPastes has the terminal bracket what is pasted, until undo is called.
func (k *keyboard) markPastes() (undo func()) {
	_, _ = k.out.WriteString("\x1b[?2004h") // without it, a paste is only typing
	return func() { _, _ = k.out.WriteString("\x1b[?2004l") }
}
