package store

import (
	"errors"

	"golang.org/x/sys/windows"
)

const vfs = "win32"

func freeBytes(dir string) (free uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return free, err
}

func isDiskFull(err error) bool { return errors.Is(err, windows.ERROR_DISK_FULL) }
