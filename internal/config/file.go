package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hearth/chat"
)

// file is where a document lives and how it was saved, so that it is written back alike.
type file struct {
	path     string
	stamp    stamp
	encoding encoding.Encoding
	newline  string
}

// stamp changes when a file does. A missing file's is zero.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// readDocument reads a missing file as an empty one.
func readDocument(path string) (*document, error) {
	f := file{path: path, stamp: stampOf(path), encoding: encoding.Nop, newline: "\n"}
	var raw []byte
	r, err := os.Open(path)
	if err == nil {
		defer r.Close()
		raw, err = io.ReadAll(io.LimitReader(r, maxBytes+1))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fileError("read", path, err)
	}
	if len(raw) > maxBytes {
		return (&document{file: f}).broken(0, tooLarge), nil
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return nil, fileError("read", path, err)
	}
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		f.encoding = unicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	if strings.Contains(text, "\r\n") {
		f.newline = "\r\n"
	}
	return parse(f, strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")), nil
}

// write replaces the file atomically. It keeps its mode, and a link stays a link.
func (f file) write(text string) error {
	path := f.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	raw, err := f.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", f.newline)))
	if err == nil {
		err = maybe.WriteFile(path, raw, 0o600)
	}
	return fileError("write", path, err)
}

// makePrivate takes away others' access to the file, or notes that it could not.
func (d *document) makePrivate() {
	if d.stamp.mode&0o077 == 0 || runtime.GOOS == "windows" {
		return
	}
	if os.Chmod(d.path, d.stamp.mode&0o700) != nil {
		d.problems = append(d.problems, Problem{Where: d.where(0), Text: fmt.Sprintf("others can read this file; run chmod 600 %q", d.path)})
	}
}

func fileError(verb, path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC):
		return chat.Problemf(chat.ErrDiskFull, "Cannot %s %s: the disk is full. Free some space and try again.", verb, path)
	}
	return chat.Problemf(chat.ErrUnavailable, "Cannot %s %s (%v). Check its owner and permissions.", verb, path, err)
}
