package supervise

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

func space(dir string) (free, withFiles int64) {
	var available uint64
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &available, nil, nil) != nil {
		return unknownSpace, unknownSpace
	}
	return int64(available), int64(available)
}

func allocated(info fs.FileInfo) int64 { return info.Size() }
