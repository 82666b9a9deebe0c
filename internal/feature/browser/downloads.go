package browser

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"hearth/internal/feature/browser/chromium"
	"hearth/tool"
)

// keep moves a download into the work folder, and returns a sentence on how that went.
func (s *service) keep(c tool.Caller, d chromium.Download) string {
	defer os.Remove(d.Path)
	name, err := s.copyIn(c, d)
	if err != nil {
		return fmt.Sprintf("A download could not be saved: %v", err)
	}
	return fmt.Sprintf("A download was saved in the work folder as %q.", name)
}

func (s *service) copyIn(c tool.Caller, d chromium.Download) (string, error) {
	folder, err := s.host.Work.ForWriting(c)
	if err != nil {
		return "", err
	}
	if err := folder.Mark(); err != nil {
		return "", err
	}
	root, err := folder.Root()
	if err != nil {
		return "", err
	}
	defer root.Close()
	from, err := os.Open(d.Path)
	if err != nil {
		return "", err
	}
	defer from.Close()
	name, to, err := create(root, d.Name)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return "", errors.Join(err, root.Remove(name))
	}
	return name, nil
}

// create makes a file in downloads, with a number in its name if that is taken.
func create(root *os.Root, name string) (string, *os.File, error) {
	if err := root.MkdirAll("downloads", 0o700); err != nil {
		return "", nil, err
	}
	name = path.Join("downloads", path.Base("/"+name))
	stem, ending := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	for n := 2; ; n++ {
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return name, file, err
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, ending)
	}
}
