package webpage

import (
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// These keep the time and the size of the Markdown in proportion to the page.
const (
	maxDepth     = 48 // deeper elements give only their text
	maxLinkBytes = 4 << 20
)

// cleaner takes out of a page what a reader does not see, and makes its links absolute.
type cleaner struct {
	base      *url.URL
	self      string
	linkBytes int
	cells     int
}

func newCleaner(doc *html.Node, address *url.URL) *cleaner {
	own := *address
	own.User, own.Fragment = nil, ""
	c := &cleaner{base: &own, self: own.String()}
	if n := first(doc, atom.Base); n != nil {
		if u, err := own.Parse(dom.GetAttributeOr(n, "href", "")); err == nil {
			c.base = u
		}
	}
	return c
}

func (c *cleaner) clean(parent *html.Node, depth int) {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		switch {
		case n.Type == html.TextNode:
		case n.Type != html.ElementNode || isUnseen(n):
			parent.RemoveChild(n)
		default:
			c.clean(n, depth+1)
			c.element(n)
			if depth == maxDepth {
				flatten(n)
			}
		}
	}
}

func (c *cleaner) element(n *html.Node) {
	switch n.DataAtom {
	case atom.A:
		if href := c.absolute(dom.GetAttributeOr(n, "href", "")); href != "" {
			n.Attr = []html.Attribute{{Key: "href", Val: href}}
		} else {
			rename(n, atom.Span)
		}
	case atom.Img:
		alt := strings.TrimSpace(dom.GetAttributeOr(n, "alt", ""))
		src := c.absolute(dom.GetAttributeOr(n, "data-src", dom.GetAttributeOr(n, "src", "")))
		if n.Attr = []html.Attribute{{Key: "src", Val: src}, {Key: "alt", Val: alt}}; src == "" {
			rename(n, atom.Span)
			n.AppendChild(&html.Node{Type: html.TextNode, Data: alt})
		}
	case atom.Iframe, atom.Frame:
		flatten(n)
		n.Attr = []html.Attribute{{Key: "href", Val: dom.GetAttributeOr(n, "src", "")}}
		n.FirstChild.Data = "Embedded page"
		rename(n, atom.A)
		c.element(n)
	case atom.Noscript:
		rename(n, atom.Div) // no script runs here
	case atom.Table:
		c.table(n)
	}
}

// absolute returns "" for what cannot be followed, and for the page itself:
// that address may be the model's own, and must not come back as given.
func (c *cleaner) absolute(ref string) string {
	ref = strings.TrimSpace(ref)
	if ref == "" || ref[0] == '#' || c.linkBytes > maxLinkBytes {
		return ""
	}
	u, err := c.base.Parse(ref)
	if err != nil || !slices.Contains([]string{"https", "http", "mailto", "tel"}, u.Scheme) {
		return ""
	}
	link := u.String()
	c.linkBytes += len(link)
	if target, _, _ := strings.Cut(link, "#"); target == c.self {
		return ""
	}
	return link
}

func isUnseen(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Template, atom.Svg, atom.Datalist, atom.Noembed, atom.Noframes:
		return true
	case atom.Html, atom.Body: // often hidden only until a script has run
		return false
	case atom.A: // a heading's link to itself
		return strings.HasPrefix(dom.GetAttributeOr(n, "href", ""), "#") && slices.Contains([]string{"#", "¶", "§"}, dom.CollectText(n))
	}
	return strings.Contains(strings.ReplaceAll(dom.GetAttributeOr(n, "style", ""), " ", ""), "display:none")
}

func rename(n *html.Node, to atom.Atom) { n.DataAtom, n.Data = to, to.String() }

// flatten replaces the content of n by its text.
func flatten(n *html.Node) {
	var words []string
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			words = append(words, d.Data)
		}
	}
	n.FirstChild, n.LastChild = nil, nil
	n.AppendChild(&html.Node{Type: html.TextNode, Data: strings.Join(words, " ")})
}
