package pdftext

import (
	"bytes"
	"math"

	"github.com/ledongthuc/pdf"
)

// matrix is an affine transformation, in the order of PDF's operands.
type matrix [6]float64

func identity() matrix { return matrix{1, 0, 0, 1, 0, 0} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) moved(x, y float64) matrix {
	m[4], m[5] = m[4]+x*m[0]+y*m[2], m[5]+x*m[1]+y*m[3]
	return m
}

// state is the part of the graphics state that places text.
type state struct {
	ctm                                        matrix
	font                                       *font
	size, charSpace, wordSpace, scale, leading float64
}

// painter follows a page's drawing, and hands its glyphs to a layout.
type painter struct {
	state
	text, line matrix
	fonts      map[string]*font // of the whole file, by their dictionaries
	layout     layout
	// actual is the text that stands for the glyphs being drawn, as for a ligature, while replacing is set.
	actual    string
	replacing bool
	unknown   int
	hasImage  bool
}

func (p *painter) run(content []byte, resources pdf.Value, depth int) {
	var saved []state
	named, fonts := map[string]*font{}, resources.Key("Font")
	for op, args := range operations(content) {
		var n matrix // the numeric operands
		for i := range min(len(args), len(n)) {
			n[i] = args[i].number
		}
		switch string(op) {
		case "q":
			saved = append(saved, p.state)
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				p.state, saved = saved[last], saved[:last]
			}
		case "cm":
			p.ctm = n.then(p.ctm)
		case "Tf":
			if len(args) == 2 {
				if p.font = named[string(args[0].text)]; p.font == nil {
					p.font = p.load(fonts.Key(string(args[0].text)))
					named[string(args[0].text)] = p.font
				}
				p.size = n[1]
			}
		case "BDC":
			p.mark(args)
		case "EMC":
			p.replacing = false
		case "ID":
			p.hasImage = true
		case "Do":
			if len(args) == 1 && depth < 16 {
				p.draw(resources.Key("XObject").Key(string(args[0].text)), resources, depth)
			}
		default:
			p.typeset(op, args, n)
		}
	}
}

func (p *painter) typeset(op []byte, args []operand, n matrix) {
	switch string(op) {
	case "BT":
		p.startLine(identity())
	case "Tm":
		p.startLine(n)
	case "TD":
		p.leading = -n[1]
		fallthrough
	case "Td":
		p.startLine(p.line.moved(n[0], n[1]))
	case "Tc":
		p.charSpace = n[0]
	case "Tw":
		p.wordSpace = n[0]
	case "Tz":
		p.scale = n[0] / 100
	case "TL":
		p.leading = n[0]
	case `"`:
		p.wordSpace, p.charSpace, args = n[0], n[1], args[min(2, len(args)):]
		fallthrough
	case "T*", "'":
		p.startLine(p.line.moved(0, -p.leading))
		fallthrough
	case "Tj", "TJ":
		for _, arg := range args {
			p.text = p.text.moved(-arg.number/1000*p.size*p.scale, 0)
			p.show(arg.text)
		}
	}
}

func (p *painter) startLine(m matrix) { p.text, p.line = m, m }

func (p *painter) load(v pdf.Value) *font {
	key := v.String()
	if p.fonts[key] == nil {
		p.fonts[key] = newFont(v)
	}
	return p.fonts[key]
}

func (p *painter) mark(args []operand) {
	for i := 1; i < len(args); i++ {
		if args[i-1].kind == nameOperand && string(args[i-1].text) == "ActualText" {
			p.actual, p.replacing = string(args[i].text), true
			if text, ok := bytes.CutPrefix(args[i].text, []byte("\xFE\xFF")); ok {
				p.actual = fromUTF16(text, 0)
			}
		}
	}
}

func (p *painter) draw(object, resources pdf.Value, depth int) {
	if object.Key("Subtype").Name() != "Form" {
		p.hasImage = true
		return
	}
	before := p.state
	if given := object.Key("Matrix"); given.Len() == 6 {
		var m matrix
		for i := range m {
			m[i] = given.Index(i).Float64()
		}
		p.ctm = m.then(p.ctm)
	}
	if own := object.Key("Resources"); !own.IsNull() {
		resources = own
	}
	p.run(streamBytes(object), resources, depth+1)
	p.state = before
}

func (p *painter) show(codes []byte) {
	if p.font == nil || len(codes) == 0 {
		return
	}
	step := 1
	if p.font.wide {
		step = 2
	}
	// Positions are taken along and across the baseline, so that turned text reads like any other.
	m := p.text.then(p.ctm)
	stretch := math.Hypot(m[0], m[1])
	if stretch == 0 {
		return
	}
	along, across := (m[4]*m[0]+m[5]*m[1])/stretch, (m[5]*m[0]-m[4]*m[1])/stretch
	size, moved := math.Abs(p.size)*math.Hypot(m[2], m[3]), 0.0
	for ; len(codes) >= step; codes = codes[step:] {
		text, width, known := p.font.glyph(bigEndian(codes[:step]))
		if p.replacing {
			text, p.actual = p.actual, ""
		} else if !known {
			text = "\uFFFD"
			p.unknown++
		}
		advance := (width*p.size + p.charSpace) * p.scale
		covered := advance
		if p.charSpace > 0.2*p.size { // some writers make their word spaces so
			covered = width * p.size * p.scale
		}
		p.layout.add(glyph{text, along + moved*stretch, along + (moved+covered)*stretch, across, size})
		if moved += advance; step == 1 && codes[0] == ' ' {
			moved += p.wordSpace * p.scale
		}
	}
	p.text = p.text.moved(moved, 0)
}
