package picture

import (
	"bytes"
	"encoding/binary"
)

const (
	exifPrefix = "Exif\x00\x00"

	webpFlags    = 20 // the offset of the VP8X chunk's flags
	webpAnimated = 0x02
	webpMetadata = 0x08 | 0x04 // EXIF and XMP
)

// strip returns a file with only the parts that draw it, and its EXIF block.
// Parts are kept by name, as a location can also be in XMP, a comment or a video
// after the image's end. bare is nil if the file has to be encoded afresh.
func strip(format string, data []byte) (bare, exif []byte) {
	switch format {
	case "jpeg":
		return stripJPEG(data)
	case "png":
		return stripPNG(data)
	case "webp":
		return stripWebP(data)
	case "tiff":
		return nil, data // EXIF is TIFF's own structure
	}
	return nil, nil // no provider takes BMP, and OpenAI takes no animated GIF
}

func stripJPEG(data []byte) (bare, exif []byte) {
	const scan, end, app0, app1, app2, app14 = 0xDA, 0xD9, 0xE0, 0xE1, 0xE2, 0xEE
	bare = append(bare, data[:2]...)
	for rest := data[2:]; ; {
		rest = rest[nextMarker(rest):]
		if len(rest) >= 2 && rest[1] == end {
			return append(bare, rest[:2]...), exif
		}
		if len(rest) < 4 {
			return nil, exif
		}
		marker, size := rest[1], 2+int(binary.BigEndian.Uint16(rest[2:]))
		if size < 4 || size > len(rest) {
			return nil, exif
		}
		body := rest[4:size]
		is := func(m byte, name string) bool { return marker == m && bytes.HasPrefix(body, []byte(name)) }
		if marker == scan {
			size += nextMarker(rest[size:])
		}
		switch {
		case is(app1, exifPrefix) && exif == nil:
			exif = body
		case marker < app0, is(app0, "JFIF"), is(app2, "ICC_PROFILE"), is(app14, "Adobe"):
			bare = append(bare, rest[:size]...)
		}
		rest = rest[size:]
	}
}

// nextMarker returns the offset of the next JPEG segment, or len(data). It passes
// over what may stand within a scan: an escaped 0xFF, padding and restart marks.
func nextMarker(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(data[at:], 0xFF)
		if at += i; i < 0 || at+1 == len(data) {
			return len(data)
		}
		if m := data[at+1]; m != 0 && m != 0xFF && m&0xF8 != 0xD0 {
			return at
		}
	}
}

func stripPNG(data []byte) (bare, exif []byte) {
	bare = append(bare, data[:8]...)
	for rest := data[8:]; len(rest) >= 12; {
		size := 12 + int64(binary.BigEndian.Uint32(rest))
		if size > int64(len(rest)) {
			break
		}
		switch string(rest[4:8]) {
		case "IHDR", "PLTE", "IDAT", "tRNS", "gAMA", "cHRM", "sRGB", "iCCP":
			bare = append(bare, rest[:size]...)
		case "IEND":
			return append(bare, rest[:size]...), exif
		case "eXIf":
			exif = rest[8 : size-4]
		}
		rest = rest[size:]
	}
	return nil, exif
}

func stripWebP(data []byte) (bare, exif []byte) {
	bare = append(bare, data[:12]...)
	for rest := data[12:]; len(rest) >= 8; {
		size := 8 + int64(binary.LittleEndian.Uint32(rest[4:]))
		if size += size % 2; size > int64(len(rest)) {
			return nil, exif
		}
		switch string(rest[:4]) {
		case "VP8X", "VP8 ", "VP8L", "ALPH", "ICCP":
			bare = append(bare, rest[:size]...)
		case "EXIF":
			exif = rest[8:size]
		}
		rest = rest[size:]
	}
	if len(bare) > webpFlags && string(bare[12:16]) == "VP8X" {
		bare[webpFlags] &^= webpMetadata
	}
	binary.LittleEndian.PutUint32(bare[4:], uint32(len(bare)-8))
	return bare, exif
}

// orientation reads the tag of that name. Damaged EXIF counts as upright.
func orientation(exif []byte) turn {
	const tag, entrySize = 0x0112, 12
	exif = bytes.TrimPrefix(exif, []byte(exifPrefix))
	if len(exif) < 8 {
		return turn{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(exif[4:]))
	if start+2 > int64(len(exif)) {
		return turn{}
	}
	entries := exif[start+2:]
	for n := order.Uint16(exif[start:]); n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if v := order.Uint16(entries[8:]); order.Uint16(entries) == tag && v >= 1 && v <= 8 {
			return turn{swap: v >= 5, flipX: v == 2 || v == 3 || v == 6 || v == 7, flipY: v == 3 || v == 4 || v >= 7}
		}
	}
	return turn{}
}
