package picture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"hearth/chat"
	"hearth/internal/picture"
)

const place = "52.52N 13.40E"

// scene is dark but for its top left quarter, with grain of the given strength.
func scene(w, h, grain int) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, w, h)), rand.New(rand.NewPCG(1, 2))
	for i := range img.Pix {
		img.Pix[i] = uint8(random.IntN(grain + 1))
		if x, y := i/4%w, i/4/w; i%4 == 3 {
			img.Pix[i] = 255
		} else if x < w/2 && y < h/2 {
			img.Pix[i] ^= 255
		}
	}
	return img
}

func file(t testing.TB, format string, img image.Image) []byte {
	var b bytes.Buffer
	if err := map[string]func() error{
		"jpeg": func() error { return jpeg.Encode(&b, img, &jpeg.Options{Quality: 92}) },
		"png":  func() error { return png.Encode(&b, img) },
		"gif":  func() error { return gif.Encode(&b, img, nil) },
		"bmp":  func() error { return bmp.Encode(&b, img) },
		"tiff": func() error { return tiff.Encode(&b, img, nil) },
	}[format](); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func exif(orientation byte) string {
	return "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00" + place
}

func tagJPEG(data []byte, orientation byte) []byte {
	body := "Exif\x00\x00" + exif(orientation)
	return slices.Concat(data[:2], []byte{0xFF, 0xE1, 0, byte(len(body) + 2)}, []byte(body), data[2:], []byte(place))
}

func chunk(name, body string) []byte {
	c := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...)
	return binary.BigEndian.AppendUint32(c, crc32.ChecksumIEEE(c[4:]))
}

// webp is one lossless pixel, followed by extra.
func webp(flags byte, extra string) []byte {
	body := "WEBPVP8X\x0a\x00\x00\x00" + string(flags) + strings.Repeat("\x00", 9) + "VP8L\x08\x00\x00\x00\x2f\x00\x00\x00\x00\x88\x88\x08" + extra
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body))), body...)
}

func fit(t *testing.T, data []byte) (image.Image, string) {
	t.Helper()
	got, err := picture.Fit(data)
	if err != nil {
		t.Fatal(err)
	}
	img, format, err := image.Decode(bytes.NewReader(got.Data))
	if err != nil || got.Type != "image/"+format || len(got.Data)*4/3 > 5e6 || bytes.Contains(got.Data, []byte(place)) {
		t.Fatalf("got %d bytes of %s as %s (%v), want a small image with no place", len(got.Data), format, got.Type, err)
	}
	return img, format
}

func TestAnImageThatFitsLosesOnlyItsMetadata(t *testing.T) {
	j, p := file(t, "jpeg", scene(90, 60, 255)), file(t, "png", scene(90, 60, 255))
	for format, c := range map[string][2][]byte{
		"jpeg": {tagJPEG(j, 1), j},
		"png":  {slices.Concat(p[:33], chunk("eXIf", exif(1)), chunk("tEXt", "Place\x00"+place), p[33:]), p},
		"webp": {webp(0x08, "EXIF\x28\x00\x00\x00"+exif(1)+"."), webp(0, "")},
	} {
		if got, err := picture.Fit(c[0]); err != nil || got.Type != "image/"+format || !bytes.Equal(got.Data, c[1]) {
			t.Errorf("%s: got %d bytes of %s (%v), want the %d bytes of the bare file", format, len(got.Data), got.Type, err, len(c[1]))
		}
	}
}

func TestOtherFormatsBecomePNGWithTheSamePixels(t *testing.T) {
	want := scene(8, 6, 0)
	for _, format := range []string{"gif", "bmp", "tiff"} {
		img, kind := fit(t, file(t, format, want))
		if got, ok := img.(*image.RGBA); !ok || kind != "png" || !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("%s became a %s with other pixels", format, kind)
		}
	}
}

func TestOrientationIsApplied(t *testing.T) {
	data := file(t, "jpeg", scene(64, 32, 0))
	for i, bright := range []image.Point{{8, 8}, {56, 8}, {56, 24}, {8, 24}, {8, 8}, {24, 8}, {24, 56}, {8, 56}} {
		img, _ := fit(t, tagJPEG(data, byte(i+1)))
		if r, _, _, _ := img.At(bright.X, bright.Y).RGBA(); r < 0xF000 || (img.Bounds().Dx() == 32) != (i >= 4) {
			t.Errorf("orientation %d: %v is not bright in %v", i+1, bright, img.Bounds())
		}
	}
}

func TestALargeImageIsShrunk(t *testing.T) {
	for _, c := range []struct {
		from, to string
		img      image.Image
		size     image.Point
	}{
		{"jpeg", "jpeg", scene(2000, 500, 9), image.Pt(1568, 392)},
		{"png", "png", scene(1, 9000, 0), image.Pt(1, 1568)},
		{"bmp", "jpeg", scene(1568, 1568, 255), image.Pt(1568, 1568)},
	} {
		if img, format := fit(t, file(t, c.from, c.img)); format != c.to || img.Bounds().Size() != c.size {
			t.Errorf("%s became a %s of %v, want a %s of %v", c.from, format, img.Bounds().Size(), c.to, c.size)
		}
	}
}

func TestShrinkingAveragesThinLines(t *testing.T) {
	stripes := image.NewGray(image.Rect(0, 0, 2*1568, 4))
	for i := range stripes.Pix {
		stripes.Pix[i] = uint8(i % 2 * 200)
	}
	if img, _ := fit(t, file(t, "png", stripes)); img.At(700, 1) != (color.RGBA{100, 100, 100, 255}) {
		t.Errorf("stripes of 0 and 200 became %v", img.At(700, 1))
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	small := file(t, "png", scene(20, 20, 255))
	for want, data := range map[string][]byte{
		"empty":      nil,
		"not a JPEG": []byte("<svg/>"),
		"HEIC":       []byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00"),
		"Animated":   webp(0x02, "")[:30],
		"cut short":  small[:200],
		"megapixels": slices.Concat(small[:8], chunk("IHDR", "\x00\x00\x40\x00\x00\x00\x40\x00\x08\x02\x00\x00\x00"), small[33:]),
	} {
		kind := chat.ErrInvalid
		if want == "megapixels" {
			kind = chat.ErrTooLarge
		}
		if _, err := picture.Fit(data); !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %v with %q", err, kind, want)
		}
	}
}

func TestDamageGivesAnImageOrAProblem(t *testing.T) {
	random, img := rand.New(rand.NewPCG(3, 4)), scene(16, 16, 50)
	for _, whole := range [][]byte{tagJPEG(file(t, "jpeg", img), 6), file(t, "png", img), webp(0x08, "EXIF\x28\x00\x00\x00"+exif(6)+".")} {
		for range 500 {
			data := slices.Clone(whole)
			data[random.IntN(len(data))] = byte(random.Uint32())
			if _, err := picture.Fit(data); err != nil && !errors.Is(err, chat.ErrInvalid) && !errors.Is(err, chat.ErrTooLarge) {
				t.Fatalf("Fit(%x): %v", data, err)
			}
		}
	}
}

func BenchmarkPhonePhoto(b *testing.B) {
	data := tagJPEG(file(b, "jpeg", scene(4032, 3024, 50)), 6)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := picture.Fit(data); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(len(data))/1e6, "MB-in")
}
