package office

import (
	"cmp"
	"strconv"
	"strings"
)

const listDepth = 9

// numbering counts the items of a DOCX file's lists, so that "clause 4.2(b)" can be found in its text.
type numbering struct {
	lists map[string]*list // by numId
}

type list struct {
	levels   [listDepth]*node
	restarts [listDepth]string // where each level starts again, until the list is first used
	counts   *[listDepth]int   // shared by the lists of one definition
}

func newNumbering(root *node) *numbering {
	definitions := map[string]list{}
	for _, d := range root.all("abstractNum") {
		l := list{counts: new([listDepth]int)}
		l.define(d)
		definitions[d.attr("abstractNumId")] = l
	}
	n := &numbering{lists: map[string]*list{}}
	for _, num := range root.all("num") {
		if l, ok := definitions[num.find("abstractNumId").attr("val")]; ok {
			l.define(num)
			for _, o := range num.all("lvlOverride") {
				l.restarts[count(o.attr("ilvl"), listDepth-1)] = o.find("startOverride").attr("val")
			}
			n.lists[num.attr("numId")] = &l
		}
	}
	return n
}

func (l *list) define(n *node) {
	for _, level := range n.all("lvl") {
		l.levels[count(level.attr("ilvl"), listDepth-1)] = level
	}
}

// next returns the label of a list's next item, or "" if there is no such list.
func (n *numbering) next(id string, depth int) string {
	l := n.lists[id]
	if l == nil {
		return ""
	}
	start := func(d int) int { return count(cmp.Or(l.restarts[d], l.levels[d].find("start").attr("val"), "1"), 1e6) }
	if l.counts[depth] == 0 || l.restarts[depth] != "" {
		l.counts[depth], l.restarts[depth] = start(depth), ""
	} else {
		l.counts[depth]++
	}
	clear(l.counts[depth+1:])
	if style := l.levels[depth].find("numFmt").attr("val"); style == "bullet" || l.levels[depth] == nil {
		return "-"
	}
	label := l.levels[depth].find("lvlText").attr("val")
	for d := range depth + 1 {
		label = strings.Replace(label, "%"+strconv.Itoa(d+1), numeral(cmp.Or(l.counts[d], start(d)), l.levels[d].find("numFmt").attr("val")), 1)
	}
	return label
}

func numeral(n int, style string) string {
	var text string
	switch {
	case style == "none":
		return ""
	case n > 0 && n < 400 && strings.HasSuffix(style, "Letter"):
		text = strings.Repeat(string(rune('a'+(n-1)%26)), (n+25)/26)
	case n > 0 && n < 400 && strings.HasSuffix(style, "Roman"):
		units := strings.Split(",i,ii,iii,iv,v,vi,vii,viii,ix", ",")
		text = strings.Repeat("c", n/100) + strings.NewReplacer("i", "x", "v", "l", "x", "c").Replace(units[n/10%10]) + units[n%10]
	default:
		return strconv.Itoa(n)
	}
	if strings.HasPrefix(style, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
