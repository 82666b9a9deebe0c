package write

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
)

const (
	wordMain   = "word/document.xml"
	wordIndent = 400 // of each level of a list, in twips
)

func twips(points float64) int { return int(points * 20) }

type wordWriter struct {
	*pack
	body, numbers strings.Builder
	lists         map[*ast.List]int
	width, height float64 // within the margins
}

// DOCX returns a Word document.
func DOCX(d Document) ([]byte, error) {
	blocks, err := d.blocks()
	if err != nil {
		return nil, err
	}
	width, height := d.paper()
	w := &wordWriter{pack: newPack(wordMain, title(blocks)), lists: map[*ast.List]int{}, width: width - 2*margin, height: height - 2*margin}
	for _, b := range blocks {
		w.block(b)
	}
	add := func(kind, content string) string {
		w.part("word/"+kind+".xml", "wordprocessingml."+kind, content)
		return w.relate(wordMain, kind, "word/"+kind+".xml")
	}
	add("styles", w.fill("word-styles.xml"))
	add("settings", w.fill("word-settings.xml"))
	add("numbering", w.fill("word-numbering.xml", "bullets", wordLevels(false), "numbers", wordLevels(true), "lists", w.numbers.String()))
	footer := add("footer", w.fill("word-footer.xml"))
	w.part(wordMain, "wordprocessingml.document.main", w.fill("word-document.xml", "body", w.body.String(), "footer", footer,
		"width", fmt.Sprint(twips(width)), "height", fmt.Sprint(twips(height)), "margin", fmt.Sprint(twips(margin))))
	return w.close()
}

func wordLevels(ordered bool) string {
	var out strings.Builder
	for level := range maxDepth {
		format, mark := "bullet", bullet(level)
		if ordered {
			format, mark = "decimal", fmt.Sprintf("%%%d.", level+1)
		}
		fmt.Fprintf(&out, `<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:lvlJc w:val="left"/>`+
			`<w:pPr><w:ind w:left="%d" w:hanging="%d"/></w:pPr></w:lvl>`, level, format, mark, (level+1)*wordIndent, wordIndent-40)
	}
	return out.String()
}

func bullet(level int) string { return []string{"•", "–"}[level%2] }

func (w *wordWriter) block(b block) {
	style := "Normal"
	switch {
	case b.kind == tableBlock:
		w.table(b.table)
		return
	case b.kind == headingBlock:
		style = fmt.Sprint("Heading", b.level)
	case b.kind == codeBlock:
		style, b.spans[0].code = "Code", false
	case b.kind == ruleBlock:
		style = "Rule"
	case b.kind == figureBlock:
		style = "Figure"
	case b.quoted:
		style = "Quote"
	case b.depth > 0:
		style = "ListParagraph"
	}
	fmt.Fprintf(&w.body, `<w:p><w:pPr><w:pStyle w:val="%s"/>`, style)
	if b.list != nil {
		fmt.Fprintf(&w.body, `<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, b.depth-1, w.list(b))
	} else if b.depth > 0 {
		fmt.Fprintf(&w.body, `<w:ind w:left="%d"/>`, b.depth*wordIndent)
	}
	w.body.WriteString(`</w:pPr>`)
	if b.figure != nil {
		width, height := b.figure.within(w.width-float64(b.depth*wordIndent/20), w.height*0.8, 1)
		w.body.WriteString(w.fill("word-figure.xml", "image", w.image(wordMain, b.figure), "id", fmt.Sprint(len(w.rels[wordMain])),
			"about", escape(b.figure.about), "width", fmt.Sprint(emu(width)), "height", fmt.Sprint(emu(height))))
	}
	w.runs(b.spans)
	w.body.WriteString(`</w:p>`)
}

// list returns the id of a block's list. Each has its own, so that it counts from its own start.
func (w *wordWriter) list(b block) int {
	if w.lists[b.list] == 0 {
		w.lists[b.list] = len(w.lists) + 1
		definition := `<w:abstractNumId w:val="0"/>`
		if b.list.IsOrdered() {
			definition = fmt.Sprintf(`<w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="%d"><w:startOverride w:val="%d"/></w:lvlOverride>`, b.depth-1, b.list.Start)
		}
		fmt.Fprintf(&w.numbers, `<w:num w:numId="%d">%s</w:num>`, w.lists[b.list], definition)
	}
	return w.lists[b.list]
}

func (w *wordWriter) runs(spans []span) {
	for _, s := range spans {
		style := when(s.code, `<w:rStyle w:val="CodeText"/>`)
		if s.link != "" {
			style = `<w:rStyle w:val="Hyperlink"/>`
			fmt.Fprintf(&w.body, `<w:hyperlink r:id="%s">`, w.link(wordMain, s.link))
		}
		const text = `<w:t xml:space="preserve">`
		fmt.Fprint(&w.body, `<w:r><w:rPr>`, style, when(s.bold, `<w:b/>`), when(s.italic, `<w:i/>`), when(s.struck, `<w:strike/>`), `</w:rPr>`,
			text, strings.ReplaceAll(escape(s.text), "&#xA;", `</w:t><w:br/>`+text), `</w:t></w:r>`, when(s.link != "", `</w:hyperlink>`))
	}
}

func (w *wordWriter) table(t table) {
	widths := t.widths(w.width, 12, guessWidth(10))
	fmt.Fprintf(&w.body, `<w:tbl><w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="%d" w:type="dxa"/><w:tblLayout w:type="fixed"/>`+
		`<w:tblLook w:val="0420" w:firstRow="1"/></w:tblPr><w:tblGrid>`, twips(w.width))
	for _, width := range widths {
		fmt.Fprintf(&w.body, `<w:gridCol w:w="%d"/>`, twips(width))
	}
	w.body.WriteString(`</w:tblGrid>`)
	for y, row := range t.rows {
		w.body.WriteString(`<w:tr><w:trPr><w:cantSplit/>` + when(y == 0, `<w:tblHeader/>`) + `</w:trPr>`)
		for x, cell := range row {
			fmt.Fprintf(&w.body, `<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/>%s</w:tcPr><w:p><w:pPr><w:pStyle w:val="Table%s"/>%s</w:pPr>`,
				twips(widths[x]), when(y == 0, `<w:shd w:val="clear" w:color="auto" w:fill="1F4E79"/>`), []string{"Heading", "Text"}[min(y, 1)],
				when(t.aligns[x] != east.AlignNone, `<w:jc w:val="`+t.aligns[x].String()+`"/>`))
			w.runs(cell)
			w.body.WriteString(`</w:p></w:tc>`)
		}
		w.body.WriteString(`</w:tr>`)
	}
	w.body.WriteString(`</w:tbl><w:p><w:pPr><w:spacing w:after="0" w:line="160" w:lineRule="exact"/></w:pPr></w:p>`) // or two tables would join
}
