//go:build unix

package store

import (
	"errors"

	"golang.org/x/sys/unix"
)

// vfs keeps the database to this process, as the folder's lock does, and so saves fifty system calls a turn.
const vfs = "unix-excl"

func freeBytes(dir string) (uint64, error) {
	var fs unix.Statfs_t
	err := unix.Statfs(dir, &fs)
	return fs.Bavail * uint64(fs.Bsize), err
}

func isDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
