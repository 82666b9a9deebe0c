// Package client calls Hearth's HTTP API, for the commands and for tests.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Client is one person's access to one server.
type Client struct {
	URL   string
	Token string
	http  http.Client
}

// New returns a client that uses no proxy.
func New(url, token string) *Client {
	return &Client{URL: url, Token: token, http: http.Client{Transport: &http.Transport{DisableCompression: true}}}
}

// Close drops idle connections, so that the server need not wait for them.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// ErrLost is wrapped by the errors of a connection that could not be made, or broke.
var ErrLost = errors.New("lost the connection to Hearth")

func lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", ErrLost, err)
}

// Error is the server's refusal. Its text is for a person.
type Error struct {
	Status int
	Detail string
	Errors []struct{ Message, Location string }
}

func (e *Error) Error() string {
	var causes []string
	for _, each := range e.Errors {
		causes = append(causes, strings.TrimPrefix(each.Location+": "+each.Message, ": "))
	}
	if causes != nil {
		return e.Detail + ": " + strings.Join(causes, "; ")
	}
	return e.Detail
}

// NotFound reports whether err is the server's 404.
func NotFound(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == http.StatusNotFound
}

// Path joins the parts of a path under /api, keeping each part plain text.
func Path(parts ...string) string {
	path := []string{"/api"}
	for _, p := range parts {
		path = append(path, url.PathEscape(p))
	}
	return strings.Join(path, "/")
}

// Open sends a request, and returns the body of a successful reply.
func (c *Client) Open(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, body)
	if err != nil {
		return nil, err
	}
	if sized, ok := body.(*io.SectionReader); ok { // so that the server can refuse it before it is sent
		req.ContentLength = sized.Size()
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, lost(ctx, err)
	}
	if resp.StatusCode < 300 {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	refusal := &Error{Status: resp.StatusCode, Detail: "the server answered " + resp.Status}
	_ = json.NewDecoder(resp.Body).Decode(refusal) // the status is all that some replies have
	return nil, refusal
}

// Do sends in, as it is if it is an io.Reader and else as JSON, and decodes the reply into out. Either may be nil.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) error {
	body, raw := in.(io.Reader)
	if in != nil && !raw {
		data, err := json.Marshal(in)
		if err != nil {
			return err
		}
		body = bytes.NewReader(data)
	}
	reply, err := c.Open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer reply.Close()
	data, err := io.ReadAll(reply)
	if err != nil {
		return lost(ctx, err)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(data, out)
}
