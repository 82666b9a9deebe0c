package webpage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markdown writes out every cell of a grid, so spans could make much of a small page.
const (
	maxColumns = 100
	maxCells   = 1 << 20 // in one page
)

// table readies a table for Markdown, whose cells hold one line. One that lays
// out the page, or is too large, becomes paragraphs. Inner tables are ready already.
func (c *cleaner) table(n *html.Node) {
	rows, columns := grid(n)
	if columns < 2 || columns > maxColumns || rows > (maxCells-c.cells)/columns || isLayout(n) {
		unroll(n)
		return
	}
	c.cells += rows * columns
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			d.Data = strings.ReplaceAll(d.Data, "|", `\|`)
		}
		switch d.DataAtom {
		case atom.Ul, atom.Ol, atom.Li, atom.Blockquote, atom.Hr:
			rename(d, atom.Div)
		}
	}
}

func isLayout(table *html.Node) bool {
	for d := range table.Descendants() {
		if d.DataAtom == atom.Table || d.DataAtom == atom.Pre || dom.NameIsHeading(d.DataAtom.String()) {
			return true
		}
	}
	return dom.GetAttributeOr(table, "role", "") == "presentation"
}

// unroll makes a paragraph of each cell of a table, but not of the tables within it.
func unroll(n *html.Node) {
	rename(n, atom.Div)
	for child := range n.ChildNodes() {
		switch child.DataAtom {
		case atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Td, atom.Th, atom.Caption:
			unroll(child)
		}
	}
}

// grid returns a table's size with its spans written out. It stops counting past maxColumns.
func grid(table *html.Node) (rows, columns int) {
	var ends []int // for each column that is taken, the row at which it is free again
	for y, row := range dom.FindAllNodes(table, func(n *html.Node) bool { return n.DataAtom == atom.Tr }) {
		ends = slices.DeleteFunc(ends, func(end int) bool { return end <= y })
		for cell := range row.ChildNodes() {
			if cell.Type != html.ElementNode {
				continue
			}
			end, width := y+span(cell, "rowspan"), span(cell, "colspan")
			if rows, columns = max(rows, end), max(columns, len(ends)+width); columns > maxColumns {
				return rows, columns
			}
			ends = append(ends, slices.Repeat([]int{end}, width)...)
		}
	}
	return rows, columns
}

func span(cell *html.Node, key string) int {
	n, _ := strconv.Atoi(dom.GetAttributeOr(cell, key, ""))
	return min(max(n, 1), maxCells)
}
