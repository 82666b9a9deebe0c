package office

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hearth/internal/office/pdftext"
)

func readPDF(data []byte) (string, error) {
	pages, err := pdftext.Pages(data)
	if errors.Is(err, pdftext.ErrEncrypted) {
		return "", invalid("The PDF is encrypted. Open it, and print or save a copy without a password or restrictions. If it opens with no password, installing poppler (pdftotext) is enough.")
	} else if err != nil {
		return "", damaged()
	}
	var out strings.Builder
	var number, read, scanned, garbled, broken int
	for page := range pages {
		number++
		text, half := page.Text, utf8.RuneCountInString(page.Text)/2
		switch {
		case page.Broken:
			broken++
			text += "\n[The rest of this page is damaged.]"
		case page.Unknown > half:
			garbled++
			text = "[This page's fonts do not say which characters they show.]"
		case text == "" && page.HasImage:
			scanned++
			text = "[This page is a picture, with no text to read.]"
		}
		if page.Text != "" && page.Unknown <= half {
			read++
		}
		if fmt.Fprintf(&out, "[Page %d]\n%s\n\n", number, text); out.Len() > maxText {
			break
		}
	}
	switch {
	case read > 0:
		return finish(&out), nil
	case garbled > 0:
		return "", invalid("The PDF's fonts do not say which characters they show. Run it through text recognition (OCR), or send its pages as images.")
	case scanned > 0:
		return "", invalid("The PDF is a scan: its pages are pictures, with no text. Run it through text recognition (OCR), or send its pages as images.")
	case broken > 0 || number == 0:
		return "", damaged()
	}
	return "", invalid("The PDF has no text: its pages are blank or drawn. Send them as images.")
}

// askPoppler has pdftotext, where it is installed, read a PDF that readPDF
// cannot: one with a damaged index, a rare font encoding, or AES-256 and no
// password. It returns "" if that finds no text either.
func askPoppler(ctx context.Context, data []byte) string {
	program, err := exec.LookPath("pdftotext")
	if err != nil {
		return ""
	}
	// macOS has no limit on memory to set, so there only time and output are bounded.
	limits := fmt.Sprintf(`ulimit -t %.0f; ulimit -v %d; exec "$0" -q -enc UTF-8 - -`, maxTime.Seconds(), maxMemory>>10)
	var text cappedText
	poppler := exec.CommandContext(ctx, "/bin/sh", "-c", limits, program)
	poppler.Env, poppler.Stdin, poppler.Stdout, poppler.WaitDelay = []string{}, bytes.NewReader(data), &text, time.Second
	if poppler.Run() != nil || !bytes.ContainsFunc(text, unicode.IsLetter) {
		return ""
	}
	var out strings.Builder
	for i, page := range strings.Split(strings.TrimSuffix(string(text), "\f"), "\f") {
		fmt.Fprintf(&out, "[Page %d]\n%s\n\n", i+1, strings.ToValidUTF8(strings.TrimSpace(page), ""))
	}
	return finish(&out)
}

// cappedText is a writer that fails past maxText.
type cappedText []byte

func (c *cappedText) Write(p []byte) (int, error) {
	if len(*c) > maxText {
		return 0, errors.New("too much text")
	}
	*c = append(*c, p...)
	return len(p), nil
}
