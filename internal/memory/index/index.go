// Package index finds search candidates by keyword, in postings that are
// derived from the database and can always be rebuilt from it.
//
// The postings are a chain of immutable segments, each covering the ids that
// follow those of the one before. The newest, the tail, live in memory; the
// rest are memory-mapped files. Whatever is lost or damaged cuts the chain
// there, so that Last falls and the caller adds those documents again.
package index

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"hearth/internal/memory/candidate"
)

const (
	// tailSize, in bytes, bounds idle memory and what is re-added after a crash.
	tailSize = 256 << 10
	// mergeSize, in bytes, bounds the memory of a merge and the time to remove a document.
	mergeSize = 8 << 20
)

// ErrClosed is returned for a change to an index that has been closed.
var ErrClosed = errors.New("the search index is closed")

// Doc is a passage to index. Those of one memory share its id, and are added together and in order.
type Doc struct {
	ID     int64
	Person string
	Shared bool
	Terms  []string
	Labels []string // found like terms, but no part of the length
	candidate.Traits
}

// Index is safe for concurrent use, by one process at a time. Searches run in
// parallel with each other and with changes.
//
// A caller that reads Last and then adds what lies above it must keep Remove
// and Reset out of that interval, or it may add a removed document or leave a gap.
type Index struct {
	tailSize, mergeSize int

	verified sync.Once // every method passes it before it reads segments

	changing sync.Mutex // held for a whole change; guards folder and closed
	folder   folder
	closed   bool

	mu       sync.RWMutex // readers hold it while they touch mapped memory
	segments []*segment   // oldest first; written under both locks
}

// Open opens the index in dir, which is made if missing. It reads only the
// files' headers: their checksums are verified on the index's first use.
func Open(dir string) (*Index, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open search index: %w", err)
	}
	x := &Index{tailSize: tailSize, mergeSize: mergeSize, folder: folder{dir: dir}}
	var err error
	if x.segments, err = x.folder.load(); err != nil {
		return nil, fmt.Errorf("open search index: %w", err)
	}
	return x, nil
}

// verify cuts the chain at the first damaged file. A file that cannot be
// deleted now is retried, and reported, by the next Remove or flush.
func (x *Index) verify() {
	if i := slices.IndexFunc(x.segments, x.folder.damaged); i >= 0 {
		_ = x.replace(i, len(x.segments))
		_ = x.folder.sweep(x.segments)
	}
}

// Last returns the id up to which the index is complete: the highest that was
// added, whether or not it has since been removed. The caller adds every
// document above it before searching.
func (x *Index) Last() int64 {
	x.verified.Do(x.verify)
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.last()
}

func (x *Index) last() int64 {
	if len(x.segments) == 0 {
		return 0
	}
	return x.segments[len(x.segments)-1].last
}

// Add indexes docs, whose ids must rise from above Last; otherwise it adds
// none. It writes to disk only when the tail is full. If that fails, Last
// tells how far it got.
func (x *Index) Add(docs ...Doc) error {
	return x.change("add to", func() error {
		prev := x.last()
		for _, d := range docs {
			if d.ID <= prev && (d.Part == 0 || d.ID != prev || d.ID == x.last()) {
				return fmt.Errorf("document %d is not above %d", d.ID, prev)
			}
			prev = d.ID
		}
		for len(docs) > 0 {
			if totalSize(x.segments[x.tailStart():]) >= x.tailSize {
				if err := x.flush(); err != nil {
					return err
				}
			}
			n := fitting(docs, x.tailSize)
			all := append(slices.Clip(x.segments), build(x.last(), docs[:n]))
			from := x.mergeStart(all, x.tailStart(), len(all)-1)
			if err := x.replace(from, len(x.segments), merge(all[from:], nil)); err != nil {
				return err
			}
			docs = docs[n:]
		}
		return nil
	})
}

// Remove takes documents out of the index, and ignores unknown ids. When it
// returns nil, nothing of them is left in any file. On a full disk it still
// succeeds, by cutting the chain, so that Last falls.
func (x *Index) Remove(ids ...int64) error {
	ids = slices.Sorted(slices.Values(ids))
	return x.change("remove from", func() error {
		var err error
		for i := 0; i < len(x.segments) && err == nil; i++ {
			if slices.ContainsFunc(ids, x.segments[i].holds) {
				err = x.rewrite(i, ids)
			}
		}
		return errors.Join(err, x.folder.purge(x.segments))
	})
}

// Reset empties the index and deletes its files.
func (x *Index) Reset() error {
	return x.change("reset", func() error {
		return errors.Join(x.replace(0, len(x.segments)), x.folder.purge(nil))
	})
}

// Close writes the tail and unmaps the files. Later searches find nothing.
func (x *Index) Close() error {
	var err error
	x.verified.Do(func() { err = x.replace(0, len(x.segments)) }) // never used, so not worth verifying
	x.changing.Lock()
	defer x.changing.Unlock()
	x.closed = true
	if err := errors.Join(err, x.flush(), x.replace(0, len(x.segments))); err != nil {
		return fmt.Errorf("close search index: %w", err)
	}
	return nil
}

// change runs do as the only writer.
func (x *Index) change(action string, do func() error) error {
	x.verified.Do(x.verify)
	x.changing.Lock()
	defer x.changing.Unlock()
	if x.closed {
		return ErrClosed
	}
	if err := do(); err != nil {
		return fmt.Errorf("%s search index: %w", action, err)
	}
	return nil
}

// tailStart returns the position of the first segment that has no file.
func (x *Index) tailStart() int {
	i := len(x.segments)
	for i > 0 && x.segments[i-1].mapping == nil {
		i--
	}
	return i
}

// mergeStart widens the merge of segments[from:], at most down to floor, over
// each older segment that is not twice its size. Sizes so stay geometric, and a
// document is copied a logarithmic number of times.
func (x *Index) mergeStart(segments []*segment, floor, from int) int {
	size, docs := totalSize(segments[from:]), totalDocs(segments[from:])
	for ; from > floor; from-- {
		older := segments[from-1]
		if older.size() >= 2*size || older.size()+size > x.mergeSize || len(older.docs)+docs > maxDocs {
			break
		}
		size, docs = size+older.size(), docs+len(older.docs)
	}
	return from
}

// flush moves the tail to a file.
func (x *Index) flush() error {
	from := x.tailStart()
	if from == len(x.segments) {
		return nil
	}
	from = x.mergeStart(x.segments, 0, from)
	s, err := x.folder.save(merge(x.segments[from:], nil), false)
	if err != nil {
		return err
	}
	return errors.Join(x.replace(from, len(x.segments), s), x.folder.sweep(x.segments))
}

// rewrite replaces segment i with one that lacks the sorted ids.
func (x *Index) rewrite(i int, ids []int64) error {
	s := merge(x.segments[i:i+1], ids)
	if x.segments[i].mapping != nil {
		var err error
		if s, err = x.folder.save(s, true); err != nil {
			return x.replace(i, len(x.segments)) // forgetting must not need free space
		}
	}
	return x.replace(i, i+1, s)
}

// replace swaps segments[from:to] for others, and unmaps the old ones once no
// search is reading them.
func (x *Index) replace(from, to int, with ...*segment) error {
	old := x.segments
	x.mu.Lock()
	x.segments = slices.Concat(old[:from], with, old[to:])
	x.mu.Unlock()
	return unmap(old[from:to]...)
}
