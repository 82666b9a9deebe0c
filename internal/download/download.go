// Package download fetches large files whose digests are known, such as models.
package download

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	stallLimit = time.Minute
	lockPoll   = 200 * time.Millisecond
)

// Spec says where a file is and what it must be. All fields are required.
type Spec struct {
	URL    string
	SHA256 string // in hex
	Size   int64
}

// errWrongFile marks bytes that are of no use to a later try.
var errWrongFile = errors.New("it is not the expected file")

// File makes sure that path holds the file. It returns at once if path exists,
// as a download only gets that name once it is verified. An interrupted download
// is resumed by the next call. Callers that want the same path, in any process,
// wait for each other. progress may be nil; it is called often, by the caller's
// goroutine.
func File(ctx context.Context, spec Spec, path string, progress func(done, total int64)) error {
	return fetch(ctx, spec, path, progress, stallLimit)
}

func fetch(ctx context.Context, spec Spec, path string, progress func(done, total int64), stall time.Duration) error {
	if exists(path) {
		return nil
	}
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	t := transfer{Spec: spec, path: path, progress: progress, stall: stall}
	err := t.run(ctx)
	if err == nil {
		return nil
	}
	return fmt.Errorf("download %s: %w; %s", filepath.Base(path), err, t.advice(err))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// transfer is one try at one file.
type transfer struct {
	Spec
	path     string
	progress func(done, total int64)
	stall    time.Duration
}

func (t transfer) partial() string { return t.path + ".part" }

func (t transfer) advice(err error) string {
	_, local := errors.AsType[*os.PathError](err)
	switch {
	case isDiskFull(err):
		return fmt.Sprintf("free up to %d MB on the disk of %s, or set HEARTH_MODELS to another folder, and try again", t.Size/1e6+1, filepath.Dir(t.path))
	case local:
		return "set HEARTH_MODELS to a folder that Hearth can write"
	case errors.Is(err, errWrongFile):
		return fmt.Sprintf("check HF_ENDPOINT and any proxy, or save the file with SHA-256 %s as %s yourself", t.SHA256, t.path)
	}
	return "check the connection and HF_ENDPOINT and try again to resume, or save the file as " + t.path + " yourself"
}

func (t transfer) run(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(t.path), 0o755); err != nil {
		return err
	}
	lock := flock.New(t.path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	if !exists(t.path) {
		if err := t.complete(ctx); err != nil {
			if errors.Is(err, errWrongFile) {
				_ = os.Remove(t.partial())
			}
			return err
		}
	}
	// Whoever locks a new file of this name finds the download done, so it may go.
	_ = os.Remove(lock.Path())
	return nil
}

// complete fills and verifies the partial file, and gives it its name.
func (t transfer) complete(ctx context.Context) error {
	file, err := os.OpenFile(t.partial(), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	have, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	err = t.fill(ctx, file, have)
	if have > 0 && errors.Is(err, errWrongFile) { // the old bytes may be the bad ones
		err = t.fill(ctx, file, 0)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(t.partial(), t.path)
}

// fill keeps the first have bytes of file, adds the rest and checks the whole.
func (t transfer) fill(ctx context.Context, file *os.File, have int64) error {
	if have < t.Size {
		if err := t.receive(ctx, file, have); err != nil {
			return err
		}
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, t.Size+1)); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); !strings.EqualFold(got, t.SHA256) {
		return fmt.Errorf("%w: its SHA-256 is %s", errWrongFile, got)
	}
	return nil
}

func (t transfer) receive(ctx context.Context, file *os.File, have int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.stall, func() { cancel(fmt.Errorf("nothing arrived for %s", t.stall)) })
	defer watchdog.Stop()

	body, have, err := t.request(ctx, have)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := file.Truncate(have); err != nil {
		return err
	}
	t.progress(have, t.Size)
	for buf := make([]byte, 256<<10); ; {
		watchdog.Reset(t.stall)
		n, readErr := body.Read(buf)
		if have+int64(n) > t.Size {
			return fmt.Errorf("%w: it has more than %d bytes", errWrongFile, t.Size)
		}
		if _, err := file.WriteAt(buf[:n], have); err != nil {
			return err
		}
		have += int64(n)
		t.progress(have, t.Size)
		switch {
		case have == t.Size:
			return nil
		case readErr != nil:
			return fmt.Errorf("stopped at %d of %d bytes: %w", have, t.Size, readErr)
		}
	}
}

// request asks for the bytes after have. The answer starts at from, as a server
// may ignore the range.
func (t transfer) request(ctx context.Context, have int64) (body io.ReadCloser, from int64, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.URL, nil)
	if err != nil {
		return nil, 0, err
	}
	req.Header.Set("Accept-Encoding", "identity")
	if have > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, 0, err
	}
	if resp.StatusCode == http.StatusPartialContent {
		from = have
	}
	switch {
	case resp.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		err = fmt.Errorf("%w: it has fewer than %d bytes", errWrongFile, t.Size)
	case resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusPartialContent:
		err = fmt.Errorf("%s answered %s", req.URL.Redacted(), resp.Status)
	case resp.ContentLength >= 0 && from+resp.ContentLength != t.Size:
		err = fmt.Errorf("%w: it has %d bytes, not %d", errWrongFile, from+resp.ContentLength, t.Size)
	default:
		return resp.Body, from, nil
	}
	resp.Body.Close()
	return nil, 0, err
}
