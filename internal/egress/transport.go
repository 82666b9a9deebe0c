package egress

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/transform"

	"hearth/chat"
)

const mask = "[secret]"

// Transport returns a guarded transport that adds each secret to the HTTPS
// requests for its own host, and takes the values out of the answers.
func (s *Service) Transport(secrets ...NamedSecret) http.RoundTripper { return signing{s, secrets} }

type signing struct {
	service *Service
	secrets []NamedSecret
}

func (t signing) RoundTrip(req *http.Request) (*http.Response, error) {
	next := t.service.guard.Client().Transport
	host, _ := Host(req.URL.Host) // a bad one is no secret's
	signed := req.Clone(req.Context())
	var hidden redactor
	for _, secret := range t.secrets {
		if secret.Host != host || req.URL.Scheme != "https" {
			continue
		}
		value, err := t.service.value(secret)
		if err != nil {
			return nil, err
		}
		signed.Header.Set(secret.Header, strings.ReplaceAll(secret.Format, placeholder, value))
		for _, spelling := range []string{value, url.QueryEscape(value), strings.ReplaceAll(value, "/", `\/`), base64.RawStdEncoding.EncodeToString([]byte(value))} {
			hidden.secrets = append(hidden.secrets, []byte(spelling))
		}
	}
	if hidden.secrets == nil {
		return next.RoundTrip(req)
	}
	// Each of these could bring the value back in pieces, or in a form that cannot be searched.
	for _, name := range []string{"Accept-Encoding", "Range", "Upgrade", "Connection"} {
		signed.Header.Del(name)
	}
	resp, err := next.RoundTrip(signed)
	if err != nil {
		return nil, err
	}
	if coding := resp.Header.Get("Content-Encoding"); coding != "" && coding != "identity" && resp.Body != http.NoBody && req.Method != http.MethodHead {
		resp.Body.Close()
		return nil, chat.Problemf(chat.ErrUnavailable, "The server used a compression that was not asked for, so its answer cannot be checked for the secret.")
	}
	for _, values := range resp.Header {
		for i := range values {
			values[i], _, _ = transform.String(hidden, values[i]) // a redactor cannot fail
		}
	}
	resp.Header.Del("Content-Length")
	// A copy, as the transport fills in the trailers of the original.
	clean := *resp
	clean.Request, clean.ContentLength, clean.Trailer = req, -1, nil
	clean.Body = struct {
		io.Reader
		io.Closer
	}{transform.NewReader(resp.Body, hidden), resp.Body}
	return &clean, nil
}

// redactor masks secrets in a stream, wherever its pieces are cut.
type redactor struct {
	transform.NopResetter
	secrets [][]byte
}

func (r redactor) Transform(dst, src []byte, atEOF bool) (wrote, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		out, n := rest[:1], 1
		for _, secret := range r.secrets {
			switch {
			case secret[0] != rest[0]:
			case bytes.HasPrefix(rest, secret):
				out, n = []byte(mask), max(n, len(secret))
			case !atEOF && bytes.HasPrefix(secret, rest):
				return wrote, read, transform.ErrShortSrc
			}
		}
		if len(dst)-wrote < len(out) {
			return wrote, read, transform.ErrShortDst
		}
		wrote, read = wrote+copy(dst[wrote:], out), read+n
	}
	return wrote, read, nil
}
