package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

const maxColumns = 16384 // as in Excel

type workbook struct {
	shared  []string
	formats []numberFormat // by the index of a cell's style
	is1904  bool
	escape  *regexp.Regexp
}

func readXLSX(out *strings.Builder, a *archive, part string, root *node) {
	rels := a.relations(part)
	w := workbook{is1904: isTrue(root.find("workbookPr").attr("date1904")), escape: regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)}
	for item := range a.elements(rels.ofType("sharedStrings"), "si") {
		w.shared = append(w.shared, w.richText(item))
	}
	styles := a.tree(rels.ofType("styles"))
	codes := map[string]string{}
	for _, f := range styles.find("numFmts").all("numFmt") {
		codes[f.attr("numFmtId")] = f.attr("formatCode")
	}
	for _, style := range styles.find("cellXfs").all("xf") {
		id := style.attr("numFmtId")
		w.formats = append(w.formats, parseFormat(cmp.Or(codes[id], builtInFormat(id))))
	}
	for _, sheet := range root.all("sheet") {
		out.WriteString("## " + sheet.attr("name"))
		if state := sheet.attr("state"); state != "" && state != "visible" {
			out.WriteString(" (hidden)")
		}
		out.WriteString("\n\n")
		var rows [][]string
		size := out.Len()
		for row := range a.elements(rels[sheet.attr("id")].target, "row") {
			cells := w.row(row)
			for _, cell := range cells {
				size += len(cell) + 3
			}
			if rows = append(rows, cells); size > 2*maxText {
				break
			}
		}
		if writeTable(out, rows); size > 2*maxText {
			text := out.String()
			out.Reset()
			out.WriteString(cutNote + text)
			return
		}
	}
}

func (w workbook) row(row *node) (cells []string) {
	x := -1
	for _, c := range row.children {
		if x++; c.attr("r") != "" {
			x = column(c.attr("r"))
		}
		if value := w.value(c); value != "" && x >= 0 && x < maxColumns {
			cells = append(cells, make([]string, max(x+1-len(cells), 0))...)
			cells[x] = value
		}
	}
	return cells
}

// column returns the index of the column in a reference such as AB12.
func column(ref string) int {
	x := 0
	for i := 0; i < min(len(ref), 4) && ref[i] >= 'A'; i++ {
		x = x*26 + int(ref[i]&^0x20-'A') + 1
	}
	return x - 1
}

func (w workbook) value(c *node) string {
	v, kind := c.find("v").content(), c.attr("t")
	switch formula := c.find("f").content(); {
	case kind == "inlineStr":
		return w.richText(c.find("is"))
	case v == "" && formula != "" && kind != "str": // saved by a program that does not calculate
		return "=" + strings.ReplaceAll(formula, "_xlfn.", "")
	case v == "":
		return ""
	}
	switch kind {
	case "s":
		if i, err := strconv.Atoi(v); err == nil && i >= 0 && i < len(w.shared) {
			return w.shared[i]
		}
		return "#REF!"
	case "b":
		return strings.ToUpper(strconv.FormatBool(isTrue(v)))
	case "", "n":
		var format numberFormat
		if i, _ := strconv.Atoi(c.attr("s")); i >= 0 && i < len(w.formats) {
			format = w.formats[i]
		}
		if n, err := strconv.ParseFloat(v, 64); err == nil {
			return format.show(n, w.is1904)
		}
	}
	return v
}

// richText leaves out the phonetic guides of East Asian text.
func (w workbook) richText(item *node) string {
	pieces := []string{item.find("t").content()}
	for _, run := range item.all("r") {
		pieces = append(pieces, run.find("t").content())
	}
	text := strings.Join(pieces, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return w.escape.ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16) // the pattern admits only digits
		return string(rune(r))
	})
}
