package files

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const imageCategory = "image"

// categorize goes by a file's first bytes, and by its name where those say too little.
func categorize(name string, start []byte) string {
	media, _, _ := strings.Cut(http.DetectContentType(start), ";")
	family, kind, _ := strings.Cut(media, "/")
	// Some formats begin with plain letters, such as the BM of a bitmap.
	if family == "text" || kind != "pdf" && len(start) > 0 && !slices.ContainsFunc(start, func(b byte) bool { return b < '\t' || b == 0x1A }) {
		family = "text"
	}
	named := func(extensions string) bool {
		return slices.Contains(strings.Fields(extensions), strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
	}
	switch {
	case family == "image", family == "audio", family == "video":
		return family
	case kind == "pdf", named("pdf docx doc docm dotx odt rtf html htm"):
		return "document"
	case named("xlsx xls xlsm xlsb ods csv tsv"):
		return "spreadsheet"
	case named("pptx ppt ppsx odp"):
		return "presentation"
	case family == "text":
		return "text"
	case named("png jpg jpeg gif webp heic heif avif tif tiff"):
		return imageCategory
	case named("mp3 m4a aac flac ogg opus"):
		return "audio"
	case named("mov mkv"):
		return "video"
	case kind == "zip" && strings.Contains(string(start), ".xml"): // an Office file that lost its extension
		return "document"
	case kind == "zip", kind == "x-gzip", kind == "x-rar-compressed", named("tar 7z xz bz2 zst"):
		return "archive"
	}
	return "other"
}

func isReadable(category string) bool {
	return !slices.Contains([]string{"audio", "video", "archive", "other"}, category)
}

// cleanName makes a name safe as one step of a path on any system, and keeps its extension.
func cleanName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, norm.NFC.String(name))
	name = strings.TrimRight(strings.TrimSpace(name), ". ")
	extension := head(path.Ext(name), 16)
	return cmp.Or(head(strings.TrimSuffix(name, extension), 180)+extension, "file")
}
