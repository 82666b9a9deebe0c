package supervise

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"sync"
	"time"

	"hearth/internal/sandbox"
)

// Floor is the free space at which writing is stopped: the store's reserve of
// 64 MiB, and what a fast disk takes between two looks at it.
const Floor = 320 << 20

const (
	// block is the least that a file counts for.
	block = 4096
	// noise is a change in free space that is not worth a look.
	noise = 256 << 10
	// deepest bounds the descriptors that measuring holds.
	deepest = 256
)

// Disk enforces the limits on a command's files. Adding them up is slow, so it
// is done only when the disk has lost enough room to matter. A command that
// writes nothing therefore runs even in a full folder, and can clear it.
type Disk struct {
	guard    *Guard
	dirs     []string
	floor    int64
	unlinked func() int64
	began    time.Time
	first    int64 // the free space at the start

	mu        sync.Mutex
	free      int64
	used      int64 // at the last count
	allowance int64 // what may yet be lost before the next count
}

// Disk must be called before the command starts. Of dirs, the first is the work folder.
func (g *Guard) Disk(floor int64, dirs ...string) *Disk {
	d := &Disk{guard: g, dirs: dirs, floor: floor, allowance: noise, began: time.Now()}
	d.first, d.free = space(dirs[0])
	return d
}

// LargestFile is the size that no one file needs to pass.
func (d *Disk) LargestFile() int64 {
	room := max(d.first-d.floor, noise)
	if limit := d.guard.limits.Disk; limit > 0 {
		return min(room, limit)
	}
	return room
}

// Watch checks until the command ends. unlinked may be nil; it returns the bytes in open files that have no name.
func (d *Disk) Watch(unlinked func() int64) {
	d.unlinked = unlinked
	d.guard.Go(func() {
		last := d.first
		for pause := busyPause; d.guard.sleep(pause); {
			free := d.checkFloor()
			if pause = min(2*pause, idlePause); free < last-noise {
				pause = busyPause
			}
			last = free
		}
	})
	d.guard.Go(func() {
		for pause, checks := busyPause, 1; d.guard.sleep(pause); checks++ {
			began := time.Now()
			d.checkLimit(checks%300 == 0) // others may free room as fast as the command takes it
			pause = max(min(2*pause, idlePause), 2*time.Since(began))
		}
	})
}

// Check is for a command that has just ended, perhaps between two looks.
func (d *Disk) Check() {
	d.checkFloor()
	d.checkLimit(false)
}

func (d *Disk) checkFloor() int64 {
	free, _ := space(d.dirs[0])
	if free < d.floor+noise && free <= d.first-noise {
		d.guard.Exceed(sandbox.Reserve)
	}
	return free
}

func (d *Disk) checkLimit(anyway bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	limit := d.guard.limits.Disk
	_, free := space(d.dirs[0])
	d.allowance -= max(d.free-free, 0)
	d.free = free
	if limit <= 0 || d.allowance > 0 && !anyway {
		return
	}
	now := tally{since: d.began}
	if d.unlinked != nil {
		now.used = d.unlinked()
		now.fresh = now.used > 0
	}
	for _, dir := range d.dirs {
		if root, err := os.OpenRoot(dir); err == nil {
			now.add(root, deepest)
		}
	}
	// The room may have gone to another program, so being full is not enough.
	if now.tooDeep || now.used >= limit && (now.fresh || d.used > 0 && now.used > d.used) {
		d.guard.Exceed(sandbox.Disk)
	}
	d.used, d.allowance = now.used, max((limit-now.used)/2, noise)
}

// tally is one count of a command's files.
type tally struct {
	since time.Time
	used  int64
	// fresh means that a file was written after since.
	fresh, tooDeep bool
}

// add counts a folder, and closes it.
func (t *tally) add(dir *os.Root, depth int) {
	defer dir.Close()
	if depth == 0 {
		t.tooDeep = true
		return
	}
	entries, _ := fs.ReadDir(dir.FS(), ".") // what vanishes meanwhile takes no room
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		t.used += max(allocated(info), block)
		if !entry.IsDir() {
			t.fresh = t.fresh || info.ModTime().After(t.since)
			continue
		}
		if mode := info.Mode().Perm(); mode&0o500 != 0o500 {
			_ = dir.Chmod(entry.Name(), mode|0o500) // or it would hide its files
		}
		if inner, err := dir.OpenRoot(entry.Name()); err == nil {
			t.add(inner, depth-1)
		}
	}
}

// unknownSpace stands in where the system does not tell.
const unknownSpace = math.MaxInt64 / 2

// Remove deletes a folder that a command wrote to, whatever permissions it left.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = root.Chmod(path, 0o700)
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(dir))
}
