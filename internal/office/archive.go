package office

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/html/charset"

	"hearth/chat"
)

// maxUnpacked bounds the XML of one document. archive/zip holds each part to the size that it declares.
const maxUnpacked = 1 << 30

// archive is an Office Open XML package. The first failure to read a part stays in err.
type archive struct {
	parts map[string]*zip.File
	err   error
}

func readArchive(data []byte) (string, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return "", damaged()
	}
	a := &archive{parts: map[string]*zip.File{}}
	var unpacked uint64
	for _, f := range z.File {
		a.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
		unpacked += min(f.UncompressedSize64, maxUnpacked+1)
		if unpacked > maxUnpacked || f.UncompressedSize64 > 32<<20 && f.UncompressedSize64/500 > f.CompressedSize64 {
			return "", chat.Problemf(chat.ErrTooLarge, "The file unpacks to over 1 GiB, or to hundreds of times its size, as a zip bomb does. It was not opened.")
		}
	}
	var out strings.Builder
	switch main := a.relations("").ofType("officeDocument"); {
	case a.parts["mimetype"] != nil && a.parts["content.xml"] != nil:
		return "", invalid("The file is in the OpenDocument format. Save it as .docx, .xlsx, .pptx or PDF.")
	case main == "":
		return "", invalid("The file is a ZIP archive, not a document. Unpack it first.")
	case strings.HasSuffix(main, ".bin"):
		return "", invalid("The file is a binary workbook (.xlsb). Save it as .xlsx.")
	default:
		switch root := a.tree(main); root.name {
		case "document":
			readDOCX(&out, a, main, root)
		case "workbook":
			readXLSX(&out, a, main, root)
		case "presentation":
			readPPTX(&out, a, main, root)
		default:
			return "", damaged()
		}
	}
	if a.err != nil {
		return "", damaged()
	}
	return finish(&out), nil
}

// node is an XML element. Names have no prefix, which serves both the strict and the transitional schemas.
type node struct {
	name     string
	attrs    []xml.Attr
	text     string
	children []*node
}

// elements streams the elements of a part that have a name; "" gives the root.
func (a *archive) elements(part, name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if part != "" && a.err == nil {
			a.err = a.scan(part, name, yield)
		}
	}
}

func (a *archive) scan(part, name string, yield func(*node) bool) error {
	f := a.parts[strings.ToLower(part)]
	if f == nil {
		return errors.New("a part is missing")
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	d := xml.NewDecoder(r)
	d.CharsetReader = charset.NewReaderLabel
	var open []*node
	for {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) && len(open) == 0 {
			return nil
		} else if err != nil {
			return err
		}
		last := len(open) - 1
		switch t := token.(type) {
		case xml.StartElement:
			if last >= 0 || name == "" || t.Name.Local == name {
				open = append(open, &node{name: t.Name.Local, attrs: t.Attr})
			}
		case xml.CharData:
			if last >= 0 && len(open[last].children) == 0 {
				open[last].text += string(t)
			}
		case xml.EndElement:
			if last > 0 {
				open[last-1].children = append(open[last-1].children, open[last])
			} else if last == 0 && !yield(open[0]) {
				return nil
			}
			open = open[:max(last, 0)]
		}
	}
}

// tree returns a whole part, or an empty node for the part "".
func (a *archive) tree(part string) *node {
	root := &node{}
	for root = range a.elements(part, "") { //nolint:revive // reading to the end checks the checksum
	}
	return root
}

// find follows a path of names, and returns nil if it leads nowhere. A nil node has nothing in it.
func (n *node) find(names ...string) *node {
	if n == nil || len(names) == 0 {
		return n
	}
	for _, c := range n.children {
		if c.name == names[0] {
			return c.find(names[1:]...)
		}
	}
	return nil
}

// all returns the outermost descendants with a name.
func (n *node) all(name string) (found []*node) {
	if n == nil {
		return nil
	}
	for _, c := range n.children {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, c.all(name)...)
		}
	}
	return found
}

// attr returns the last attribute of a name, so that r:id wins over the id before it.
func (n *node) attr(name string) (value string) {
	if n == nil {
		return ""
	}
	for _, a := range n.attrs {
		if a.Name.Local == name && (value == "" || a.Name.Space != "") {
			value = a.Value
		}
	}
	return value
}

func (n *node) content() string {
	if n == nil {
		return ""
	}
	return n.text
}

func isTrue(value string) bool { return value == "1" || value == "true" }

type relation struct{ kind, target string }

// relations are what a part points to, by id. A target is a part's name or an outside address.
type relations map[string]relation

func (a *archive) relations(part string) relations {
	dir, base := path.Split(part)
	list, found := dir+"_rels/"+base+".rels", relations{}
	if a.parts[strings.ToLower(list)] == nil {
		return found
	}
	for _, r := range a.tree(list).children {
		target := r.attr("Target")
		if r.attr("TargetMode") != "External" {
			if plain, err := url.PathUnescape(target); err == nil && a.parts[strings.ToLower(path.Join(dir, target))] == nil {
				target = plain
			}
			if !path.IsAbs(target) {
				target = path.Join(dir, target)
			}
			target = strings.TrimPrefix(target, "/")
		}
		found[r.attr("Id")] = relation{path.Base(r.attr("Type")), target}
	}
	return found
}

func (rs relations) ofType(kind string) string {
	for _, r := range rs {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}

func link(text, address string) string {
	if address == "" || strings.TrimSpace(text) == "" || text == address {
		return text
	}
	return "[" + text + "](" + address + ")"
}
