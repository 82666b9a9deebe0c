package office

import (
	"errors"
	"fmt"
	"strings"

	"hearth/internal/office/pdftext"
)

func readPDF(data []byte) (string, error) {
	pages, err := pdftext.Pages(data)
	if errors.Is(err, pdftext.ErrEncrypted) {
		return "", invalid("The PDF is encrypted. Open it, and print or save a copy without a password or restrictions.")
	} else if err != nil {
		return "", damaged()
	}
	var out strings.Builder
	var number, read, scanned, garbled, broken int
	for page := range pages {
		number++
		text := page.Text
		switch {
		case page.Broken:
			broken++
			text += "\n[The rest of this page is damaged.]"
		case page.Unknown > len(page.Text)/2:
			garbled++
			text = "[This page's fonts do not say which characters they show.]"
		case text == "" && page.HasImage:
			scanned++
			text = "[This page is a picture, with no text to read.]"
		}
		if page.Text != "" && page.Unknown <= len(page.Text)/2 {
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
