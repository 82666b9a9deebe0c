package desktop

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"image"
	"image/png"
	"io"

	"hearth/chat"
)

// grabCommand prints the screen, which Xvfb keeps in a file in the format of xwd(1).
const grabCommand = `gzip -1 <"$TMPDIR/Xvfb_screen0"`

// xwdHeader is the start of XWDFileHeader in X11/XWDFile.h. Colours of twelve bytes follow it, and then the pixels.
type xwdHeader struct {
	Size, Version, Format, Depth, Width, Height, _ uint32
	MostSignificantFirst, _, _, _                  uint32
	BitsPerPixel, BytesPerLine                     uint32
	_                                              [6]uint32
	Colours                                        uint32
}

// toPNG converts what grabCommand printed. Programs on the desktop can change that file, so only the expected shape is read.
func toPNG(compressed []byte) ([]byte, error) {
	unreadable := chat.Problemf(chat.ErrUnavailable, "The desktop's screen could not be read.")
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, unreadable
	}
	var h xwdHeader
	if binary.Read(r, binary.BigEndian, &h) != nil || h.Width != width || h.Height != height || h.BitsPerPixel != 32 ||
		h.BytesPerLine != 4*width || h.MostSignificantFirst != 0 || max(h.Size, h.Colours) > 1<<16 {
		return nil, unreadable
	}
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	_, _ = io.CopyN(io.Discard, r, int64(h.Size+12*h.Colours)-int64(binary.Size(h))) // a failure shows in the next read
	if _, err := io.ReadFull(r, img.Pix); err != nil {
		return nil, unreadable
	}
	for p := img.Pix; len(p) > 0; p = p[4:] {
		p[0], p[2], p[3] = p[2], p[0], 0xff
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, img)
	return out.Bytes(), err
}
