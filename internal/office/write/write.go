// Package write makes DOCX and PDF files from Markdown, XLSX files from rows
// and PPTX files from slides, all in one plain style. What cannot be written
// faithfully is refused with a chat.Problem.
package write

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"

	"hearth/chat"
	"hearth/internal/picture"
)

// The palette, which the templates repeat.
const (
	ink    = 0x1F2933
	accent = 0x1F4E79
	muted  = 0x616E7C
	rule   = 0xCBD2D9
	tint   = 0xF2F5F8
	white  = 0xFFFFFF
)

// Opener returns the bytes of the image at a path.
type Opener func(path string) ([]byte, error)

// Document is the source of a DOCX or PDF file.
type Document struct {
	Markdown string
	// Letter chooses US Letter paper over A4.
	Letter bool
	Open   Opener
}

const margin = 64 // points

// paper returns the width and height of a page, in points.
func (d Document) paper() (width, height float64) {
	if d.Letter {
		return 612, 792
	}
	return 595.3, 841.9
}

// figure is an image in a format that every viewer shows.
type figure struct {
	data          []byte
	format        string // png or jpeg
	width, height float64
	about         string
}

func (open Opener) figure(path, about string) (*figure, error) {
	data, err := open(path)
	if err != nil {
		return nil, err
	}
	fitted, err := picture.Fit(data)
	if err != nil {
		return nil, err
	}
	img, format, err := image.Decode(bytes.NewReader(fitted.Data))
	if err != nil {
		return nil, err
	}
	const pointsPerPixel = 0.75
	f := &figure{fitted.Data, format, float64(img.Bounds().Dx()) * pointsPerPixel, float64(img.Bounds().Dy()) * pointsPerPixel, about}
	if format != "jpeg" { // even a PNG, as the PDF library takes none that is interlaced or has 16 bits
		plain, out := image.NewNRGBA(img.Bounds()), new(bytes.Buffer)
		draw.Draw(plain, plain.Rect, img, plain.Rect.Min, draw.Src)
		err = png.Encode(out, plain)
		f.data, f.format = out.Bytes(), "png"
	}
	return f, err
}

// within returns the figure's size when it is scaled to fit a box, but by no more than most.
func (f *figure) within(width, height, most float64) (w, h float64) {
	scale := min(width/f.width, height/f.height, most)
	return f.width * scale, f.height * scale
}

// share divides a width among columns that need at least least, and would like most.
func share(width float64, least, most []float64) []float64 {
	var needed, wanted float64
	for x := range least {
		needed, wanted = needed+least[x], wanted+most[x]
	}
	widths := make([]float64, len(least))
	for x := range widths {
		switch {
		case wanted <= width:
			widths[x] = most[x] * width / wanted
		case needed >= width:
			widths[x] = least[x] * width / needed
		default:
			widths[x] = least[x] + (most[x]-least[x])*(width-needed)/(wanted-needed)
		}
	}
	return widths
}

func invalid(format string, args ...any) error {
	return chat.Problemf(chat.ErrInvalid, format, args...)
}
