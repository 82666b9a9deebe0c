// Package office reads documents as Markdown. Its errors are a chat.Problem
// that names the cause and quotes nothing from the file.
//
// Every format but plain text is parsed in a child process, a second run of
// this program, whose time, memory and output are limited.
package office

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"hearth/chat"
	"hearth/internal/office/webpage"
)

// format is what the first bytes of a file say about it.
type format string

const (
	pdfFormat      format = "pdf"
	zipFormat      format = "zip"
	compoundFormat format = "compound" // the container of old and of encrypted Office files
	htmlFormat     format = "html"
	csvFormat      format = "csv"
	textFormat     format = "text"
	binaryFormat   format = "binary"
)

// sniff tells a file's format. The name only chooses among the kinds of text.
func sniff(name string, data []byte) format {
	start := data[:min(len(data), 1024)]
	bare := bytes.TrimLeft(start, "\uFEFF \t\r\n")
	switch {
	case bytes.HasPrefix(bare, []byte("%PDF-")):
		return pdfFormat
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return zipFormat
	case bytes.HasPrefix(start, []byte("\xD0\xCF\x11\xE0")):
		return compoundFormat
	case !strings.HasPrefix(http.DetectContentType(start), "text/") && (!utf8.Valid(data) || bytes.IndexByte(start, 0) >= 0):
		return binaryFormat
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv":
		return csvFormat
	case ".html", ".htm", ".xhtml":
		return htmlFormat
	}
	if lower := bytes.ToLower(bare); bytes.HasPrefix(lower, []byte("<!doctype html")) || bytes.HasPrefix(lower, []byte("<html")) {
		return htmlFormat
	}
	return textFormat
}

// IsDocument reports whether a file that begins with start is a PDF or an
// Office file, whose bytes mean nothing as text.
func IsDocument(start []byte) bool {
	f := sniff("", start)
	return f == pdfFormat || f == zipFormat || f == compoundFormat
}

// Text returns a PDF, DOCX, XLSX, PPTX, CSV, HTML or text file as Markdown.
// The bytes decide the type; the name only marks a text as CSV or HTML. A
// result that is not the whole document begins with a note in square brackets.
func Text(ctx context.Context, name string, data []byte) (string, error) {
	switch f := sniff(name, data); f {
	case binaryFormat:
		return "", unknownKind()
	case compoundFormat:
		return "", compoundProblem(data)
	case textFormat:
		return decode(data)
	default:
		return parseInChild(ctx, f, data)
	}
}

// parse is what the child does.
func parse(f format, data []byte) (string, error) {
	switch f {
	case pdfFormat:
		return readPDF(data)
	case zipFormat:
		return readArchive(data)
	}
	text, err := decode(data)
	if err != nil {
		return "", err
	}
	if f == csvFormat {
		return readCSV(text)
	}
	page, err := webpage.Convert(text, nil)
	if page.Title != "" {
		page.Text = "# " + page.Title + "\n\n" + page.Text
	}
	if page.Cut {
		page.Text = cutNote + page.Text
	}
	return page.Text, err
}

func decode(data []byte) (string, error) {
	label := "text/plain"
	if utf8.Valid(data) { // the library would judge by the first kilobyte
		label += "; charset=utf-8"
	}
	encoding, _, _ := charset.DetermineEncoding(data, label)
	var text strings.Builder
	text.Grow(len(data))
	_, err := io.Copy(&text, encoding.NewDecoder().Reader(bytes.NewReader(data)))
	return strings.TrimPrefix(text.String(), "\uFEFF"), err
}

func invalid(text string) error { return &chat.Problem{Kind: chat.ErrInvalid, Text: text} }

func unknownKind() error {
	return invalid("The file holds binary data, such as NUL bytes, and is not a kind that can be read: those are PDF, DOCX, XLSX, PPTX, CSV, HTML and plain text.")
}

func damaged() error {
	return invalid("The file is damaged or incomplete. Save or download it again.")
}

func compoundProblem(data []byte) error {
	if bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00")) {
		return invalid("The file is encrypted with a password. Save a copy without one.")
	}
	return invalid("The file is in an old Office format (.doc, .xls or .ppt). Save it as .docx, .xlsx or .pptx.")
}
