package proctree

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Proc is the path of a proc file system.
type Proc string

// Host is the machine's own.
const Host Proc = "/proc"

// Below returns the descendants of root.
func (proc Proc) Below(root int) []Process {
	var all []Process
	for _, name := range names(string(proc)) {
		if id, err := strconv.Atoi(name); err == nil {
			if p, ok := proc.stat(id); ok {
				all = append(all, p)
			}
		}
	}
	return below(root, all)
}

// Descends reports whether a process or thread descends from root.
func (proc Proc) Descends(id, root int) bool {
	for p, ok := proc.stat(id); ok; p, ok = proc.stat(p.Parent) {
		if p.Parent == root {
			return true
		}
	}
	return false
}

// Share is the memory that p holds, with a shared page split among its users
// and without what the kernel can read again from a file. It is slower than Resident.
func (proc Proc) Share(p Process) (total int64) {
	text, err := os.ReadFile(proc.path(p.ID, "smaps_rollup"))
	if os.IsPermission(err) {
		return p.Resident
	}
	for line := range strings.Lines(string(text)) {
		if f := strings.Fields(line); len(f) > 1 && (f[0] == "Pss_Anon:" || f[0] == "Pss_Shmem:" || f[0] == "SwapPss:") {
			kib, _ := strconv.ParseInt(f[1], 10, 64)
			total += kib << 10
		}
	}
	return total
}

// Unlinked is the bytes in files that have no name and that the processes hold open.
func (proc Proc) Unlinked(processes []Process) int64 { return proc.unlinked(processes, "/") }

// InMemory is the part of Unlinked that is not on a disk.
func (proc Proc) InMemory(processes []Process) int64 { return proc.unlinked(processes, "/memfd:") }

func (proc Proc) unlinked(processes []Process, prefix string) (total int64) {
	seen := map[[2]uint64]bool{}
	for _, p := range processes {
		dir := proc.path(p.ID, "fd/")
		for _, name := range names(dir) {
			var file syscall.Stat_t
			if target, _ := os.Readlink(dir + name); !strings.HasPrefix(target, prefix) {
				continue
			}
			if syscall.Stat(dir+name, &file) != nil || file.Nlink > 0 {
				continue
			}
			if key := [2]uint64{file.Dev, file.Ino}; !seen[key] {
				seen[key] = true
				total += file.Blocks * 512
			}
		}
	}
	return total
}

func (proc Proc) path(id int, file string) string {
	return string(proc) + "/" + strconv.Itoa(id) + "/" + file
}

func (proc Proc) stat(id int) (Process, bool) {
	text, err := os.ReadFile(proc.path(id, "stat"))
	// The second field is a name that may hold anything, so count from its end.
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if err != nil || len(fields) < 22 {
		return Process{}, false
	}
	field := func(n int) int { // as proc_pid_stat(5) numbers them
		value, _ := strconv.Atoi(fields[n-3])
		return value
	}
	return Process{id, field(4), field(5), field(20), int64(field(24)) * int64(os.Getpagesize())}, true
}

func names(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	list, _ := f.Readdirnames(0)
	return list
}
