package local

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// catalogue lists open instruct models that call tools, the smallest first.
// Sizes are for display: a download takes its size and digest from the hub.
func catalogue() []ModelChoice {
	const license = "Apache-2.0"
	return []ModelChoice{
		{Name: "qwen3.5-2b", Label: "Qwen3.5 2B", Source: "unsloth/Qwen3.5-2B-GGUF/Qwen3.5-2B-Q4_K_M.gguf", License: license, Size: 1.3e9, Needs: 3e9},
		{Name: "qwen3.5-4b", Label: "Qwen3.5 4B", Source: "unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf", License: license, Size: 2.7e9, Needs: 7e9},
		{Name: "qwen3.5-9b", Label: "Qwen3.5 9B", Source: "unsloth/Qwen3.5-9B-GGUF/Qwen3.5-9B-Q4_K_M.gguf", License: license, Size: 5.7e9, Needs: 14e9},
		{Name: "qwen3.6-35b-a3b", Label: "Qwen3.6 35B-A3B", Source: "unsloth/Qwen3.6-35B-A3B-GGUF/Qwen3.6-35B-A3B-UD-Q4_K_M.gguf", License: license, Size: 22.1e9, Needs: 40e9},
	}
}

// choices returns the models on offer. The person's own is the last.
func (s *service) choices() []ModelChoice {
	all := catalogue()
	if own := s.settings.Get().Model; own != "" {
		label := strings.TrimSuffix(filepath.Base(own), ".gguf")
		name := strings.ToLower(label)
		all = slices.DeleteFunc(all, func(c ModelChoice) bool { return c.Name == name })
		all = append(all, ModelChoice{Name: name, Label: label, Source: own})
	}
	for i := range all {
		c := &all[i]
		if path, err := s.path(*c); err == nil {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				c.Downloaded, c.Size = true, info.Size()
			}
		}
	}
	return fitted(all, s.memory())
}

func fitted(choices []ModelChoice, memory int64) []ModelChoice {
	for i := range choices {
		choices[i].Fits = choices[i].Needs <= memory
	}
	return choices
}

// best returns the last of choices that fits, or else the first.
func best(choices []ModelChoice) ModelChoice {
	for _, c := range slices.Backward(choices) {
		if c.Fits {
			return c
		}
	}
	return choices[0]
}

func downloaded(choices []ModelChoice) []ModelChoice {
	return slices.DeleteFunc(slices.Clone(choices), func(c ModelChoice) bool { return !c.Downloaded })
}

func named(choices []ModelChoice, name string) (ModelChoice, bool) {
	for _, c := range choices {
		if strings.EqualFold(c.Name, name) {
			return c, true
		}
	}
	return ModelChoice{}, false
}

// OnHub reports whether the model comes from the hub, and is not a file of the person's.
func (c ModelChoice) OnHub() bool { return !filepath.IsAbs(c.Source) }

// path returns where a model's file is, or will be.
func (s *service) path(c ModelChoice) (string, error) {
	if !c.OnHub() {
		return c.Source, nil
	}
	dir, err := s.hub.Dir()
	return filepath.Join(dir, c.Source), err
}
