package edit

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hearth/chat"
	"hearth/internal/store"
)

// version is a file at one moment.
type version struct {
	exists bool
	data   []byte
	mode   fs.FileMode
}

func (v version) same(w version) bool { return v.exists == w.exists && bytes.Equal(v.data, w.data) }

func (v version) digest() string {
	if !v.exists {
		return ""
	}
	return store.Digest(string(v.data))
}

// draft is a file that is being changed in memory.
type draft struct {
	version
	before version
	place  place
	root   *os.Root
	info   fs.FileInfo // nil for a new file
}

// rewrite passes the file's text through edit, which adds no more than added, and keeps its form.
func (d *draft) rewrite(added string, edit func(text string) (string, error)) error {
	if !d.exists {
		return explain(fs.ErrNotExist)
	}
	text, form, err := decode(d.data)
	if err == nil {
		err = form.admit(added)
	}
	if err == nil {
		text, err = edit(text)
	}
	if err == nil {
		d.data, err = form.encode(text)
	}
	return err
}

// change reads the files at places, has edit change them, and writes all or none.
// Places that are one file share a draft. record is called before the first
// write, and the function that it returns is called if nothing stays written.
func (f *Files) change(places []place, edit func([]*draft) error, record func(changed []*draft) (drop func(), err error)) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	roots, byPath := map[string]*os.Root{}, map[string]*draft{}
	var files, distinct []*draft
	for _, p := range places {
		if roots[p.dir] == nil {
			root, err := p.root()
			if err != nil {
				return err
			}
			defer root.Close()
			roots[p.dir] = root
		}
		p.name = follow(roots[p.dir], p.name)
		path := filepath.Join(p.dir, p.name)
		if byPath[path] == nil {
			d, err := f.load(roots[p.dir], p)
			if err != nil {
				return err
			}
			byPath[path], distinct = d, append(distinct, d)
		}
		files = append(files, byPath[path])
	}
	if err := edit(files); err != nil {
		return err
	}
	changed := slices.DeleteFunc(distinct, func(d *draft) bool { return d.same(d.before) })
	drop, err := record(changed)
	if err != nil {
		return err
	}
	for i, d := range changed {
		if err := d.put(d.version); err != nil {
			for _, done := range changed[:i] {
				if done.put(done.before) != nil {
					return chat.Problemf(chat.ErrUnavailable, "%v Some files were changed, and could not be put back. Check them.", explain(err))
				}
			}
			drop()
			return explain(err)
		}
	}
	return nil
}

// follow returns the file that a link stands for, so that replacing it leaves the link.
func follow(root *os.Root, name string) string {
	for range 8 {
		target, err := root.Readlink(name)
		if err != nil || filepath.IsAbs(target) {
			break
		}
		name = filepath.Join(filepath.Dir(name), target)
	}
	return name
}

func (f *Files) load(root *os.Root, p place) (*draft, error) {
	d := &draft{place: p, root: root, version: version{mode: 0o644}}
	file, info, err := openRegular(root, p.name)
	if errors.Is(err, chat.ErrNotFound) {
		return d, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Mode()&0o200 == 0 { // renaming over it would work
		return nil, explain(fs.ErrPermission)
	}
	data, err := readAll(file, info.Size(), f.settings.Get().Limit, "edit.limit")
	d.version = version{true, data, info.Mode().Perm()}
	d.before, d.info = d.version, info
	return d, err
}

// put replaces the file in one step, so that a crash or a full disk leaves it whole.
func (d *draft) put(v version) error {
	if !v.exists {
		return d.root.Remove(d.place.name)
	}
	dir := filepath.Dir(d.place.name)
	if err := d.root.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temporary := filepath.Join(dir, ".hearth-"+chat.NewID())
	file, err := d.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, v.mode)
	if err != nil {
		return err
	}
	if d.info != nil {
		keepOwner(file, d.info)
		_ = file.Chmod(v.mode) // past the umask; some file systems have no modes
	}
	_, err = file.Write(v.data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = d.root.Rename(temporary, d.place.name)
	}
	if err != nil {
		_ = d.root.Remove(temporary)
	}
	return err
}
