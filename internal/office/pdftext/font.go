package pdftext

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"
)

// font maps the codes in a string to characters, and to widths in ems.
type font struct {
	wide     bool // its codes have two bytes
	isUCS2   bool
	chars    map[int]string
	widths   map[int]float64
	fallback float64
}

const maxCode = 0xFFFF

func newFont(v pdf.Value) *font {
	f := &font{wide: v.Key("Subtype").Name() == "Type0", chars: map[int]string{}, widths: map[int]float64{}}
	unicode := v.Key("ToUnicode")
	if f.wide {
		encoding := v.Key("Encoding").Name()
		f.isUCS2 = strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16")
		f.readWideWidths(v.Key("DescendantFonts").Index(0))
	} else {
		f.readEncoding(v, unicode.Kind() != pdf.Stream)
		f.readWidths(v)
	}
	f.readCMap(streamBytes(unicode))
	return f
}

func (f *font) glyph(code int) (text string, width float64, known bool) {
	width, ok := f.widths[code]
	if !ok {
		width = f.fallback
	}
	if text, known = f.chars[code]; !known && f.isUCS2 {
		return string(rune(code)), width, true
	}
	return text, width, known
}

func (f *font) readWidths(v pdf.Value) {
	unit := 0.001
	if m := v.Key("FontMatrix"); m.Len() == 6 {
		unit = m.Index(0).Float64()
	}
	first, widths := int(v.Key("FirstChar").Int64()), v.Key("Widths")
	for i := range widths.Len() {
		f.widths[first+i] = widths.Index(i).Float64() * unit
	}
	if widths.Len() == 0 { // one of the standard fonts, whose strings carry their own spaces
		if f.fallback = 0.5; strings.Contains(v.Key("BaseFont").Name(), "Courier") {
			f.fallback = 0.6
		}
	}
}

func (f *font) readWideWidths(v pdf.Value) {
	if f.fallback = 1; !v.Key("DW").IsNull() {
		f.fallback = v.Key("DW").Float64() / 1000
	}
	for w, i := v.Key("W"), 0; i+1 < w.Len(); i += 2 {
		first, next := max(int(w.Index(i).Int64()), 0), w.Index(i+1)
		for j := range next.Len() {
			f.widths[first+j] = next.Index(j).Float64() / 1000
		}
		if next.Kind() != pdf.Array {
			i++
			for code := first; code <= min(int(next.Int64()), maxCode); code++ {
				f.widths[code] = w.Index(i+1).Float64() / 1000
			}
		}
	}
}

func (f *font) readEncoding(v pdf.Value, needed bool) {
	encoding, base := v.Key("Encoding"), charmap.Windows1252
	if encoding.Name()+encoding.Key("BaseEncoding").Name() == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := ' '; code < 256; code++ {
		f.chars[int(code)] = string(base.DecodeByte(byte(code)))
	}
	if needed && encoding.IsNull() { // TeX's fonts keep their encoding in the font program
		program, _, _ := strings.Cut(string(streamBytes(v.Key("FontDescriptor").Key("FontFile"))), "eexec")
		for op, args := range operations([]byte(program)) {
			if string(op) == "put" && len(args) == 2 && glyphText(string(args[1].text)) != "" {
				f.chars[int(args[0].number)] = glyphText(string(args[1].text))
			}
		}
	}
	names := &pdf.Font{V: v} // the library knows Adobe's list of glyph names
	for differences, i, code := encoding.Key("Differences"), 0, 0; i < differences.Len(); i++ {
		item := differences.Index(i)
		if item.Kind() != pdf.Name {
			code = int(item.Int64())
			continue
		}
		if text := glyphText(item.Name()); text != "" {
			f.chars[code] = text
		} else if text := names.Encoder().Decode(string([]byte{byte(code)})); text[0] >= ' ' {
			f.chars[code] = text
		}
		code++
	}
}

// glyphText reads the glyph names that spell their characters, and the signs
// that TeX and the standard encoding put where other fonts have something else.
func glyphText(name string) string {
	name, _, _ = strings.Cut(name, ".")
	if digits, ok := strings.CutPrefix(name, "uni"); ok && len(digits) == 4 {
		if r, err := strconv.ParseUint(digits, 16, 16); err == nil {
			return string(rune(r))
		}
	}
	if len(name) == 1 || strings.Contains(name, "_") && len(name) <= 5 {
		return strings.ReplaceAll(name, "_", "")
	}
	const signs = " ff=ff fi=fi fl=fl ffi=ffi ffl=ffl endash=– emdash=— quotedblleft=“ quotedblright=” quoteleft=‘ quoteright=’" +
		" minus=− bullet=• multiply=× periodcentered=· lessequal=≤ greaterequal=≥ less=< greater=> braceleft={ braceright=} bar=| backslash=\\" +
		" period=. comma=, slash=/ asteriskmath=∗ arrowright=→ germandbls=ß dieresis=¨ acute=´ grave=` dotlessi=ı "
	_, text, _ := strings.Cut(signs, " "+name+"=")
	text, _, _ = strings.Cut(text, " ")
	return text
}

func (f *font) readCMap(data []byte) {
	for op, args := range operations(data) {
		for ; string(op) == "endbfchar" && len(args) >= 2; args = args[2:] {
			f.chars[bigEndian(args[0].text)] = fromUTF16(args[1].text, 0)
		}
		for string(op) == "endbfrange" && len(args) >= 3 {
			first, last, target := bigEndian(args[0].text), min(bigEndian(args[1].text), maxCode), args[2]
			if args = args[3:]; target.kind == stringOperand {
				for code := first; code <= last; code++ {
					f.chars[code] = fromUTF16(target.text, code-first)
				}
				continue
			}
			for code := first; len(args) > 0; code++ {
				if target, args = args[0], args[1:]; target.kind != stringOperand {
					break
				}
				f.chars[code] = fromUTF16(target.text, 0)
			}
		}
	}
}

func bigEndian(code []byte) (n int) {
	for _, b := range code[:min(len(code), 3)] {
		n = n<<8 | int(b)
	}
	return n
}

// fromUTF16 decodes text, with offset added to its last unit.
func fromUTF16(text []byte, offset int) string {
	var units []uint16
	for ; len(text) > 0; text = text[min(2, len(text)):] {
		units = append(units, uint16(bigEndian(text[:min(2, len(text))])))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(offset)
	}
	return string(utf16.Decode(units))
}
