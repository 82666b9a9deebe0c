// Package helper is the process between Hearth and a command: Hearth's own
// binary, started again under the name Marker. It confines the command, and
// kills all that descends from it when it exits or Hearth goes away.
//
// It reads a Plan from descriptor PlanFD, and sends one message on the socket
// ControlFD: Ready with descriptors, or else NoProgram or Failed and a text. It
// then takes Interrupt and Dial until that socket closes, and exits with the
// command's code.
//
// Go initialises a package once its imports are ready, so the fewer it has, the
// less of the rest of the program is initialised for each command.
package helper

// Marker is the helper's argument zero.
const Marker = "hearth-sandbox-helper"

// The descriptors that the helper inherits.
const (
	ControlFD = 3
	PlanFD    = 4
)

// The first byte of a message.
const (
	// Ready carries, with namespaces, their /proc and then the proxy's listener; with Notify, the filter's listener.
	Ready     = 'r'
	NoProgram = 'n'
	Failed    = 'f'
	Interrupt = 'i'
	// Dial has a port of two bytes, and a socket on which to answer: Ready with the connection, or Failed.
	Dial = 'd'
)

// ProxyPort is where the proxy listens inside a network namespace.
const ProxyPort = 3128

// User is the command's user and group inside a user namespace.
const User = 1000

// Plan is all that the helper is to do.
type Plan struct {
	// Args is empty for a trial, which does everything but start a command.
	Args, Env []string
	Dir       string
	// LargestFile and Threads are resource limits, if positive.
	LargestFile, Threads int64

	// Root is an empty folder to build the file system in, if the helper has namespaces.
	Root   string
	Mounts []Mount
	// Links maps a path to its target.
	Links map[string]string
	Proxy bool

	// Landlock is the version of that interface to use, or zero.
	Landlock int
	Rules    []Rule
	// Filter is a seccomp program, and Notify says that Hearth answers some calls.
	Filter []Instruction
	Notify bool
}

// Mount shows a file or folder inside. With no Source it covers a folder with an empty one.
type Mount struct {
	Source, Target string
	Writable       bool
}

// Rule is what Landlock allows at and below a path.
type Rule struct {
	Path     string
	Writable bool
}

// Instruction is a struct sock_filter.
type Instruction struct {
	Op          uint16
	True, False uint8
	K           uint32
}
