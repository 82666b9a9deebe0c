package fetch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/office"
	"hearth/internal/office/webpage"
	"hearth/internal/picture"
	"hearth/internal/store"
)

// kind is how a download is shown to the model.
type kind int

const (
	textKind kind = iota
	pageKind
	imageKind
	documentKind
)

// classify returns the kind of a body and the Content-Type to decode it by, or
// refuses it. It looks at the body's start only if the server names no type.
func classify(contentType string, body *bufio.Reader) (kind, string, error) {
	media, params, _ := mime.ParseMediaType(contentType)
	if media == "" || strings.HasSuffix(media, "/octet-stream") {
		start, _ := body.Peek(512) // a short body is as good, and a failure returns on reading
		media, _, _ = strings.Cut(http.DetectContentType(start), ";")
	}
	family, name, _ := strings.Cut(media, "/")
	syntax := strings.TrimPrefix(name[strings.LastIndexByte(name, '+')+1:], "x-")
	textual := family == "text"
	switch syntax {
	case "json", "jsonl", "ndjson", "xml", "yaml", "toml", "javascript", "sh", "sql":
		textual = true
	}
	switch {
	case media == "text/html", media == "application/xhtml+xml":
		return pageKind, contentType, nil
	case textual:
		return textKind, "text/plain; charset=" + cmp.Or(params["charset"], "utf-8"), nil
	case family == "image":
		return imageKind, contentType, nil
	case syntax == "pdf", syntax == "zip", name == "msword", strings.HasPrefix(name, "vnd.ms-"), strings.HasPrefix(name, "vnd.openxmlformats-"):
		return documentKind, contentType, nil
	}
	what := "a kind of file"
	if family == "audio" || family == "video" {
		what = "a recording"
	}
	return 0, "", chat.Problemf(chat.ErrInvalid, "The address holds %s, which web_fetch cannot read. Look for a web page, document or image instead.", what)
}

// read returns a page or a document as Markdown, and any other text as it is.
func (f *fetcher) read(ctx context.Context, d download) (string, error) {
	const empty = "The address holds no text. It may need JavaScript or a login; try another source."
	if len(d.data) == 0 {
		return empty, nil
	}
	if d.kind == documentKind {
		if d.cutAt > 0 {
			return "", tooLarge(d.cutAt)
		}
		return office.Text(ctx, d.address.Path, d.data)
	}
	decoded, err := charset.NewReader(bytes.NewReader(d.data), d.contentType)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(decoded)
	if err != nil {
		return "", err
	}
	p := webpage.Page{Text: strings.TrimPrefix(string(data), "\uFEFF")}
	if d.kind == pageKind {
		if err := f.converting.Acquire(ctx, 1); err != nil {
			return "", err
		}
		defer f.converting.Release(1)
		if p, err = webpage.Convert(p.Text, d.address); err != nil {
			return "", err
		}
	}
	var head string // notes go here, where the model sees them without paging to the end
	if p.Title != "" {
		head = "# " + p.Title + "\n\n"
	}
	if p.Cut {
		head += "[This is only the start: the page has too many elements to read whole.]\n\n"
	} else if d.cutAt > 0 {
		head += fmt.Sprintf("[This is only the start: the rest is past the %s of the setting fetch.limit.]\n\n", d.cutAt)
	}
	return head + cmp.Or(p.Text, empty), nil
}

func (f *fetcher) keepImage(ctx context.Context, scope chat.Scope, d download) ([]chat.Attachment, error) {
	if d.cutAt > 0 {
		return nil, tooLarge(d.cutAt)
	}
	img, err := picture.Fit(d.data)
	if err != nil {
		return nil, err
	}
	id, err := f.db.PutBlob(ctx, scope, store.Blob{Type: img.Type, Data: img.Data})
	if err != nil {
		return nil, err
	}
	return []chat.Attachment{{Blob: id}}, nil
}

func tooLarge(limit config.Size) error {
	return chat.Problemf(chat.ErrTooLarge, "The file is larger than the %s of the setting fetch.limit. Look for a smaller one.", limit)
}
