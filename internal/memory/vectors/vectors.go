// Package vectors finds search candidates by meaning, in vectors that are
// derived from the database and can always be made again from it.
//
// Vectors are appended, in the order of their memories' ids, to memory-mapped
// files. Nothing is synced but a removal: each row has a checksum, and whatever
// is lost or damaged cuts the store there, so that Last falls and the caller
// adds those memories again.
package vectors

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"hearth/internal/memory/candidate"
)

// ErrClosed is returned for a change to a store that has been closed.
var ErrClosed = errors.New("the vector store is closed")

// Row is the unit vector of one passage. The rows of a memory are added together
// and in order, and their Parts counts them.
type Row struct {
	ID     int64
	Person string
	Shared bool
	candidate.Traits
	Vector []float32
}

// Store holds the vectors of one model. It is safe for concurrent use, by one process at a time.
type Store struct {
	dir    string
	loaded func() error // every method passes it before it takes mu

	mu     sync.RWMutex
	label  label
	chunks []*chunk // all but the last are full
	rows   int
	closed bool
}

// Open returns the store in dir. It reads nothing until it is used, and writes nothing until there are vectors.
func Open(dir string) *Store {
	s := &Store{dir: dir}
	s.loaded = sync.OnceValue(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.closed || s.load() == nil {
			return nil
		}
		return s.reset()
	})
	return s
}

func (s *Store) load() (err error) {
	if s.label, err = readLabel(s.dir); err != nil {
		return err
	}
	whole, last := 0, int64(0)
	for s.rows == len(s.chunks)*chunkRows {
		c, err := openChunk(s.path(len(s.chunks)), s.label.Dimensions, false)
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return err
		}
		s.chunks = append(s.chunks, c)
		for h := range c.sound() {
			if h.id < last || int(h.Part) != s.rows-whole { // a removed row stands alone
				break
			}
			if last, s.rows = h.id, s.rows+1; h.Part+1 >= h.Parts {
				whole = s.rows
			}
		}
	}
	return s.cut(whole)
}

// cut drops the rows from the nth on, leaving nothing of them in any file.
func (s *Store) cut(n int) (err error) {
	keep := (n + chunkRows - 1) / chunkRows
	for _, c := range s.chunks[keep:] {
		err = errors.Join(err, c.close())
	}
	s.chunks, s.rows = s.chunks[:keep], n
	entries, listErr := os.ReadDir(s.dir)
	for _, e := range entries {
		if e.Name() != labelFile && e.Name() >= filepath.Base(s.path(keep)) {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, e.Name())))
		}
	}
	if n%chunkRows > 0 {
		err = errors.Join(err, s.chunks[keep-1].wipeFrom(n%chunkRows))
	}
	return errors.Join(err, listErr)
}

func (s *Store) path(chunk int) string { return filepath.Join(s.dir, fmt.Sprintf("%08x.vec", chunk)) }

func (s *Store) at(row int) (*chunk, int) { return s.chunks[row/chunkRows], row % chunkRows }

func (s *Store) head(row int) *head { return &s.chunks[row/chunkRows].heads[row%chunkRows] }

// Model returns the name of the model whose vectors are stored, or "". It does not load them.
func (s *Store) Model() string {
	l, _ := readLabel(s.dir)
	return l.Model
}

// Last returns the id up to which the store has the model's vectors.
func (s *Store) Last(model string) int64 {
	_ = s.loaded() // a change reports it
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.rows == 0 || s.label.Model != model {
		return 0
	}
	return s.head(s.rows - 1).id
}

// ErrResized is returned by Add when a model has begun to give vectors of another
// size. The store is then empty, and the caller starts again from Last.
var ErrResized = errors.New("the model's vectors have changed in size")

// Add appends rows, whose ids must rise from above Last. If it fails, it adds
// none. The vectors of any other model are deleted first.
func (s *Store) Add(model string, rows ...Row) error {
	if len(rows) == 0 {
		return nil
	}
	return s.change("add to", func() error {
		if want := (label{version, model, len(rows[0].Vector)}); s.label != want {
			resized := s.label.Model == model && s.rows > 0
			if err := errors.Join(s.reset(), want.write(s.dir)); err != nil {
				return err
			}
			if s.label = want; resized {
				return ErrResized
			}
		}
		before := s.rows
		for _, r := range rows {
			if err := s.append(r); err != nil {
				return errors.Join(err, s.cut(before))
			}
		}
		return nil
	})
}

func (s *Store) append(r Row) error {
	if len(r.Vector) != s.label.Dimensions {
		return fmt.Errorf("memory %d has a vector of %d numbers, not %d", r.ID, len(r.Vector), s.label.Dimensions)
	}
	if s.rows > 0 && r.Part == 0 && r.ID <= s.head(s.rows-1).id {
		return fmt.Errorf("memory %d is out of order", r.ID)
	}
	if s.rows == len(s.chunks)*chunkRows {
		c, err := openChunk(s.path(len(s.chunks)), s.label.Dimensions, true)
		if err != nil {
			return err
		}
		s.chunks = append(s.chunks, c)
	}
	h := head{id: r.ID, Traits: r.Traits, person: candidate.Hash(r.Person)}
	if r.Shared {
		h.person = everyone
	}
	v := quantize(r.Vector)
	c, i := s.at(s.rows)
	s.rows++
	return c.write(i, h, v)
}

// Remove overwrites the vectors of memories, and ignores unknown ids. It needs
// no free space, and when it returns nil only their ids are left on disk.
func (s *Store) Remove(ids ...int64) error {
	return s.change("remove from", func() (err error) {
		var touched []*chunk
		blank := quantize(make([]float32, s.label.Dimensions))
		for _, id := range ids {
			for row := s.find(id); row < s.rows && s.head(row).id == id; row++ {
				if s.head(row).scale == 0 {
					continue
				}
				c, i := s.at(row)
				if err = errors.Join(err, c.write(i, head{id: id}, blank)); !slices.Contains(touched, c) {
					touched = append(touched, c)
				}
			}
		}
		for _, c := range touched {
			err = errors.Join(err, c.file.Sync())
		}
		return err
	})
}

// Reset empties the store and deletes its files.
func (s *Store) Reset() error { return s.change("reset", s.reset) }

func (s *Store) reset() error { return errors.Join(s.unmap(), os.RemoveAll(s.dir)) }

func (s *Store) unmap() (err error) {
	for _, c := range s.chunks {
		err = errors.Join(err, c.close())
	}
	s.chunks, s.rows, s.label = nil, 0, label{}
	return err
}

// Close unmaps the files. Later searches find nothing.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.unmap()
}

func (s *Store) change(action string, do func() error) error {
	err := s.loaded()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrClosed
	}
	if err == nil {
		err = do()
	}
	if err != nil {
		return fmt.Errorf("%s the vector store: %w", action, err)
	}
	return nil
}
