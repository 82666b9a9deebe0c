package index

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/mmap-go"
)

const extension = ".seg"

// folder keeps segments as files, numbered in the order they were written. It
// needs no manifest: a file replaces an older one that starts at the same id,
// and a torn one is known by its size or checksum.
type folder struct {
	dir    string
	serial uint64 // the highest number in use
}

// load maps the chain of segments that starts at id 0, and deletes all others.
func (f *folder) load() (chain []*segment, err error) {
	names, err := f.names()
	if err != nil {
		return nil, err
	}
	var mapped []*segment
	starting := map[int64]*segment{}
	for _, name := range names {
		if serial, err := strconv.ParseUint(strings.TrimSuffix(name, extension), 16, 63); err == nil {
			f.serial = max(f.serial, serial)
		}
		s, err := f.open(name)
		if errors.Is(err, errDamaged) {
			continue
		} else if err != nil {
			return nil, errors.Join(err, unmap(mapped...))
		}
		mapped = append(mapped, s)
		starting[s.after] = s
	}
	for s := starting[0]; s != nil; s = starting[s.last] {
		chain = append(chain, s)
	}
	unused := slices.DeleteFunc(mapped, func(s *segment) bool { return slices.Contains(chain, s) })
	if err := errors.Join(unmap(unused...), f.sweep(chain)); err != nil {
		return nil, errors.Join(err, unmap(chain...))
	}
	return chain, nil
}

// names lists the segment files, oldest first.
func (f *folder) names() ([]string, error) {
	entries, err := os.ReadDir(f.dir)
	var names []string
	for _, e := range entries {
		if filepath.Ext(e.Name()) == extension {
			names = append(names, e.Name())
		}
	}
	return names, err
}

func (f *folder) open(name string) (*segment, error) {
	file, err := os.Open(filepath.Join(f.dir, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < int64(headerSize) {
		return nil, errDamaged
	}
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", file.Name(), err)
	}
	s, err := decode(mapping)
	if err != nil {
		return nil, errors.Join(err, mapping.Unmap())
	}
	s.name, s.mapping = name, mapping
	return s, nil
}

// damaged reports whether the file of s fails its checksum. It reads the file
// and not the mapping, which would make every page resident.
func (f *folder) damaged(s *segment) bool {
	file, err := os.Open(filepath.Join(f.dir, s.name))
	if err != nil {
		return true
	}
	defer file.Close()
	return !checksumMatches(file, len(s.mapping))
}

// save writes s to a new file and returns it mapped. Syncing is worth its time
// only for an old segment, whose loss would cut off all that follow it.
func (f *folder) save(s *segment, sync bool) (saved *segment, err error) {
	f.serial++
	name := fmt.Sprintf("%016x%s", f.serial, extension)
	file, err := os.OpenFile(filepath.Join(f.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err = encode(file, s); err == nil && sync {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		saved, err = f.open(name)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	return saved, nil
}

// sweep deletes every segment file but those of keep. The others must be
// unmapped first, for Windows.
func (f *folder) sweep(keep []*segment) error {
	names, err := f.names()
	for _, name := range names {
		if !slices.ContainsFunc(keep, func(s *segment) bool { return s.name == name }) {
			err = errors.Join(err, os.Remove(filepath.Join(f.dir, name)))
		}
	}
	return err
}

// purge is a sweep that a power cut cannot undo, except on Windows, which
// cannot sync a folder.
func (f *folder) purge(keep []*segment) error {
	if err := f.sweep(keep); err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(f.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func unmap(segments ...*segment) (err error) {
	for _, s := range segments {
		if s.mapping != nil {
			err = errors.Join(err, s.mapping.Unmap())
		}
	}
	return err
}
