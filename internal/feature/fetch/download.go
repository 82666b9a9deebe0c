package fetch

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"hearth/chat"
	"hearth/internal/config"
)

// download is a server's answer.
type download struct {
	kind        kind
	contentType string
	address     *url.URL // after redirects
	data        []byte
	cutAt       config.Size // the limit, if there was more
}

// parseAddress reads an address as people type it. No scheme means https.
func parseAddress(text string) (*url.URL, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), " ", "%20")
	scheme, _, found := strings.Cut(text, "://")
	schemeless := !found || strings.ContainsAny(scheme, "/?#")
	if schemeless {
		text = "https://" + strings.TrimPrefix(text, "//")
	}
	u, err := url.Parse(text)
	// With no scheme, mailto:ann@example.com would read as a login to example.com.
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || schemeless && u.User != nil {
		return nil, chat.Problemf(chat.ErrInvalid, "That is not a web address. Give one that starts with https:// or http://.")
	}
	return u, nil
}

func (f *fetcher) download(ctx context.Context, client *http.Client, address *url.URL) (download, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	resp, err := get(ctx, client, address)
	if err != nil {
		return download{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return download{}, statusProblem(resp.StatusCode)
	}
	// net/http has undone gzip, the one encoding that it asks for.
	if e := resp.Header.Get("Content-Encoding"); e == "br" || e == "zstd" || e == "deflate" {
		return download{}, chat.Problemf(chat.ErrUnavailable, "The server used a compression that was not asked for. Try another source.")
	}
	body := bufio.NewReader(resp.Body)
	d := download{address: resp.Request.URL}
	if d.kind, d.contentType, err = classify(resp.Header.Get("Content-Type"), body); err != nil {
		return download{}, err
	}
	limit := f.settings.Get().Limit
	if (d.kind == imageKind || d.kind == documentKind) && resp.ContentLength > int64(limit) {
		return download{}, tooLarge(limit)
	}
	if d.data, err = io.ReadAll(io.LimitReader(body, int64(limit)+1)); err != nil {
		return download{}, networkProblem(err)
	}
	if int64(len(d.data)) > int64(limit) {
		d.data, d.cutAt = d.data[:limit], limit
	}
	return d, nil
}

func get(ctx context.Context, client *http.Client, address *url.URL) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, networkProblem(err)
	}
	req.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Hearth)")
	req.Header.Set("Accept", "text/markdown, text/html;q=0.9, image/jpeg;q=0.8, image/png;q=0.8, */*;q=0.5")

	check, redirected := client.CheckRedirect, false
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		redirected = true
		return check(req, via)
	}
	resp, err := client.Do(req)
	switch {
	case err == nil:
		return resp, nil
	case redirected && errors.Is(err, chat.ErrForbidden): // the guard's text names the host, which the server chose
		return nil, chat.Problemf(chat.ErrForbidden,
			"The address redirects to one that is private or not on the web, which tools may not reach. The owner can allow a private one in the setting fetch.allow.")
	}
	return nil, networkProblem(err)
}

// networkProblem words err afresh, as the errors of net/http quote addresses, headers and certificates.
func networkProblem(err error) error {
	if problem, ok := errors.AsType[*chat.Problem](err); ok {
		return problem
	}
	text := "The connection failed or broke off. Check the address, or try again later."
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		text = "The server took too long to answer. Try again later, or try another source."
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		text = "The site's name could not be looked up. Check its spelling, and that this machine is online."
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		text = "The site's certificate is expired, untrusted or for another name. Try another source."
	} else if errors.Is(err, http.ErrSchemeMismatch) {
		text = "The server does not speak HTTPS. Try the address with http://."
	}
	return &chat.Problem{Kind: chat.ErrUnavailable, Text: text}
}

func statusProblem(code int) error {
	kind, advice := chat.ErrUnavailable, "Try again later, or try another source."
	switch code {
	case http.StatusNotFound, http.StatusGone:
		kind, advice = chat.ErrNotFound, "There is no such page; check the address."
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden:
		kind, advice = chat.ErrForbidden, "The site wants a login or turns programs away; try another source."
	case http.StatusTooManyRequests:
		kind, advice = chat.ErrTooOften, "The site wants fewer requests; wait before trying again."
	}
	return chat.Problemf(kind, "The server answered with status %d. %s", code, advice)
}
