package e2b

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var errFull = errors.New("the work folder is too large")

// folder keeps a work folder and its copy on a machine in step. Only what has
// changed on one side since the last sync is sent to the other, so files that
// something else writes here meanwhile are kept. The machine is not trusted.
type folder struct {
	machine *machine
	root    *os.Root
	most    int64

	mu            sync.Mutex
	local, remote stamps
}

// stamps maps a name to what tells whether it has changed.
type stamps map[string]string

// stamp matches what listing prints.
func stamp(info fs.FileInfo) string {
	kind := "f"
	switch info.Mode().Type() {
	case 0:
	case fs.ModeDir:
		return "d"
	case fs.ModeSymlink:
		kind = "l"
	default:
		return ""
	}
	return fmt.Sprintf("%s %d %o %d.%09d0", kind, info.Size(), info.Mode().Perm(), info.ModTime().Unix(), info.ModTime().Nanosecond())
}

const listing = `find . -mindepth 1 \( -type d -printf 'd/%P\0' \) -o \( -type f -o -type l \) -printf '%y %s %m %T@/%P\0'`

// since returns sorted names, so that a folder comes before what is in it.
func (now stamps) since(before stamps) (changed, gone []string) {
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if now[name] != before[name] {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if now[name] == "" || now[name][0] != before[name][0] {
			gone = append(gone, name)
		}
	}
	return changed, gone
}

func names(list []string) func(io.Writer) error {
	return func(w io.Writer) (err error) {
		for some := range slices.Chunk(list, 1000) {
			if _, err = io.WriteString(w, "./"+strings.Join(some, "\x00./")+"\x00"); err != nil {
				break
			}
		}
		return err
	}
}

func (f *folder) push(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := stamps{}
	err := fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." {
			if info, gone := entry.Info(); gone == nil && stamp(info) != "" {
				now[name] = stamp(info)
			}
		}
		return err
	})
	changed, gone := now.since(f.local)
	if err == nil && len(gone) > 0 {
		err = f.machine.shell(ctx, "xargs -0 rm -rf", names(gone), io.Discard)
	}
	if err == nil && len(changed) > 0 {
		err = f.machine.shell(ctx, "tar -xpf - --no-same-owner", func(w io.Writer) error { return f.pack(w, changed) }, io.Discard)
	}
	if err != nil {
		return fmt.Errorf("send the work folder: %w", err)
	}
	for _, name := range gone {
		delete(f.remote, name)
	}
	for _, name := range changed {
		f.remote[name] = now[name]
	}
	f.local = now
	return nil
}

func (f *folder) pack(w io.Writer, list []string) error {
	buffered := bufio.NewWriterSize(w, 1<<20)
	archive := tar.NewWriter(buffered)
	for _, name := range list {
		info, err := f.root.Lstat(name)
		if err != nil {
			return err
		}
		link, _ := f.root.Readlink(name)
		header, err := tar.FileInfoHeader(info, link)
		if err != nil {
			return err
		}
		header.Name, header.Format, header.Uname, header.Gname = name, tar.FormatPAX, "", ""
		if err = archive.WriteHeader(header); err == nil && info.Mode().IsRegular() {
			var file *os.File
			if file, err = f.root.Open(name); err == nil {
				_, err = io.CopyN(archive, file, info.Size())
				file.Close()
			}
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), buffered.Flush())
}

// read hands the output of a script to use.
func (f *folder) read(ctx context.Context, script string, input func(io.Writer) error, use func(io.Reader) error) error {
	r, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(f.machine.shell(ctx, script, input, w))
	}()
	err := use(r)
	r.Close()
	<-done
	return err
}

func (f *folder) pull(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, total := stamps{}, int64(0)
	err := f.read(ctx, listing, nil, func(r io.Reader) error {
		for entries := bufio.NewReaderSize(r, 8192); len(now) < 1<<20; {
			entry, err := entries.ReadSlice(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if mark, name, _ := strings.Cut(string(entry[:len(entry)-1]), "/"); mark != "" && fs.ValidPath(name) {
				size, _ := strconv.ParseInt(append(strings.Fields(mark), "", "")[1], 10, 48)
				now[name], total = mark, total+max(size, 4096)
			}
		}
		return errFull
	})
	if err != nil {
		return fmt.Errorf("list the work folder: %w", err)
	}
	changed, gone := now.since(f.remote)
	for _, name := range slices.Backward(gone) {
		if info, err := f.root.Lstat(name); err == nil && stamp(info) == f.local[name] && f.root.Remove(name) == nil {
			delete(f.local, name)
		}
		delete(f.remote, name)
	}
	switch {
	case len(changed) == 0:
		return nil
	case total > f.most:
		return errFull
	}
	return f.read(ctx, "tar -cf - --format=pax --hard-dereference --no-recursion --null -T -", names(changed), func(r io.Reader) error {
		return f.unpack(tar.NewReader(r), now)
	})
}

func (f *folder) unpack(archive *tar.Reader, now stamps) error {
	for room := f.most; ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("fetch the work folder: %w", err)
		}
		if room -= max(header.Size, 4096); room < 0 {
			return errFull
		}
		name := path.Clean(header.Name)
		if now[name] == "" {
			continue
		}
		if err := f.write(name, header, archive); err != nil {
			return fmt.Errorf("fetch the work folder: %w", err)
		}
		if info, err := f.root.Lstat(name); err == nil {
			f.local[name], f.remote[name] = stamp(info), now[name]
		}
	}
}

// write replaces a file whole or not at all.
func (f *folder) write(name string, header *tar.Header, content io.Reader) error {
	partial := path.Join(path.Dir(name), ".partial-"+rand.Text())
	defer f.root.Remove(partial) //nolint:errcheck // gone once it has been renamed
	switch header.Typeflag {
	case tar.TypeDir:
		return f.root.MkdirAll(name, 0o755)
	case tar.TypeSymlink:
		return cmp.Or(f.root.Symlink(header.Linkname, partial), f.root.Rename(partial, name))
	case tar.TypeReg:
		file, err := f.root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(header.Mode).Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		if err := errors.Join(err, file.Close(), f.root.Chtimes(partial, header.ModTime, header.ModTime)); err != nil {
			return err
		}
		return f.root.Rename(partial, name)
	}
	return nil
}
