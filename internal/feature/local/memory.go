package local

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// linuxMemory returns the machine's memory in bytes, or the tightest limit of
// this process's control groups if that is less. It is 0 if root does not say.
func linuxMemory(root fs.FS) int64 {
	read := func(name string) string {
		data, _ := fs.ReadFile(root, name) // a missing file sets no limit
		return strings.TrimSpace(string(data))
	}
	_, rest, _ := strings.Cut(read("proc/meminfo"), "MemTotal:")
	kibibytes, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	total, _ := strconv.ParseInt(kibibytes, 10, 64)
	total <<= 10

	for line := range strings.SplitSeq(read("proc/self/cgroup"), "\n") {
		_, line, _ = strings.Cut(line, ":")
		controller, group, _ := strings.Cut(line, ":")
		file := "memory.max"
		if controller == "memory" { // version 1
			file = "memory.limit_in_bytes"
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			if limit, err := strconv.ParseInt(read(path.Join("sys/fs/cgroup", controller, group, file)), 10, 64); err == nil {
				total = min(total, limit)
			}
			if group == "/" {
				break
			}
		}
	}
	return total
}

// leastContext is the smallest window that Hearth runs a model with.
const leastContext = 8192

// contextFor returns a window, in tokens, that suits the bytes which a model leaves free.
func contextFor(spare int64) int {
	switch {
	case spare >= 8<<30:
		return 4 * leastContext
	case spare >= 4<<30:
		return 2 * leastContext
	}
	return leastContext
}
