package supervise

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hearth/chat"
	"hearth/internal/sandbox"
)

// Check refuses a Spec that is malformed, or asks for more than the back end can do.
func Check(spec sandbox.Spec, can sandbox.Info) error {
	isFolder := func(path string) bool {
		info, err := os.Stat(path)
		return filepath.IsAbs(path) && err == nil && info.IsDir()
	}
	switch {
	case can.Broken:
		return chat.Problemf(chat.ErrUnavailable, "%s %s", can.Summary, can.Fix)
	case len(spec.Args) == 0 || spec.Args[0] == "":
		return chat.Problemf(chat.ErrInvalid, "There is no command to run.")
	case slices.ContainsFunc(slices.Concat(spec.Args, spec.Env), func(s string) bool { return strings.ContainsRune(s, 0) }):
		return chat.Problemf(chat.ErrInvalid, "A command cannot hold a NUL character.")
	case slices.ContainsFunc(spec.Env, func(s string) bool { return strings.IndexByte(s, '=') < 1 || s[0] == '-' }):
		return chat.Problemf(chat.ErrInvalid, "Give each variable as NAME=value.")
	case !slices.Contains([]string{"", sandbox.Default, sandbox.DataScience, sandbox.Browser}, spec.Template):
		return chat.Problemf(chat.ErrInvalid, "The sandbox's templates are default, data-science and browser.")
	case !isFolder(spec.Dir):
		return chat.Problemf(chat.ErrNotFound, "The work folder is missing.")
	case spec.Proxy != nil && !can.Proxy:
		return Unsupported(can.Name, "give a command any network")
	case len(spec.Mounts) > 0 && !can.Mounts:
		return Unsupported(can.Name, "show a folder of this machine")
	}
	for _, m := range spec.Mounts {
		// A command could put a link to anywhere in the place of a folder that it may write beside.
		if !isFolder(m.Path) || Within(filepath.Clean(m.Path), filepath.Clean(spec.Dir)) {
			return chat.Problemf(chat.ErrInvalid, "A folder for the sandbox must exist, have a full path, and lie outside the work folder.")
		}
	}
	return nil
}

// Unsupported words sandbox.ErrUnsupported.
func Unsupported(backend, what string) error {
	return chat.Problemf(sandbox.ErrUnsupported, "The %s sandbox cannot %s here. `hearth doctor` says what it can do.", backend, what)
}

// NoDial is the error of a Process that cannot Dial.
func NoDial(backend string) error { return Unsupported(backend, "reach a server that runs inside it") }

// Within reports whether a clean path is dir or lies below it.
func Within(path, dir string) bool {
	const slash = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, slash)+slash)
}

// Holds is Within for a folder and a path that exist, whatever links lead to them.
func Holds(dir, path string) bool {
	dir, dirErr := filepath.EvalSymlinks(dir)
	path, pathErr := filepath.EvalSymlinks(path)
	return dirErr == nil && pathErr == nil && Within(path, dir)
}

// Env returns a command's environment. path and proxy, a host and port, may be empty.
func Env(spec sandbox.Spec, path, temp, proxy string) []string {
	env := []string{"LANG=C.UTF-8", "HOME=" + temp, "TMPDIR=" + temp}
	if path != "" {
		env = append(env, "PATH="+path)
	}
	if proxy != "" {
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
			env = append(env, name+"=http://"+proxy)
		}
		const local = "localhost,127.0.0.1,::1"
		env = append(env, "NO_PROXY="+local, "no_proxy="+local, "NODE_USE_ENV_PROXY=1")
	}
	for _, pair := range spec.Env {
		name := pair[:strings.IndexByte(pair, '=')+1]
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name) }), pair)
	}
	return env
}

// Feed copies from, which may be nil, to a command's input and closes that.
// It returns at once: nothing can interrupt a Read, so nothing waits for one.
func Feed(to io.WriteCloser, from io.Reader) {
	go func() {
		defer to.Close()
		if from != nil {
			_, _ = io.Copy(to, from) // a command need not read it all
		}
	}()
}

// Temp makes a new folder in scratch, and scratch if needed.
func Temp(scratch string) (dir string, err error) {
	if err = os.MkdirAll(scratch, 0o700); err == nil {
		dir, err = os.MkdirTemp(scratch, "")
	}
	if err != nil {
		return "", chat.Problemf(chat.ErrUnavailable, "The sandbox cannot make a temporary folder: %v.", err)
	}
	return dir, nil
}

// Workspace is where the work folder appears in a container or a local virtual machine.
const Workspace = "/workspace"

// Volumes returns the -v flags for a Spec's folders, as Docker and its like take
// them. These cannot leave out a part of a folder, so none may hold hidden.
func Volumes(spec sandbox.Spec, hidden string) ([]string, error) {
	flags := []string{"-v", spec.Dir + ":" + Workspace}
	for _, m := range spec.Mounts {
		if hidden != "" && Holds(m.Path, hidden) {
			return nil, chat.Problemf(chat.ErrForbidden, "This sandbox cannot show a folder that holds Hearth's data. Choose a narrower one.")
		}
		volume := m.Path + ":" + m.Path
		if !m.Writable {
			volume += ":ro"
		}
		flags = append(flags, "-v", volume)
	}
	if strings.Contains(spec.Dir, ":") || slices.ContainsFunc(spec.Mounts, func(m sandbox.Mount) bool { return strings.Contains(m.Path, ":") }) {
		return nil, chat.Problemf(chat.ErrInvalid, "This sandbox cannot show a folder with a colon in its path.")
	}
	return flags, nil
}

// SameWriter reports whether a Spec's outputs go to one place. One pipe for both then keeps their order.
func SameWriter(spec sandbox.Spec) bool {
	defer func() { _ = recover() }() // not every type can be compared
	return spec.Stdout == spec.Stderr
}
