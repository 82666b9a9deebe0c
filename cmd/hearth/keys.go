package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	ctrlC      = 3
)

// keys stands between the terminal and the line editor, which would end a line
// at each line break of a paste, drop what is over 4,096 characters, and take
// Ctrl-C for Ctrl-D. A paste that is no short line reaches it as a label.
type keys struct {
	from    io.Reader
	reading chan []byte // of the read in progress; it gets nil at the end of the input
	typed   []byte      // not yet looked at
	ready   []byte      // for the editor
	pastes  []string    // labels and their texts, in turn
}

// fill waits for more input. If ctx ends first, the next call takes over its read.
func (k *keys) fill(ctx context.Context) error {
	if k.reading == nil {
		reading := make(chan []byte, 1)
		go func() {
			buffer := make([]byte, 4096)
			n, _ := k.from.Read(buffer) // any failure is the end of the input
			reading <- buffer[:n]
		}()
		k.reading = reading
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case data := <-k.reading:
		if k.reading, k.typed = nil, append(k.typed, data...); len(data) == 0 {
			return io.EOF
		}
		return nil
	}
}

// read gives the editor one byte at a time, so that it keeps nothing of the next line.
func (k *keys) read(ctx context.Context, p []byte) (int, error) {
	for len(k.ready) == 0 {
		var err error
		switch {
		case bytes.HasPrefix([]byte(pasteStart), k.typed): // nothing, or what may be the start of a paste
			err = k.fill(ctx)
		case bytes.HasPrefix(k.typed, []byte(pasteStart)):
			err = k.paste(ctx)
		case k.typed[0] == ctrlC:
			k.typed, err = nil, context.Canceled
		default:
			k.ready, k.typed = k.typed[:1:1], k.typed[1:]
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, k.ready[:1])
	k.ready = k.ready[n:]
	return n, nil
}

func (k *keys) paste(ctx context.Context) error {
	for searched := 0; !bytes.Contains(k.typed[searched:], []byte(pasteEnd)); {
		searched = len(k.typed) - len(pasteEnd)
		if err := k.fill(ctx); err != nil {
			return err
		}
	}
	pasted, rest, _ := bytes.Cut(k.typed[len(pasteStart):], []byte(pasteEnd))
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(pasted))
	if k.typed = rest; len(text) < 500 && text == visible(text) {
		k.ready = []byte(text)
		return nil
	}
	label := fmt.Sprintf("[paste %d: %s]", len(k.pastes)/2+1, count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line"))
	k.pastes, k.ready = append(k.pastes, label, text), []byte(label)
	return nil
}

// expand puts the pastes in place of their labels.
func (k *keys) expand(line string) string { return strings.NewReplacer(k.pastes...).Replace(line) }

// discard drops all input until there has been none for a moment.
func (k *keys) discard(ctx context.Context, moment time.Duration) {
	for more := true; more; k.typed, k.ready = nil, nil {
		quiet, cancel := context.WithTimeout(ctx, moment)
		more = k.fill(quiet) == nil
		cancel()
	}
}
