package webpage

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTags = 200_000
	// maxOpenBoxes keeps a page that never closes its tags below the depth that the parser refuses.
	maxOpenBoxes = 300
	// maxOpenStyles is small because the parser copies each unclosed style into every later paragraph.
	maxOpenStyles = 4
)

// bound limits the tree that source will parse to. It drops tags that are
// opened past a limit, keeping their text, and reports whether it cut off the end.
func bound(source string) (string, bool) {
	var out strings.Builder
	out.Grow(len(source))
	open := openTags{kept: map[atom.Atom]int{}, dropped: map[atom.Atom]int{}}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for at, tags := 0, 0; tags < maxTags; {
		token := tokens.Next()
		if token == html.ErrorToken {
			return out.String(), false
		}
		raw := source[at : at+len(tokens.Raw())]
		at += len(raw)
		if token != html.TextToken && token != html.EndTagToken {
			tags++
		}
		if token != html.StartTagToken && token != html.EndTagToken && token != html.SelfClosingTagToken {
			out.WriteString(raw)
			continue
		}
		name, _ := tokens.TagName()
		tag := atom.Lookup(name)
		if tag == atom.Noscript { // the parser reads its content as HTML
			tokens.NextIsNotRawText()
		}
		if open.admit(tag, token == html.EndTagToken) {
			out.WriteString(raw)
		} else if tag == atom.Div {
			out.WriteString("<br>")
		}
	}
	return out.String(), true
}

// openTags counts the start tags that have had no end tag.
type openTags struct {
	kept, dropped map[atom.Atom]int
	styles, boxes int
}

// admit counts a start or end tag, and reports whether it stays.
func (o *openTags) admit(tag atom.Atom, closes bool) bool {
	count, limit := &o.boxes, maxOpenBoxes
	switch tag {
	case atom.Div, atom.Span:
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		count, limit = &o.styles, maxOpenStyles
	default:
		return true
	}
	switch {
	case closes && o.dropped[tag] > 0:
		o.dropped[tag]--
		return false
	case closes && o.kept[tag] > 0:
		o.kept[tag]--
		*count--
	case closes:
	case *count >= limit:
		o.dropped[tag]++
		return false
	default:
		o.kept[tag]++
		*count++
	}
	return true
}
