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
