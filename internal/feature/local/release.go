package local

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"hearth/internal/download"
)

// assetEnding returns how the name of llama.cpp's archive for a system ends, or "" if Hearth takes none.
func assetEnding(goos, goarch string) string {
	system := map[string]string{"linux": "ubuntu", "darwin": "macos"}[goos]
	processor := map[string]string{"amd64": "x64", "arm64": "arm64"}[goarch]
	if system == "" || processor == "" {
		return ""
	}
	return "-bin-" + system + "-" + processor + ".tar.gz"
}

// findRelease returns the archive of the latest release. A numbered version has
// no archives of its own, only a file that names the build that it stands for.
func findRelease(ctx context.Context, releases, ending string) (download.Spec, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	releases = strings.TrimRight(releases, "/")
	assets, err := listAssets(ctx, releases+"/latest")
	if err != nil {
		return download.Spec{}, err
	}
	if pointer, ok := findAsset(assets, "nightly-tag.txt"); ok {
		tag, err := get(ctx, pointer.URL)
		if err == nil {
			assets, err = listAssets(ctx, releases+"/tags/"+url.PathEscape(strings.TrimSpace(string(tag))))
		}
		if err != nil {
			return download.Spec{}, err
		}
	}
	a, ok := findAsset(assets, ending)
	if !ok {
		return download.Spec{}, fmt.Errorf("the latest release has no file *%s", ending)
	}
	spec := download.Spec{URL: a.URL, Size: a.Size, SHA256: strings.TrimPrefix(a.Digest, "sha256:")}
	if !verifiable(spec) {
		return spec, fmt.Errorf("no SHA-256 is published for %s, so it was not downloaded", a.Name)
	}
	return spec, nil
}

type asset struct {
	Name   string `json:"name"`
	URL    string `json:"browser_download_url"`
	Size   int64  `json:"size"`
	Digest string `json:"digest"`
}

func findAsset(assets []asset, ending string) (asset, bool) {
	for _, a := range assets {
		if strings.HasSuffix(a.Name, ending) {
			return a, true
		}
	}
	return asset{}, false
}

func listAssets(ctx context.Context, url string) ([]asset, error) {
	var release struct {
		Assets []asset `json:"assets"`
	}
	body, err := get(ctx, url)
	if err == nil {
		err = json.Unmarshal(body, &release)
	}
	return release.Assets, err
}

func get(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", req.URL.Redacted(), resp.Status)
	}
	return io.ReadAll(io.LimitReader(resp.Body, 4<<20))
}

const maxUnpacked = 2 << 30

// unpack writes an archive's files and links under dir, and returns the path of its llama-server.
func unpack(archive, dir string) (program string, err error) {
	file, err := os.Open(archive)
	if err != nil {
		return "", err
	}
	defer file.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	for entries, room := tar.NewReader(plain), int64(maxUnpacked); ; {
		entry, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF) && program == "":
			return "", errors.New("it holds no " + programName)
		case errors.Is(err, io.EOF):
			return program, nil
		case err != nil:
			return "", err
		case entry.Size > room:
			return "", fmt.Errorf("it holds more than %d GiB", maxUnpacked>>30)
		}
		room -= entry.Size
		if err := extract(root, entry, entries); err != nil {
			return "", err
		}
		if entry.Typeflag == tar.TypeReg && filepath.Base(entry.Name) == programName {
			program = filepath.Join(dir, entry.Name)
		}
	}
}

// extract writes one entry. root keeps every write inside, and a link may only point downwards.
func extract(root *os.Root, entry *tar.Header, content io.Reader) error {
	if !filepath.IsLocal(entry.Name) || filepath.IsAbs(entry.Linkname) || strings.Contains(entry.Linkname, "..") {
		return fmt.Errorf("%.100q leads out of the archive", entry.Name)
	}
	if err := root.MkdirAll(filepath.Dir(entry.Name), 0o755); err != nil {
		return err
	}
	switch entry.Typeflag {
	case tar.TypeSymlink:
		return root.Symlink(entry.Linkname, entry.Name)
	case tar.TypeLink:
		return root.Link(entry.Linkname, entry.Name)
	case tar.TypeReg:
		file, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, entry.FileInfo().Mode()&0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}
	return nil
}
