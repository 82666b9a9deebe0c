package choose

import (
	"path/filepath"
	"time"

	"hearth/internal/config"
	"hearth/internal/sandbox"
)

type settings struct {
	Backend   string        `yaml:"backend" env:"HEARTH_SANDBOX" enum:"native,docker,podman,boxlite,e2b,none" doc:"What runs commands. With none they are not confined, and each one asks first."`
	Time      time.Duration `yaml:"time" doc:"The longest that a command may run, unless it is in the background."`
	Memory    config.Size   `yaml:"memory" min:"1" doc:"The most memory that a command's processes may use together."`
	Disk      config.Size   `yaml:"disk" min:"1" doc:"The most that a work folder and a command's temporary files may take."`
	Processes int           `yaml:"processes" min:"1" doc:"The most processes that a command may have at once."`
	Output    config.Size   `yaml:"output" min:"1" doc:"The most that a command may print."`
	ReadOnly  []string      `yaml:"read_only" doc:"More folders that the native sandbox may read, such as a Python under your home folder. The bin folder of each is put on the PATH."`

	Images map[string]string `yaml:"images" doc:"Each template's image, for Docker, Podman and Boxlite."`

	E2BKey       string            `yaml:"e2b_key" env:"E2B_API_KEY" secret:"true" doc:"The key for E2B."`
	E2BURL       config.URL        `yaml:"e2b_url" doc:"The address of E2B's API."`
	E2BPool      int               `yaml:"e2b_pool" min:"0" doc:"How many machines to start ahead after a command. One that stays unused ends after three minutes."`
	E2BTemplates map[string]string `yaml:"e2b_templates" doc:"Each template's name at E2B."`
}

func defaults() settings {
	return settings{
		Backend: "native", Time: 120 * time.Second, Memory: 1 << 30, Disk: 2 << 30, Processes: 256, Output: 16 << 20,
		Images: map[string]string{
			sandbox.Default:     "docker.io/nikolaik/python-nodejs:python3.13-nodejs22-slim",
			sandbox.DataScience: "quay.io/jupyter/scipy-notebook:latest",
			sandbox.Browser:     "localhost/hearth-browser", // built from container/browser
		},
		E2BURL: "https://api.e2b.app", E2BPool: 1,
		E2BTemplates: map[string]string{sandbox.Default: "base", sandbox.DataScience: "code-interpreter-v1", sandbox.Browser: "desktop"},
	}
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	if s.Time <= 0 {
		return config.Invalid("time", "give a time such as 120s")
	}
	for _, dir := range s.ReadOnly {
		if !filepath.IsAbs(dir) || filepath.Dir(filepath.Clean(dir)) == filepath.Clean(dir) {
			return config.Invalid("read_only", "give each folder's full path, with no ~, and not the root of the disk")
		}
	}
	return nil
}
