//go:build unix && !linux

package proctree

import (
	"fmt"
	"os/exec"
	"strings"
)

// Proc is the path of ps.
type Proc string

// Host is the machine's own.
const Host Proc = "/bin/ps"

// Below returns the descendants of root. One whose parent has died is lost.
func (ps Proc) Below(root int) []Process {
	cmd := exec.Command(string(ps), "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=")
	out, _ := cmd.Output()
	var all []Process
	for line := range strings.Lines(string(out)) {
		p := Process{Threads: 1}
		if _, err := fmt.Sscan(line, &p.ID, &p.Parent, &p.Group, &p.Resident); err == nil && p.ID != cmd.Process.Pid {
			p.Resident <<= 10
			all = append(all, p)
		}
	}
	return below(root, all)
}

// Share is the memory that p holds.
func (Proc) Share(p Process) int64 { return p.Resident }

// Unlinked is not known here.
func (Proc) Unlinked([]Process) int64 { return 0 }

// InMemory is not known here.
func (Proc) InMemory([]Process) int64 { return 0 }
