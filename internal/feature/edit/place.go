package edit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/workspace"
	"hearth/tool"
)

// place is a path that a call may reach.
type place struct {
	dir  string // the work folder, or a granted one
	name string // within dir
	// grant is nil in the work folder.
	grant *Folder
	work  workspace.Folder
}

// within returns the name of path inside dir, if it is there.
func within(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return name, err == nil && filepath.IsLocal(name)
}

// locate finds the folder of a path that a model wrote. It looks at no file.
func (f *Files) locate(ctx context.Context, c tool.Caller, path string) (place, error) {
	work := f.host.Work.Of(c.Conversation.ID)
	if rest, ok := strings.CutPrefix(path, "~/"); ok { // a command's home is its work folder
		path = rest
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(work.Path, path)
	}
	for _, dir := range []string{work.Path, f.inside(work.Path)} {
		if name, ok := within(dir, path); ok {
			return place{dir: work.Path, name: name, work: work}, nil
		}
	}
	folders, err := f.folders(ctx, c.Scope())
	if err != nil {
		return place{}, err
	}
	for _, folder := range folders {
		if name, ok := within(folder.Path, path); ok {
			return place{dir: folder.Path, name: name, grant: &folder}, nil
		}
	}
	return place{}, chat.Problemf(chat.ErrForbidden,
		"That path is outside the work folder. Use a relative path, or a folder that list_folders names. The owner can grant one with `hearth folders add`.")
}

// open locates a path, and opens its folder for reading.
func (f *Files) open(ctx context.Context, c tool.Caller, path string) (place, *os.Root, error) {
	p, err := f.locate(ctx, c, path)
	if err == nil && p.grant == nil {
		_, err = f.host.Work.Open(c.Conversation.ID)
	}
	if err != nil {
		return p, nil, err
	}
	root, err := p.root()
	return p, root, err
}

func (p place) root() (*os.Root, error) {
	if p.grant != nil && !p.grant.present() {
		return nil, chat.Problemf(chat.ErrNotFound, "The granted folder is gone, or has become a link. The owner can grant it again.")
	}
	root, err := os.OpenRoot(p.dir)
	return root, explain(err)
}

// origin is that of what has been read at the place.
func (p place) origin() chat.Origin {
	if p.grant != nil {
		return chat.OriginOf(!p.grant.Own)
	}
	return p.work.Origin()
}

// trusted reports whether the place counts as own whatever is put there, as it has no mark to take.
func (p place) trusted() bool { return p.grant != nil && p.grant.Own }

// show returns a name in the place's folder as a model should write it.
func (p place) show(name string) string {
	if p.grant != nil {
		return filepath.Join(p.dir, name)
	}
	return name
}

// openRegular opens a file, and does not wait for the other end of a pipe.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, explain(err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = explain(err)
	case info.IsDir():
		err = chat.Problemf(chat.ErrInvalid, "That is a folder, not a file. glob lists what is in it.")
	case !info.Mode().IsRegular():
		err = chat.Problemf(chat.ErrInvalid, "That is a pipe or a device, not a file.")
	default:
		return file, info, nil
	}
	file.Close()
	return nil, nil, err
}

// readAll reads a file of the given size whole. One that is growing is read as far as it was.
func readAll(file *os.File, size int64, limit config.Size, setting string) ([]byte, error) {
	if size > int64(limit) {
		return nil, chat.Problemf(chat.ErrTooLarge, "The file is larger than the %s of the setting %s. Use the shell for it.", limit, setting)
	}
	data := make([]byte, size)
	n, err := file.ReadAt(data, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], explain(err)
}

// explain words a file system's error afresh, without the names in it, which a link may have supplied.
func explain(err error) error {
	if _, worded := errors.AsType[*chat.Problem](err); worded || err == nil {
		return err
	}
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return chat.Problemf(chat.ErrNotFound, "There is no such file. glob lists the files.")
	case errors.Is(err, fs.ErrPermission):
		return chat.Problemf(chat.ErrForbidden, "The file's permissions don't allow that.")
	case errors.Is(err, syscall.ENOSPC):
		return chat.Problemf(chat.ErrDiskFull, "The disk is full. Delete some files.")
	case fromSystem:
		return chat.Problemf(chat.ErrInvalid, "The path cannot be used: %s.", errno.Error())
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	}
	// os.Root does not export this error, which is its only other one.
	return chat.Problemf(chat.ErrForbidden, "The path leads through a link that is absolute or leaves the folder, and such links are not followed.")
}
