package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/door/api"
)

// draft is what a message is made from, besides standard input.
type draft struct {
	text  string
	files []string
	wait  time.Duration // for a pipe's first byte
}

// compose returns a message of the draft's text and what is piped in.
func (c *cli) compose(ctx context.Context, d draft) (api.NewMessage, error) {
	m := api.NewMessage{Text: d.text, Key: chat.NewID()}
	piped, err := c.readPipe(ctx, d)
	switch {
	case err != nil:
		return m, err
	case strings.TrimSpace(piped) == "":
	case m.Text == "":
		m.Text = strings.TrimRight(piped, "\r\n")
	default:
		m.Attachments = []chat.Attachment{{Name: "piped text", Text: piped}}
	}
	if strings.TrimSpace(m.Text) == "" && m.Attachments == nil && d.files == nil {
		return m, failf("There is nothing to ask. Write `hearth ask TEXT`, or pipe some text in.")
	}
	return m, nil
}

func (c *cli) readPipe(ctx context.Context, d draft) (string, error) {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 || (d.text != "" && d.wait <= 0) {
		return "", nil
	}
	starting := ctx
	if d.text != "" {
		var cancel context.CancelFunc
		starting, cancel = context.WithTimeout(ctx, d.wait)
		defer cancel()
	}
	first, err := readAll(starting, os.Stdin, 1)
	if errors.Is(err, context.DeadlineExceeded) {
		c.note("Nothing came down the pipe in %s, so the message goes without it. --pipe-wait sets that time.", d.wait)
		return "", nil
	}
	if err != nil || len(first) == 0 {
		return "", err
	}
	return c.readText(ctx, "The piped input", io.MultiReader(bytes.NewReader(first), os.Stdin))
}

// attach uploads the draft's files, so that nothing is sent if any of them is bad.
func (c *cli) attach(ctx context.Context, d draft, conversation string, m *api.NewMessage) error {
	for _, path := range d.files {
		a, err := c.uploadFile(ctx, path, url.Values{"conversation": {conversation}, "strict": {"true"}})
		if err != nil {
			return err
		}
		m.Attachments = append(m.Attachments, a)
	}
	return nil
}

// readText reads text that fits in a message.
func (c *cli) readText(ctx context.Context, name string, r io.Reader) (string, error) {
	setting, err := c.setting(ctx, "limits.message")
	if err != nil {
		return "", err
	}
	var limit config.Size
	if err := limit.UnmarshalText([]byte(os.ExpandEnv(setting.Value))); err != nil {
		return "", err
	}
	c.release() // the writer of a pipe may take its time, or be a hearth command itself
	text, err := readAll(ctx, decode(r), int64(limit)+1)
	switch {
	case err != nil:
		return "", err
	case bytes.IndexByte(text, 0) >= 0:
		return "", failf("%s is not text. Send text in UTF-8, or a file with --attach FILE.", name)
	case len(text) > int(limit):
		return "", failf("%s is too large: the limit is %s. Send it in parts, or raise limits.message.", name, limit)
	case !utf8.Valid(text):
		return "", failf("%s is not text in UTF-8. Save it with that encoding, or send the file with --attach FILE.", name)
	}
	return string(text), nil
}

// decode drops a byte order mark, and turns UTF-16 that has one into UTF-8.
func decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

func readAll(ctx context.Context, r io.Reader, limit int64) ([]byte, error) {
	return await(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(r, limit)) })
}
