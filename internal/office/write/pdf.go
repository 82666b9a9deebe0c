package write

import (
	"bytes"
	"fmt"
	"slices"

	"codeberg.org/go-pdf/fpdf"
	east "github.com/yuin/goldmark/extension/ast"
)

// Sizes, in points.
const (
	bodySize    = 10.5
	smallSize   = 9
	leading     = 1.45 // in ems
	blockGap    = 8
	listIndent  = 20
	cellPadding = 5
)

type pdfWriter struct {
	typesetter
	pdf           *fpdf.Fpdf
	embedded      map[*face]bool
	right, bottom float64
	y             float64
	outline       int // the deepest level that the next bookmark may have
}

// PDF returns a PDF with its fonts embedded.
func PDF(d Document) ([]byte, error) {
	blocks, err := d.blocks()
	if err != nil {
		return nil, err
	}
	width, height := d.paper()
	w := &pdfWriter{embedded: map[*face]bool{}, right: width - margin, bottom: height - margin}
	w.pdf = fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width, Ht: height}})
	w.pdf.SetAutoPageBreak(false, 0)
	w.pdf.SetTitle(title(blocks), true)
	w.newPage()
	for i := 0; i < len(blocks) && w.err == nil; i++ {
		w.block(blocks[i])
		if i+1 < len(blocks) && blocks[i].depth > 0 && blocks[i+1].list != nil {
			w.y -= blockGap - 3
		}
	}
	if w.err != nil {
		return nil, w.err
	}
	var out bytes.Buffer
	err = w.pdf.Output(&out)
	return out.Bytes(), err
}

func rgb(color int) (r, g, b int) { return color >> 16, color >> 8 & 0xFF, color & 0xFF }

func (w *pdfWriter) newPage() {
	w.pdf.AddPage()
	number := w.wrap([]span{{text: fmt.Sprint(w.pdf.PageNo())}}, smallSize, w.right)[0]
	w.draw(number, (margin+w.right-number.width)/2, w.bottom+24, smallSize, muted)
	w.y = margin
}

// need starts a page unless this one has room for a height, or is empty.
func (w *pdfWriter) need(height float64) {
	if w.y+height > w.bottom && w.y > margin {
		w.newPage()
	}
}

func (w *pdfWriter) shade(x, y, width, height float64, color int) {
	w.pdf.SetFillColor(rgb(color))
	w.pdf.Rect(x, y, width, height, "F")
}

func (w *pdfWriter) draw(l line, x, top, size float64, color int) {
	base := top + size*1.05
	for _, r := range l.runs {
		if r.face == nil { // after a failure
			return
		}
		if !w.embedded[r.face] {
			w.embedded[r.face] = true
			w.pdf.AddUTF8FontFromBytes(r.face.name, "", bytes.Clone(r.face.data)) // it may write to them
		}
		shown := color
		if r.link != "" {
			if color != white {
				shown = accent
			}
			w.shade(x, base+1.5, r.width, 0.5, shown)
			w.pdf.LinkString(x, top, r.width, size*leading, r.link)
		}
		if r.struck {
			w.shade(x, base-size*0.3, r.width, 0.6, shown)
		}
		w.pdf.SetFont(r.face.name, "", size)
		w.pdf.SetTextColor(rgb(shown))
		w.pdf.Text(x, base, r.text)
		x += r.width
	}
}

func bolded(spans []span) []span {
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].bold = true
	}
	return spans
}

func (w *pdfWriter) block(b block) {
	left := float64(margin + b.depth*listIndent)
	if b.list != nil {
		mark := bullet(b.depth - 1)
		if b.list.IsOrdered() {
			mark = fmt.Sprint(b.number, ".")
		}
		w.need(2 * bodySize * leading)
		l := w.wrap([]span{{text: mark}}, bodySize, w.right)[0]
		w.draw(l, left-l.width-6, w.y, bodySize, accent)
	}
	switch b.kind {
	case headingBlock:
		w.heading(b, left)
		return
	case codeBlock:
		w.need(3 * smallSize * leading)
		w.shade(left, w.y, w.right-left, 7, tint)
		w.y += 6
		w.flow(w.wrap(b.spans, smallSize, w.right-left-16), left+8, smallSize, ink, func(height float64) { w.shade(left, w.y, w.right-left, height+6, tint) })
		w.y += 8
	case tableBlock:
		w.table(b.table, left)
	case figureBlock:
		width, height := b.figure.within(w.right-left, (w.bottom-margin)*0.8, 1)
		name, options := fmt.Sprint(w.pdf.PageNo(), w.y), fpdf.ImageOptions{ImageType: b.figure.format}
		w.need(height)
		w.pdf.RegisterImageOptionsReader(name, options, bytes.NewReader(b.figure.data))
		w.pdf.ImageOptions(name, (left+w.right-width)/2, w.y, width, height, false, options, 0, "")
		w.y += height + 4
	case ruleBlock:
		w.shade(left, w.y+4, w.right-left, 0.7, rule)
		w.y += blockGap
	case paragraphBlock:
		if b.quoted {
			w.flow(w.wrap(b.spans, bodySize, w.right-left-14), left+14, bodySize, muted, func(height float64) { w.shade(left, w.y, 2.5, height+0.3, rule) })
		} else {
			w.flow(w.wrap(b.spans, bodySize, w.right-left), left, bodySize, ink, nil)
		}
	}
	w.y += blockGap
}

// flow draws lines down the pages. behind, if set, paints the ground of each.
func (w *pdfWriter) flow(lines []line, left, size float64, color int, behind func(height float64)) {
	w.need(float64(min(len(lines), 2)) * size * leading)
	for _, l := range lines {
		if w.need(size * leading); behind != nil {
			behind(size * leading)
		}
		w.draw(l, left, w.y, size, color)
		w.y += size * leading
	}
}

func (w *pdfWriter) heading(b block, left float64) {
	size := []float64{22, 15, 12, bodySize}[min(b.level, 4)-1]
	lines := w.wrap(bolded(b.spans), size, w.right-left)
	if w.need(float64(len(lines)+1)*size*leading + 4*bodySize*leading); w.y > margin && b.list == nil { // it stays with what follows
		w.y += size * 0.6
	}
	level := min(b.level-1, w.outline)
	w.pdf.Bookmark(printable(plainText(b.spans)), level, w.y)
	w.outline = level + 1
	if w.flow(lines, left, size, accent, nil); b.level == 1 {
		w.shade(left, w.y+1, w.right-left, 1, accent)
		w.y += 10
	}
	w.y += 3
}

func (w *pdfWriter) table(t table, left float64) {
	const height = smallSize * leading
	widths := t.widths(w.right-left, 2*cellPadding+1, func(s span, row int) float64 {
		s.bold = s.bold || row == 0
		return w.measure(s, smallSize)
	})
	set := func(y int) (cells [][]line, tallest int) {
		for x, cell := range t.rows[y] {
			if y == 0 {
				cell = bolded(cell)
			}
			cells = append(cells, w.wrap(cell, smallSize, widths[x]-2*cellPadding))
			tallest = max(tallest, len(cells[x]))
		}
		return cells, tallest
	}
	// strip draws some lines of a row: all of them, unless it is taller than a page.
	strip := func(cells [][]line, from, to, ground, color int) {
		x, total := left, float64(to-from)*height+2*cellPadding-2
		w.shade(left, w.y, w.right-left, total, ground)
		for column, lines := range cells {
			for i := from; i < min(to, len(lines)); i++ {
				slack := (widths[column] - 2*cellPadding - lines[i].width) * map[east.Alignment]float64{east.AlignRight: 1, east.AlignCenter: 0.5}[t.aligns[column]]
				w.draw(lines[i], x+cellPadding+slack, w.y+cellPadding-1+float64(i-from)*height, smallSize, color)
			}
			x += widths[column]
		}
		w.y += total
		w.shade(left, w.y-0.5, w.right-left, 0.5, rule)
	}
	header, headerLines := set(0)
	if headerLines > 20 {
		w.err = invalid("A table's header is too long for its columns. Shorten it, or use fewer columns.")
		return
	}
	w.need(float64(headerLines+4) * height)
	strip(header, 0, headerLines, accent, white)
	for y := 1; y < len(t.rows); y++ {
		cells, tallest := set(y)
		for from := 0; from < tallest; {
			room := int((w.bottom - w.y - 2*cellPadding) / height)
			if room < min(tallest-from, 10) {
				w.newPage()
				strip(header, 0, headerLines, accent, white)
				continue
			}
			to := min(from+room, tallest)
			strip(cells, from, to, []int{tint, white}[y%2], ink)
			from = to
		}
	}
	w.y += 4
}
