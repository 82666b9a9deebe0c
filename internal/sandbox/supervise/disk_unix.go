//go:build unix

package supervise

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// space returns the disk's free bytes, and a figure that also falls with each new empty file.
func space(dir string) (free, withFiles int64) {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil {
		return unknownSpace, unknownSpace
	}
	free = int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // the types differ between systems
	return free, free - (int64(disk.Files)-int64(disk.Ffree))*block
}

// allocated shares a file among its hard links.
func allocated(info fs.FileInfo) int64 {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Blocks * 512 / max(int64(stat.Nlink), 1)
}
