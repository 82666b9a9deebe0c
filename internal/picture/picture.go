// Package picture turns an image file into one that model providers accept,
// and that says nothing of where or when it was taken.
package picture

import (
	"bytes"
	"context"
	"errors"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"

	_ "golang.org/x/image/bmp"  // for image.Decode
	_ "golang.org/x/image/tiff" // for image.Decode
	_ "golang.org/x/image/webp" // for image.Decode
	"golang.org/x/sync/semaphore"

	"hearth/chat"
	"hearth/model"
)

const (
	// fitEdge is the longest edge that Anthropic does not scale down. OpenAI's is 2048.
	fitEdge = 1568
	// fitBytes is Anthropic's 5 MB, which counts base64. OpenAI takes 20 MB.
	fitBytes = 5_000_000 / 4 * 3

	maxPixels = 65_000_000 // admits a 64-megapixel camera
	maxEdge   = 1 << 16
)

// decoding counts the pixels being decoded. It is one for the process, as the memory that it guards is.
var decoding = semaphore.NewWeighted(maxPixels)

// Fit returns the image upright, without metadata and within every provider's
// limits. One that already fits keeps its pixels; a GIF gives its first frame.
// Fit waits while other images fill the memory set aside for decoding. Its
// errors are a chat.ErrInvalid or chat.ErrTooLarge, and quote nothing from data.
func Fit(data []byte) (model.Image, error) { return fit(data, fitEdge) }

// Thumbnail is Fit for a list of images: no side has more than 400 pixels.
func Thumbnail(data []byte) (model.Image, error) { return fit(data, 400) }

func fit(data []byte, edge int) (model.Image, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || header.Width < 1 || header.Height < 1 {
		return model.Image{}, unreadable(data, err)
	}
	pixels := int64(header.Width) * int64(header.Height)
	if max(header.Width, header.Height) > maxEdge || pixels > maxPixels {
		return model.Image{}, chat.Problemf(chat.ErrTooLarge,
			"The image has more than %d megapixels, or a side of more than %d pixels. Export it at a smaller size.", maxPixels/1_000_000, maxEdge)
	}
	share := max(pixels, maxPixels/4)
	if err := decoding.Acquire(context.Background(), share); err != nil {
		return model.Image{}, err
	}
	defer decoding.Release(share)

	// Even an image that fits is decoded, as a provider fails the whole request over a damaged one.
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil || img.Bounds().Empty() {
		return model.Image{}, unreadable(data, err)
	}
	bare, exif := strip(format, data)
	t := orientation(exif)
	if bare != nil && len(bare) <= fitBytes && t == (turn{}) && max(header.Width, header.Height) <= edge {
		return model.Image{Type: "image/" + format, Data: bare}, nil
	}
	return encode(t.apply(shrink(img, edge)), isPhoto(format, img))
}

// isPhoto reports whether the file's encoding was lossy already.
func isPhoto(format string, img image.Image) bool {
	_, lossy := img.(*image.YCbCr)
	return lossy || format == "jpeg"
}

// encode prefers PNG for all but photos, as it keeps small text sharp. It may change img.
func encode(img *image.RGBA, photo bool) (model.Image, error) {
	var out bytes.Buffer
	if !photo {
		if err := png.Encode(&out, img); err != nil || out.Len() <= fitBytes {
			return model.Image{Type: "image/png", Data: out.Bytes()}, err
		}
		out.Reset()
		whiten(img)
	}
	err := jpeg.Encode(&out, img, &jpeg.Options{Quality: 85}) // at fitEdge, even noise is within fitBytes
	return model.Image{Type: "image/jpeg", Data: out.Bytes()}, err
}

// unreadable explains why data could not be decoded.
func unreadable(data []byte, err error) error {
	at := func(offset int, text string) bool {
		return bytes.HasPrefix(data[min(offset, len(data)):], []byte(text))
	}
	text := "The image is damaged, cut short or in a rare variant of its format. Export it again as JPEG or PNG."
	switch {
	case len(data) == 0:
		text = "The image file is empty. Send it again."
	case at(4, "ftypavi"):
		text = "AVIF images cannot be read. Export it as JPEG."
	case at(4, "ftyphe"), at(4, "ftypmif1"), at(4, "ftypmsf1"):
		text = "HEIC images cannot be read. Export it as JPEG."
	case at(8, "WEBPVP8X") && len(data) > webpFlags && data[webpFlags]&webpAnimated != 0:
		text = "Animated WebP images cannot be read. Export one frame as JPEG or PNG."
	case errors.Is(err, image.ErrFormat):
		text = "The file is not a JPEG, PNG, GIF, WebP, BMP or TIFF image. Export it as JPEG or PNG."
	}
	return &chat.Problem{Kind: chat.ErrInvalid, Text: text}
}
