package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hearth/model"
)

// fault is what a server said of a failure, in whichever shape it chose.
type fault struct {
	message    string
	labels     string // its type, code and the like
	status     int    // as the body gives it
	window     int
	wait       time.Duration
	structured bool // the body was JSON with a message
}

// Failure classes an error that came inside a stream. It takes the error's own JSON, or the whole event.
func Failure(data []byte) error { return parseFault(data).classed(0) }

func refusal(resp *http.Response, body []byte) error {
	if target, err := resp.Location(); err == nil && resp.StatusCode < http.StatusBadRequest {
		text := fmt.Sprintf("the server redirects to %s://%s%s; if you trust it, set that address", target.Scheme, target.Host, target.Path)
		return &model.Error{Class: model.NoModel, Message: text}
	}
	f := parseFault(body)
	f.message = fmt.Sprintf("%s (HTTP %d)", cmp.Or(f.message, http.StatusText(resp.StatusCode)), resp.StatusCode)
	f.wait = cmp.Or(retryAfter(resp.Header), f.wait)
	return f.classed(resp.StatusCode)
}

func (f fault) classed(status int) error {
	words := strings.ToLower(f.message + " " + f.labels)
	e := &model.Error{Class: classify(cmp.Or(status, f.status), words), Message: f.message}
	if e.Class == model.ContextFull {
		e.Window = cmp.Or(f.window, namedWindow(words))
	}
	if e.Class.Temporary() {
		e.RetryAfter = cmp.Or(f.wait, namedWait(words))
	}
	return e
}

func parseFault(data []byte) fault {
	var f fault
	f.read(data, 0)
	if f.structured = f.message != ""; !f.structured {
		f.message = plain(data)
	}
	return f
}

// read gathers the fields of an error, however it is wrapped: in "error" or
// "detail", in a list, or as JSON inside a string, which is how proxies pass one on.
func (f *fault) read(data []byte, depth int) {
	var (
		text string
		list []json.RawMessage
		body struct {
			Error, Message, Detail, Details json.RawMessage
			Type, Code, Status, Param       Verbatim
			Metadata                        struct{ Raw json.RawMessage }
			Window                          int    `json:"n_ctx"`
			RetryDelay                      string `json:"retryDelay"`
		}
	)
	switch {
	case depth > 6 || !Present(data):
	case json.Unmarshal(data, &text) == nil:
		before := f.message
		if f.read([]byte(text), depth+1); f.message == before && !strings.Contains(before, text) {
			f.message = strings.TrimPrefix(before+": "+plain([]byte(text)), ": ")
		}
	case json.Unmarshal(data, &list) == nil:
		for _, item := range list[:min(len(list), 8)] {
			f.read(item, depth+1)
		}
	case json.Unmarshal(data, &body) == nil:
		f.labels += fmt.Sprintln(body.Type, body.Code, body.Status, body.Param)
		f.window = cmp.Or(body.Window, f.window)
		f.wait = cmp.Or(duration(body.RetryDelay), f.wait)
		if code, _ := strconv.Atoi(string(body.Code)); code >= 400 && code < 600 {
			f.status = code
		}
		for _, inner := range []json.RawMessage{body.Error, body.Message, body.Detail, body.Details, body.Metadata.Raw} {
			f.read(inner, depth+1)
		}
	}
}

// plain returns a body as text. Of a web page it keeps the title, or else the words.
func plain(body []byte) string {
	body = bytes.TrimSpace(body[:min(len(body), maxFailure)])
	if !bytes.HasPrefix(body, []byte("<")) {
		return string(body)
	}
	if title := regexp.MustCompile(`(?i)<title[^>]*>([^<]+)`).FindSubmatch(body); title != nil {
		return html.UnescapeString(string(title[1]))
	}
	markup := regexp.MustCompile(`(?is)<script.*?</script>|<style.*?</style>|<[^>]*>`)
	return html.UnescapeString(string(markup.ReplaceAll(body, []byte(" "))))
}

func retryAfter(h http.Header) time.Duration {
	if ms := cmp.Or(h.Get("Retry-After-Ms"), h.Get("X-Ms-Retry-After-Ms")); duration(ms+"ms") > 0 {
		return duration(ms + "ms")
	}
	value := h.Get("Retry-After")
	until, err := http.ParseTime(value)
	if err != nil {
		return cmp.Or(duration(value), duration(value+"s"))
	}
	// The server's clock set the date, so it also says how far off that is.
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return max(until.Sub(now), 0)
	}
	return max(time.Until(until), 0)
}

// duration returns zero for anything but a positive duration.
func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return max(d, 0)
}
