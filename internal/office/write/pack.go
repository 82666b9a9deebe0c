package write

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"embed"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

//go:embed templates
var templates embed.FS

const (
	schemas    = "http://schemas.openxmlformats.org/"
	relations  = schemas + "officeDocument/2006/relationships"
	officeType = "application/vnd.openxmlformats-officedocument."
)

// emu turns points into the unit of drawings.
func emu(points float64) int { return int(points * 12700) }

// pack builds an Office Open XML package. Its first failure is kept for close.
type pack struct {
	out   bytes.Buffer
	zip   *zip.Writer
	types strings.Builder
	rels  map[string][]string // by the part that has them; "" is the package
	media int
	err   error
}

func newPack(main, title string) *pack {
	p := &pack{rels: map[string][]string{}}
	p.zip = zip.NewWriter(&p.out)
	p.zip.RegisterCompressor(zip.Deflate, fastDeflate())
	p.relate("", "officeDocument", main)
	p.relation("", schemas+"package/2006/relationships/metadata/core-properties", `Target="docProps/core.xml"`)
	p.file("docProps/core.xml", p.fill("core.xml", "title", escape(title)))
	p.types.WriteString(`<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>`)
	return p
}

// fastDeflate serves one archive, whose parts are written one after another.
func fastDeflate() zip.Compressor {
	w, err := flate.NewWriter(nil, flate.BestSpeed)
	return func(out io.Writer) (io.WriteCloser, error) {
		w.Reset(out)
		return w, err
	}
}

// fill returns a template with each {{name}} replaced, given pairs of a name and its XML.
func (p *pack) fill(template string, pairs ...string) string {
	text, err := templates.ReadFile("templates/" + template)
	p.err = errors.Join(p.err, err)
	for i := 0; i < len(pairs); i += 2 {
		pairs[i] = "{{" + pairs[i] + "}}"
	}
	return strings.NewReplacer(pairs...).Replace(string(text))
}

func (p *pack) file(name, content string) {
	w, err := p.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
	if err == nil && !strings.Contains(name, "/media/") {
		_, err = io.WriteString(w, xml.Header)
	}
	if err == nil {
		_, err = io.WriteString(w, content)
	}
	p.err = errors.Join(p.err, err)
}

// part adds XML of a kind such as "wordprocessingml.styles".
func (p *pack) part(name, kind, content string) {
	fmt.Fprintf(&p.types, `<Override PartName="/%s" ContentType="%s%s+xml"/>`, name, officeType, kind)
	p.file(name, content)
}

func (p *pack) relation(from, kind, target string) (id string) {
	id = fmt.Sprint("rId", len(p.rels[from])+1)
	p.rels[from] = append(p.rels[from], fmt.Sprintf(`<Relationship Id="%s" Type="%s" %s/>`, id, kind, target))
	return id
}

// relate points from one part to another, and returns the pointer's id.
func (p *pack) relate(from, kind, to string) string {
	if inner, ok := strings.CutPrefix(to, path.Dir(from)+"/"); ok {
		to = inner
	} else if _, inner, _ = strings.Cut(to, "/"); from != "" { // no part is more than two folders deep
		to = "../" + inner
	}
	return p.relation(from, relations+"/"+kind, `Target="`+to+`"`)
}

func (p *pack) link(from, address string) string {
	return p.relation(from, relations+"/hyperlink", `Target="`+escape(address)+`" TargetMode="External"`)
}

func (p *pack) image(from string, f *figure) string {
	p.media++
	top, _, _ := strings.Cut(from, "/")
	name := fmt.Sprintf("%s/media/image%d.%s", top, p.media, f.format)
	p.file(name, string(f.data))
	return p.relate(from, "image", name)
}

func (p *pack) close() ([]byte, error) {
	for _, from := range slices.Sorted(maps.Keys(p.rels)) {
		dir, base := path.Split(from)
		p.file(dir+"_rels/"+base+".rels", `<Relationships xmlns="`+schemas+`package/2006/relationships">`+strings.Join(p.rels[from], "")+`</Relationships>`)
	}
	p.file("[Content_Types].xml", p.fill("types.xml", "parts", p.types.String()))
	err := errors.Join(p.err, p.zip.Close())
	return p.out.Bytes(), err
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder does not fail
	return out.String()
}

// when returns text if on is set, and otherwise nothing.
func when(on bool, text string) string {
	if on {
		return text
	}
	return ""
}
