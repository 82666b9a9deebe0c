// Package webpage turns HTML into the Markdown that a model reads, in time and
// space that stay in proportion to the page.
package webpage

import (
	"cmp"
	"net/url"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"hearth/chat"
)

// articleNodes is the size past which a page is a manual or a listing, and not worth searching for an article.
const articleNodes = 10_000

// Page is HTML as the model reads it.
type Page struct {
	Title, Text string
	// Cut says that Text is only the start, as the page has too many elements.
	Cut bool
}

// Convert turns HTML into Markdown whose links are absolute. Of a page with an
// address it keeps the part worth reading; of a file, whose address is nil, everything.
func Convert(source string, address *url.URL) (Page, error) {
	source, cut := bound(source)
	doc, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return Page{}, chat.Problemf(chat.ErrTooLarge, "The page is nested too deeply to read. Try another source.")
	}
	p := Page{Cut: cut}
	if title := first(doc, atom.Title); title != nil {
		p.Title = strings.Join(strings.Fields(dom.CollectText(title)), " ")
	}
	newCleaner(doc, cmp.Or(address, &url.URL{})).clean(doc, 0)
	if address != nil {
		doc = content(doc)
	}

	markdown, err := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled), // a backslash would spoil an address in the text
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip), commonmark.WithListEndComment(false)),
			strikethrough.NewStrikethroughPlugin(),
			table.NewTablePlugin(
				table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
				table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
				table.WithHeaderPromotion(true)),
		)).ConvertNode(doc)
	p.Text = strings.TrimPrefix(string(markdown), "# "+p.Title+"\n\n")
	return p, err
}

// content returns the part of doc that is worth reading. Readability finds an
// article in any page, so it is believed only if it keeps nearly everything
// that the page does not itself mark as furniture.
func content(doc *html.Node) *html.Node {
	furniture := dom.FindAllNodes(doc, isFurniture)
	whole, within := measure(doc, nil), measure(doc, isFurniture)
	if within.text < 200 && within.text < whole.text/2 { // the menus are all that there is
		return doc
	}
	for _, n := range furniture {
		dom.RemoveNode(n)
	}
	if within.nodes > articleNodes || within.linked > within.text/3 {
		return doc
	}
	parser := readability.NewParser()
	parser.KeepClasses = true // they name the language of code
	article, err := parser.ParseDocument(doc, nil)
	if err != nil || article.Node == nil {
		return doc
	}
	if kept := measure(article.Node, nil); kept.text < within.text*85/100 || kept.landmarks < within.landmarks {
		return doc
	}
	return article.Node
}

// isFurniture reports whether n is marked as the site's, and not this page's.
// Links to other pages of a listing are the page's own.
func isFurniture(n *html.Node) bool {
	role := dom.GetAttributeOr(n, "role", "")
	if n.DataAtom != atom.Nav && role != "navigation" && role != "banner" {
		return false
	}
	for a := range n.Ancestors() {
		if a.DataAtom == atom.Main || a.DataAtom == atom.Article {
			return false
		}
	}
	return !strings.Contains(strings.ToLower(dom.GetAttributeOr(n, "aria-label", "")+dom.GetAttributeOr(n, "class", "")), "pagina")
}

// extent is how much a tree holds.
type extent struct {
	nodes        int
	text, linked int // in bytes
	landmarks    int // table rows, code, subheadings and the links in them, which no article may lose
}

// measure leaves out the subtrees that skip, which may be nil, reports.
func measure(root *html.Node, skip func(*html.Node) bool) extent {
	var e extent
	var walk func(n *html.Node, inLink, inHeading bool)
	walk = func(n *html.Node, inLink, inHeading bool) {
		if skip != nil && skip(n) {
			return
		}
		e.nodes++
		switch n.DataAtom {
		case atom.H2, atom.H3, atom.H4:
			inHeading = true
			e.landmarks++
		case atom.Tr, atom.Pre:
			e.landmarks++
		case atom.A:
			if inLink = true; inHeading {
				e.landmarks++
			}
		}
		if n.Type == html.TextNode {
			size := len(strings.TrimSpace(n.Data))
			if e.text += size; inLink {
				e.linked += size
			}
		}
		for c := range n.ChildNodes() {
			walk(c, inLink, inHeading)
		}
	}
	walk(root, false, false)
	return e
}

func first(root *html.Node, a atom.Atom) *html.Node {
	return dom.FindFirstNode(root, func(n *html.Node) bool { return n.DataAtom == a && n.Namespace == "" })
}
