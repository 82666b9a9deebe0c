package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hearth/internal/download"
)

// lookupTime bounds a question about a download.
const lookupTime = 30 * time.Second

// hubFile asks the hub what the file at url must be. For a large file it
// answers with a redirect to its storage, whose headers hold the size and the SHA-256.
func hubFile(ctx context.Context, url string) (download.Spec, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
	if err != nil {
		return download.Spec{}, err
	}
	req.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Timeout: lookupTime, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.Response.Header.Get("X-Linked-Etag") != "" || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil // the repository has a new name, or a mirror sends us to the hub
	}}
	resp, err := client.Do(req)
	if err != nil {
		return download.Spec{}, fmt.Errorf("%w; check the connection and HF_ENDPOINT, and try again", err)
	}
	resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return download.Spec{}, fmt.Errorf("there is no %s, or it needs a login (%s); check the name, or download it yourself and set local.model to its path", req.URL.Redacted(), resp.Status)
	}
	if resp.StatusCode >= http.StatusBadRequest {
		return download.Spec{}, fmt.Errorf("%s answered %s; try again later", req.URL.Host, resp.Status)
	}
	h := resp.Header
	spec := download.Spec{URL: url, SHA256: strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)}
	spec.Size, _ = strconv.ParseInt(cmp.Or(h.Get("X-Linked-Size"), h.Get("Content-Length")), 10, 64)
	if !verifiable(spec) {
		return spec, errors.New("the hub gives no size and SHA-256 to check it against; check HF_ENDPOINT, or download it yourself and set local.model to its path")
	}
	return spec, nil
}

func verifiable(spec download.Spec) bool {
	digest, err := hex.DecodeString(spec.SHA256)
	return err == nil && len(digest) == sha256.Size && spec.Size > 0
}
