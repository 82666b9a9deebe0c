//go:build unix

package native

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hearth/internal/sandbox"
	"hearth/internal/sandbox/native/helper"
	"hearth/internal/sandbox/supervise"
)

// view is what a command sees of the machine.
type view struct {
	// mounts have no link in their paths, and each comes after those that it
	// lies in. One with no Source is hidden.
	mounts []helper.Mount
	// links lead from the names that were given to the mounts.
	links map[string]string
}

func (s *Sandbox) view(shown ...sandbox.Mount) view {
	v := view{links: map[string]string{}}
	var all []helper.Mount
	for _, path := range slices.Concat(systemPaths(), s.config.ReadOnly) {
		shown = append(shown, sandbox.Mount{Path: path})
	}
	// The sort is stable, so for one path the first here wins.
	for _, path := range slices.Concat(s.config.Hidden, []string{s.config.Scratch}, systemSecrets()) {
		if resolved, err := resolve(path); err == nil {
			all = append(all, helper.Mount{Target: resolved})
		}
	}
	for _, m := range shown {
		if resolved, err := resolve(m.Path); err == nil {
			all = append(all, helper.Mount{Source: resolved, Target: resolved, Writable: m.Writable})
			if given := filepath.Clean(m.Path); given != resolved {
				v.links[given] = resolved
			}
		}
	}
	slices.SortStableFunc(all, func(a, b helper.Mount) int { return cmp.Compare(a.Target, b.Target) })
	for _, m := range slices.CompactFunc(all, func(a, b helper.Mount) bool { return a.Target == b.Target }) {
		if outer := v.at(m.Target); (outer.Source == "") != (m.Source == "") || outer.Writable != m.Writable {
			v.mounts = append(v.mounts, m)
		}
	}
	return v
}

// resolve is filepath.EvalSymlinks with a quick answer for the many paths that are not there.
func resolve(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// at returns the innermost mount that holds a resolved path.
func (v view) at(path string) helper.Mount {
	for _, m := range slices.Backward(v.mounts) {
		if supervise.Within(path, m.Target) {
			return m
		}
	}
	return helper.Mount{}
}

// folders are the Spec's, and then any more.
func (p *process) folders(more ...sandbox.Mount) []sandbox.Mount {
	return slices.Concat([]sandbox.Mount{{Path: p.spec.Dir, Writable: true}}, p.spec.Mounts, more)
}

func (s *Sandbox) path() string {
	var dirs []string
	for _, dir := range s.config.ReadOnly {
		dirs = append(dirs, filepath.Join(dir, "bin"))
	}
	if s.config.Unconfined {
		return strings.Join(append(dirs, os.Getenv("PATH")), ":")
	}
	return strings.Join(append(dirs, systemPATH), ":")
}

// Has implements sandbox.Sandbox. It only looks at files, and sees a program within ten seconds of its installing.
func (s *Sandbox) Has(_ context.Context, _, program string) bool {
	type finding struct {
		has bool
		at  time.Time
	}
	if last, ok := s.found.Load(program); ok && time.Since(last.(finding).at) < 10*time.Second { // every step of a turn asks
		return last.(finding).has
	}
	has := s.find(program)
	s.found.Store(program, finding{has, time.Now()})
	return has
}

func (s *Sandbox) find(program string) bool {
	return slices.ContainsFunc(helper.Candidates(program, []string{"PATH=" + s.path()}), func(path string) bool {
		if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode()&0o111 == 0 {
			return false
		}
		resolved, err := filepath.EvalSymlinks(path)
		shown, known := s.shown.Load(resolved)
		if !known {
			shown = err == nil && (s.config.Unconfined || s.view().at(resolved).Source != "")
			s.shown.Store(resolved, shown)
		}
		return shown.(bool)
	})
}
