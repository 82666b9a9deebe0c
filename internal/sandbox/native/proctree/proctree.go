// Package proctree finds the processes that descend from one.
package proctree

// Process is one of them.
type Process struct {
	ID, Parent, Group, Threads int
	// Resident is in bytes, and counts shared pages in full.
	Resident int64
}

// below picks the descendants of root out of all.
func below(root int, all []Process) []Process {
	children := map[int][]Process{}
	for _, p := range all {
		children[p.Parent] = append(children[p.Parent], p)
	}
	found := children[root]
	delete(children, root)
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].ID]...)
		delete(children, found[i].ID) // an id that was reused meanwhile could close a loop
	}
	return found
}
