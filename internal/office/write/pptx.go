package write

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	east "github.com/yuin/goldmark/extension/ast"
)

// Slide is one slide of a presentation.
type Slide struct {
	Title    string     `json:"title"`
	Subtitle string     `json:"subtitle,omitempty" jsonschema:"For a slide that opens the talk or a part of it."`
	Bullets  []string   `json:"bullets,omitempty" jsonschema:"Two spaces in front indent one. May have **bold** and links."`
	Image    string     `json:"image,omitempty" jsonschema:"A path in the work folder."`
	Table    [][]string `json:"table,omitempty" jsonschema:"Rows of texts; the first is the header."`
	Notes    string     `json:"notes,omitempty" jsonschema:"For the speaker."`
}

const (
	deckMain    = "ppt/presentation.xml"
	deckMaster  = "ppt/slideMasters/slideMaster1.xml"
	notesMaster = "ppt/notesMasters/notesMaster1.xml"
	coverLayout = "ppt/slideLayouts/slideLayout1.xml"
	bodyLayout  = "ppt/slideLayouts/slideLayout2.xml"

	smallestType = 12 // points
)

// box is a place on a slide, in points.
type box struct{ x, y, width, height float64 }

func (b box) xml() string {
	return fmt.Sprintf(`<a:off x="%d" y="%d"/><a:ext cx="%d" cy="%d"/>`, emu(b.x), emu(b.y), emu(b.width), emu(b.height))
}

// PPTX returns a presentation in 16:9.
func PPTX(slides []Slide, open Opener) ([]byte, error) {
	if len(slides) == 0 {
		return nil, invalid("A presentation needs a slide.")
	}
	p := newPack(deckMain, slides[0].Title)
	add := func(name, kind, template string) { p.part(name, "presentationml."+kind, p.fill(template)) }
	add(deckMaster, "slideMaster", "deck-master.xml")
	add(notesMaster, "notesMaster", "deck-notes-master.xml")
	add(coverLayout, "slideLayout", "deck-cover.xml")
	add(bodyLayout, "slideLayout", "deck-body.xml")
	// The templates know these relations by their order.
	p.relate(deckMain, "slideMaster", deckMaster)
	p.relate(deckMain, "notesMaster", notesMaster)
	for _, layout := range []string{coverLayout, bodyLayout} {
		p.relate(deckMaster, "slideLayout", layout)
		p.relate(layout, "slideMaster", deckMaster)
	}
	for i, master := range []string{deckMaster, notesMaster} {
		theme := fmt.Sprintf("ppt/theme/theme%d.xml", i+1)
		p.part(theme, "theme", p.fill("deck-theme.xml"))
		p.relate(master, "theme", theme)
	}
	p.relate(deckMain, "theme", "ppt/theme/theme1.xml")
	var list strings.Builder
	for i, slide := range slides {
		w := slideWriter{pack: p, name: fmt.Sprintf("ppt/slides/slide%d.xml", i+1)}
		if err := w.write(slide, i+1, open); err != nil {
			return nil, fmt.Errorf("slide %d: %w", i+1, err)
		}
		fmt.Fprintf(&list, `<p:sldId id="%d" r:id="%s"/>`, 256+i, p.relate(deckMain, "slide", w.name))
	}
	p.part(deckMain, "presentationml.presentation.main", p.fill("deck.xml", "slides", list.String()))
	return p.close()
}

type slideWriter struct {
	*pack
	name   string
	shapes []string
}

func (w *slideWriter) nextID() string { return fmt.Sprint(len(w.shapes) + 2) }

func (w *slideWriter) holder(kind, place, paragraphs string) {
	w.shapes = append(w.shapes, w.fill("deck-text.xml", "id", w.nextID(), "kind", kind, "place", place, "text", paragraphs))
}

func (w *slideWriter) write(s Slide, number int, open Opener) error {
	isCover := len(s.Bullets)+len(s.Table) == 0 && s.Image == ""
	kind, layout, room, largest := `type="title"`, bodyLayout, box{width: 848, height: 76}, 32.0
	if isCover {
		kind, layout, room, largest = `type="ctrTitle"`, coverLayout, box{width: 800, height: 170}, 46
	}
	size := fitType(room, largest, []string{s.Title})
	if size == 0 {
		return overfull()
	}
	w.relate(w.name, "slideLayout", layout)
	w.holder(kind, "", w.paragraph("", []span{{text: s.Title}}, size))
	if isCover && s.Subtitle != "" {
		w.holder(`type="subTitle" idx="1"`, "", w.paragraph("", []span{{text: s.Subtitle}}, 0))
	} else if !isCover {
		if err := w.content(s, open); err != nil {
			return err
		}
		w.holder(`type="sldNum" idx="2"`, "", fmt.Sprintf(`<a:p><a:fld id="{5B1C7A10-3E52-4D8B-9F60-2A7C41D9E803}" type="slidenum"><a:t>%d</a:t></a:fld></a:p>`, number))
	}
	w.part(w.name, "presentationml.slide", w.fill("deck-slide.xml", "shapes", strings.Join(w.shapes, "")))
	if s.Notes != "" {
		notes := fmt.Sprintf("ppt/notesSlides/notesSlide%d.xml", number)
		w.part(notes, "presentationml.notesSlide", w.fill("deck-notes.xml", "text", w.paragraph("", []span{{text: s.Notes}}, 0)))
		w.relate(w.name, "notesSlide", notes)
		w.relate(notes, "notesMaster", notesMaster)
		w.relate(notes, "slide", w.name)
	}
	return nil
}

func overfull() error {
	return invalid("It holds more than fits. Shorten it, or split it into several slides.")
}

// content puts an image to the right of the rest, and bullets above a table.
func (w *slideWriter) content(s Slide, open Opener) error {
	const gap = 24
	room := box{56, 124, 848, 368}
	hasText := len(s.Bullets) > 0 || s.Subtitle != ""
	if s.Image != "" {
		f, err := open.figure(s.Image, s.Title)
		if err != nil {
			return err
		}
		at := room
		if hasText || len(s.Table) > 0 {
			room.width = (room.width - gap) / 2
			at.x, at.width = room.x+room.width+gap, room.width
		}
		width, height := f.within(at.width, at.height, 3)
		at = box{at.x + (at.width-width)/2, at.y + (at.height-height)/2, width, height}
		w.shapes = append(w.shapes, w.fill("deck-picture.xml", "id", w.nextID(), "about", escape(f.about), "image", w.image(w.name, f), "place", at.xml()))
	}
	if hasText {
		at := room
		if len(s.Table) > 0 {
			at.height = min(room.height*0.4, float64(len(s.Bullets)+1)*36)
			room.y, room.height = room.y+at.height, room.height-at.height
		}
		if err := w.bullets(s, at); err != nil {
			return err
		}
	}
	if len(s.Table) > 0 {
		return w.table(s.Table, room)
	}
	return nil
}

// fitType returns the largest size at which paragraphs fit a box, or zero if none does.
func fitType(room box, largest float64, paragraphs []string) float64 {
	for size := largest; size >= smallestType; size -= 2 {
		height := 0.0
		for _, text := range paragraphs {
			height += (lineCount(text, size, room.width-size)*1.2 + 0.4) * size
		}
		if height <= room.height {
			return size
		}
	}
	return 0
}

func lineCount(text string, size, width float64) (lines float64) {
	for line := range strings.SplitSeq(text, "\n") {
		lines += max(math.Ceil(guessWidth(size)(span{text: line}, 0)*0.9/max(width, size)), 1)
	}
	return lines
}

func (w *slideWriter) bullets(s Slide, at box) error {
	size := fitType(at, 24, append(strings.FieldsFunc(s.Subtitle, func(r rune) bool { return r == '\n' }), s.Bullets...))
	if size == 0 {
		return overfull()
	}
	var text strings.Builder
	text.WriteString(when(s.Subtitle != "", w.paragraph(`<a:pPr marL="0" indent="0"><a:buNone/></a:pPr>`, []span{{text: s.Subtitle, bold: true}}, size)))
	for _, item := range s.Bullets {
		bare := strings.TrimLeft(item, " ")
		level := min((len(item)-len(bare))/2, 2)
		for _, mark := range []string{"- ", "* ", "• "} {
			bare = strings.TrimPrefix(bare, mark)
		}
		spans := []span{{text: bare}}
		// Only a bullet's emphasis is Markdown: "1. Plan" and "# of users" are its words.
		if blocks := parse(bare, nil).blocks; len(blocks) == 1 && blocks[0].kind == paragraphBlock && blocks[0].depth == 0 && !blocks[0].quoted {
			spans = blocks[0].spans
		}
		text.WriteString(w.paragraph(fmt.Sprintf(`<a:pPr lvl="%d"/>`, level), spans, max(size-float64(4*min(level, 1)), smallestType)))
	}
	w.holder(`idx="1"`, `<a:xfrm>`+at.xml()+`</a:xfrm>`, text.String())
	return nil
}

// paragraph leaves the size to the layout if it is zero.
func (w *slideWriter) paragraph(properties string, spans []span, size float64) string {
	var out strings.Builder
	sized := when(size > 0, fmt.Sprintf(` sz="%.0f"`, size*100))
	for _, s := range spans {
		inner := when(s.code, `<a:latin typeface="Consolas"/>`)
		if s.link != "" {
			inner += `<a:hlinkClick r:id="` + w.link(w.name, s.link) + `"/>`
		}
		run := `<a:r><a:rPr` + sized + when(s.bold, ` b="1"`) + when(s.italic, ` i="1"`) + when(s.struck, ` strike="sngStrike"`) + `>` + inner + `</a:rPr><a:t>`
		out.WriteString(run + strings.ReplaceAll(escape(s.text), "&#xA;", `</a:t></a:r><a:br/>`+run) + `</a:t></a:r>`)
	}
	return `<a:p>` + properties + out.String() + `<a:endParaRPr` + sized + `/></a:p>`
}

func (w *slideWriter) table(rows [][]string, at box) error {
	var t table
	for _, row := range rows {
		t.aligns = append(t.aligns, make([]east.Alignment, max(len(row)-len(t.aligns), 0))...)
	}
	if len(t.aligns) == 0 || len(t.aligns) > maxTableColumns {
		return invalid("Its table needs from 1 to %d columns.", maxTableColumns)
	}
	for y, row := range rows {
		t.rows = append(t.rows, make([][]span, len(t.aligns)))
		for x, text := range row {
			if t.rows[y][x] = []span{{text: text, bold: y == 0}}; y > 0 && strings.Trim(text, "0123456789.,%+-−$€£ ") != "" {
				t.aligns[x] = east.AlignLeft
			}
		}
	}
	for size := 18.0; size >= smallestType; size -= 2 {
		widths, heights, total := t.widths(at.width, 16, guessWidth(size)), make([]float64, len(rows)), 0.0
		for y, row := range t.rows {
			for x, cell := range row {
				heights[y] = max(heights[y], (lineCount(plainText(cell), size, widths[x]-16)*1.2+0.8)*size)
			}
			total += heights[y]
		}
		if total <= at.height {
			at.height = total
			w.shapes = append(w.shapes, w.fill("deck-table.xml", "id", w.nextID(), "place", at.xml(), "table", w.grid(t, widths, heights, size)))
			return nil
		}
	}
	return overfull()
}

func (w *slideWriter) grid(t table, widths, heights []float64, size float64) string {
	fill := func(color string) string { return `<a:solidFill><a:schemeClr val="` + color + `"/></a:solidFill>` }
	var out strings.Builder
	out.WriteString(`<a:tblGrid>`)
	for _, width := range widths {
		fmt.Fprintf(&out, `<a:gridCol w="%d"/>`, emu(width))
	}
	out.WriteString(`</a:tblGrid>`)
	for y, row := range t.rows {
		fmt.Fprintf(&out, `<a:tr h="%d">`, emu(heights[y]))
		for x, cell := range row {
			text := w.paragraph(when(t.aligns[x] != east.AlignLeft, `<a:pPr algn="r"/>`), cell, size)
			if y == 0 {
				text = strings.ReplaceAll(text, `</a:rPr>`, fill("bg1")+`</a:rPr>`)
			}
			out.WriteString(w.fill("deck-cell.xml", "text", text, "fill", fill(cmp.Or(when(y == 0, "accent1"), when(y%2 == 0, "bg2"), "bg1"))))
		}
		out.WriteString(`</a:tr>`)
	}
	return out.String()
}
