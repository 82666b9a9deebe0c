package write

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// face is a TrueType font.
type face struct {
	name   string
	data   []byte
	font   *sfnt.Font
	widths map[rune]float64 // in ems; negative for a character that it lacks
}

func newFace(name string, data []byte) (*face, error) {
	font, err := sfnt.Parse(data)
	return &face{name, data, font, map[rune]float64{}}, err
}

func (f *face) width(r rune) float64 {
	width, known := f.widths[r]
	if !known {
		width = -1
		if glyph, err := f.font.GlyphIndex(nil, r); err == nil && glyph != 0 {
			if advance, err := f.font.GlyphAdvance(nil, glyph, fixed.I(1000), 0); err == nil {
				width = float64(advance.Round()) / 1000
			}
		}
		f.widths[r] = width
	}
	return width
}

// fontSet finds a font for each character: a built-in one, or else one of the machine's.
type fontSet struct {
	builtIn  [5]*face
	borrowed []*face
	untried  []string // paths
	listed   bool
}

func (fonts *fontSet) pick(s span, r rune) (*face, error) {
	if r >= 0x590 && needsShaping(r) {
		return nil, invalid("The PDF writer cannot lay out Arabic, Hebrew or the scripts of South and Southeast Asia. Write a DOCX file instead.")
	}
	i := slices.Index([]bool{s.code, s.bold && s.italic, s.bold, s.italic, true}, true)
	if fonts.builtIn[i] == nil {
		f, err := newFace(fmt.Sprint("go", i), [][]byte{gomono.TTF, gobolditalic.TTF, gobold.TTF, goitalic.TTF, goregular.TTF}[i])
		if err != nil {
			return nil, err
		}
		fonts.builtIn[i] = f
	}
	if fonts.builtIn[i].width(r) >= 0 {
		return fonts.builtIn[i], nil
	}
	if r > 0xFFFF { // past what the PDF library can encode
		return nil, invalid("The PDF writer cannot show emoji or rare characters, such as %#U. Leave them out, or write a DOCX file.", r)
	}
	if f := fonts.borrow(r); f != nil {
		return f, nil
	}
	return nil, invalid("No font on this machine has %#U. Leave it out, write a DOCX file, or install a TrueType font that has it, such as DejaVu Sans or Droid Sans Fallback.", r)
}

func needsShaping(r rune) bool {
	return r <= 0x109F || unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Khmer, unicode.Mongolian)
}

func (fonts *fontSet) borrow(r rune) *face {
	for _, f := range fonts.borrowed {
		if f.width(r) >= 0 {
			return f
		}
	}
	if !fonts.listed {
		fonts.untried, fonts.listed = systemFonts(), true
	}
	for i, path := range fonts.untried {
		if f := load(path, r); f != nil {
			fonts.borrowed, fonts.untried = append(fonts.borrowed, f), slices.Delete(fonts.untried, i, i+1)
			return f
		}
	}
	return nil
}

// systemFonts lists the machine's fonts, those of plain cut and wide coverage first.
func systemFonts() (paths []string) {
	dirs := []string{"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"}
	if windows := os.Getenv("WINDIR"); windows != "" {
		dirs = []string{filepath.Join(windows, "Fonts")}
	}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // most machines lack some
			if extension := strings.ToLower(filepath.Ext(path)); extension == ".ttf" || extension == ".ttc" {
				paths = append(paths, path)
			}
			return nil
		})
	}
	rank := func(path string) int {
		name := strings.ToLower(filepath.Base(path))
		has := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
		}
		return slices.Index([]bool{has("dejavusans.", "fallback", "unicode"), !has("bold", "italic", "oblique", "mono"), true}, true)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return rank(a) - rank(b) })
	return paths
}

// load returns the font in a file, or the first of a collection, if it has r and can be embedded.
func load(path string, r rune) *face {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < 1024 {
		return nil
	}
	if bytes.HasPrefix(data, []byte("ttcf")) { // tables are found from the file's start, so moving their list there is enough
		list := data[min(int(binary.BigEndian.Uint32(data[12:])), len(data)-12):]
		copy(data, list[:min(12+16*int(binary.BigEndian.Uint16(list[4:])), len(list))])
	}
	f, err := newFace(filepath.Base(path), data)
	if err != nil || !bytes.Contains(data[:1024], []byte("glyf")) || f.width(r) < 0 {
		return nil
	}
	// A color font lists characters that it has no outline for.
	glyph, _ := f.font.GlyphIndex(nil, r) // width has just found it
	if outline, err := f.font.LoadGlyph(nil, glyph, fixed.I(100), nil); err != nil || len(outline) == 0 && !unicode.IsSpace(r) {
		return nil
	}
	return f
}
