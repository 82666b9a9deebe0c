package shell

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/config"
	"hearth/internal/egress"
	"hearth/internal/sandbox"
	"hearth/tool"
)

const (
	maxPackages = 20
	installTime = 10 * time.Minute
	// Names are the only text that reaches a registry. Past these bounds they may
	// be a message, so the call counts as outward: their bytes, and failed downloads in a conversation.
	plainBytes, plainMisses = 120, 3
)

type installArgs struct {
	Manager  string   `json:"manager,omitempty" also:"package_manager,tool" jsonschema:"pip (the default) or npm."`
	Packages []string `json:"packages" also:"package,names,name" jsonschema:"Names, with versions if need be: pandas==2.2.3, lodash@4."`
}

// manager is how a package manager is run: first to download, in a folder of
// its own, and then to install from that, in the work folder with no network.
type manager struct {
	registry config.URL
	// valid matches a name with its version, and no address, path or flag.
	valid             string
	download, install []string
}

// manager returns the one with a name. downloads is the name under which the first step's folder appears in the work folder.
func (s *Shell) manager(name, downloads string) (manager, error) {
	switch set := s.settings.Get(); cmp.Or(strings.ToLower(name), "pip") {
	case "pip", "pip3", "python":
		pip := func(args ...string) []string {
			return append([]string{"python3", "-m", "pip", "--disable-pip-version-check", "--no-input", "--no-cache-dir", "--retries=1", "--quiet"}, args...)
		}
		return manager{
			registry: set.PipIndex, valid: `^[A-Za-z0-9][\w.-]{0,63}(\[[\w,-]{1,30}\])?((==|>=|<=|~=|!=|<|>)\d[\w.*]{0,15},?){0,2}$`,
			download: pip("download", "--only-binary=:all:", "--index-url="+string(set.PipIndex), "--dest=."),
			install:  pip("install", "--only-binary=:all:", "--no-index", "--find-links="+downloads, "--user", "--no-compile", "--no-warn-script-location"),
		}, nil
	case "npm", "node", "javascript":
		npm := func(args ...string) []string {
			return append([]string{"npm", "install", "--prefix=.", "--ignore-scripts", "--git=false", "--no-audit", "--no-fund", "--no-update-notifier", "--fetch-retries=0", "--registry=" + string(set.NpmIndex)}, args...)
		}
		return manager{
			registry: set.NpmIndex, valid: `^(@[a-z0-9][\w.-]{0,39}/)?[A-Za-z0-9][\w.-]{0,63}(@(latest|[~^]?\d[\w.-]{0,19}))?$`,
			download: npm("--cache=cache"), install: npm("--offline", "--cache="+downloads+"/cache"),
		}, nil
	}
	return manager{}, chat.Problemf(chat.ErrInvalid, "The manager is pip or npm.")
}

func (s *Shell) planInstall(c tool.Caller, a installArgs) (tool.Action, error) {
	downloads := ".downloads-" + chat.NewID()
	m, err := s.manager(a.Manager, downloads)
	if err != nil {
		return tool.Action{}, err
	}
	names := strings.Fields(strings.Join(a.Packages, " "))
	valid, archive := regexp.MustCompile(m.valid), regexp.MustCompile(`(?i)\.(whl|zip|tar|tgz|gz|bz2|tbz|xz|txz|lz|tlz|lzma)\b`)
	if len(names) == 0 || len(names) > maxPackages || slices.ContainsFunc(names, func(name string) bool { return !valid.MatchString(name) || archive.MatchString(name) }) {
		return tool.Action{}, chat.Problemf(chat.ErrInvalid, "Give 1 to %d package names, such as pandas==2.2.3 or lodash@4. Addresses, files and flags are not taken.", maxPackages)
	}
	m.download, m.install = append(m.download, names...), append(m.install, names...)
	action := s.action(func(ctx context.Context) (tool.Result, error) { return s.install(ctx, c, m, downloads) })
	if action.Contained && (len(strings.Join(names, "")) > plainBytes || s.misses.add(c.Conversation.ID, 0) >= plainMisses) {
		action.Effect = chat.Outward
	}
	action.Repeatable = action.Contained
	return action, nil
}

// install downloads in an empty folder, so that the step which has a network
// sees no private file, and no settings that a command has left.
func (s *Shell) install(ctx context.Context, c tool.Caller, m manager, downloads string) (tool.Result, error) {
	c.Exposed = true // packages are outside text
	offline, err := s.prepare(ctx, c, "", egress.Policy{}, m.install...)
	if err != nil {
		return tool.Result{}, err
	}
	offline.spec.Env, offline.spec.Limits.Time = append(offline.spec.Env, "PIP_BREAK_SYSTEM_PACKAGES=1"), installTime // --user is the work folder
	online := launch{folder: offline.folder, spec: sandbox.Spec{
		Args: m.download, Dir: filepath.Join(offline.folder.Private, downloads), Template: offline.spec.Template, Limits: offline.spec.Limits,
	}}
	if s.box.Info(ctx).Confines {
		policy := egress.Policy{DownloadsOnly: true}
		for _, text := range append([]string{string(m.registry)}, s.settings.Get().Files...) {
			host, err := egress.Host(text)
			if err != nil {
				return tool.Result{}, chat.Problemf(chat.ErrInvalid, "A registry in the settings under shell is not a plain host. The owner can correct it.")
			}
			policy.Hosts = append(policy.Hosts, host)
		}
		if online.proxy, err = s.host.Egress.Attach(&online.spec, policy); err != nil {
			return tool.Result{}, err
		}
	}
	if err := os.Mkdir(online.spec.Dir, 0o700); err != nil {
		return tool.Result{}, err
	}
	defer os.RemoveAll(online.spec.Dir)
	s.misses.add(c.Conversation.ID, 1) // until it has worked, so that a cancelled one counts too
	result, exit, err := s.run(ctx, c, online)
	if err != nil || exit.Code != 0 {
		result.Text += "\nNothing was installed. Check the names; a package that must be built from source cannot be installed."
		return result, err
	}
	s.misses.add(c.Conversation.ID, -1)
	moved := filepath.Join(offline.folder.Path, downloads)
	if err := os.Rename(online.spec.Dir, moved); err != nil {
		return tool.Result{}, err
	}
	defer os.RemoveAll(moved) // which follows no link
	if result, exit, err = s.run(ctx, c, offline); err == nil && exit.Code == 0 {
		return tool.Own("Installed."), nil
	}
	return result, err
}

// misses counts each conversation's failed downloads.
type misses struct {
	mu    sync.Mutex
	count map[string]int
}

func (m *misses) add(conversation string, n int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.count == nil {
		m.count = map[string]int{}
	}
	if m.count[conversation] += n; m.count[conversation] == 0 {
		delete(m.count, conversation)
	}
	return m.count[conversation]
}
