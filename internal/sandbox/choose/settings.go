package choose

import (
	"path/filepath"
	"time"

	"hearth/internal/config"
)

type settings struct {
	Backend   string        `yaml:"backend" env:"HEARTH_SANDBOX" enum:"native,none" doc:"What runs commands. With none they are not confined, and each one asks first."`
	Time      time.Duration `yaml:"time" doc:"The longest that a command may run, unless it is in the background."`
	Memory    config.Size   `yaml:"memory" min:"1" doc:"The most memory that a command's processes may use together."`
	Disk      config.Size   `yaml:"disk" min:"1" doc:"The most that a work folder and a command's temporary files may take."`
	Processes int           `yaml:"processes" min:"1" doc:"The most processes that a command may have at once."`
	Output    config.Size   `yaml:"output" min:"1" doc:"The most that a command may print."`
	ReadOnly  []string      `yaml:"read_only" doc:"More folders that the native sandbox may read, such as a Python under your home folder. The bin folder of each is put on the PATH."`
}

func defaults() settings {
	return settings{Backend: "native", Time: 120 * time.Second, Memory: 1 << 30, Disk: 2 << 30, Processes: 256, Output: 16 << 20}
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	if s.Time <= 0 {
		return config.Invalid("time", "give a time such as 120s")
	}
	for _, dir := range s.ReadOnly {
		if !filepath.IsAbs(dir) || filepath.Dir(dir) == filepath.Clean(dir) && filepath.Base(dir) == string(filepath.Separator) {
			return config.Invalid("read_only", "give each folder's full path, with no ~, and not the root of the disk")
		}
	}
	return nil
}
