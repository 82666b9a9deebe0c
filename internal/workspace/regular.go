package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"hearth/chat"
)

// Local returns a path that a model gave as one within the folder, with slashes.
func (f Folder) Local(name string) string {
	return filepath.ToSlash(filepath.Clean(strings.TrimPrefix(name, f.Path+string(filepath.Separator))))
}

// OpenRegular opens an ordinary file of the folder to read, and returns its
// size. It never waits, as opening a pipe that a command left there would.
func (f Folder) OpenRegular(name string) (*os.File, int64, error) {
	missing := chat.Problemf(chat.ErrNotFound, "The work folder has no such file. Give a path within it; links that lead out of it are not followed.")
	root, err := f.Root()
	if err != nil {
		return nil, 0, missing
	}
	defer root.Close()
	file, err := root.OpenFile(f.Local(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, missing
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, 0, missing
	}
	return file, info.Size(), nil
}
