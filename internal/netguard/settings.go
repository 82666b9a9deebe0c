package netguard

import "hearth/internal/config"

type settings struct {
	Allow []string `yaml:"allow" env:"HEARTH_FETCH_ALLOW" doc:"Private host:port pairs that tools may reach."`
}

// Validate implements the check of config.Declare.
func (s *settings) Validate() error {
	for _, pair := range s.Allow {
		if err := CheckPair(pair); err != nil {
			return config.Invalid("allow", "%v", err)
		}
	}
	return nil
}

// Declare adds the setting fetch.allow, and returns a Guard that follows it.
func Declare(s *config.Settings) *Guard {
	section := config.Declare(s, "fetch", settings{})
	return New(func() []string { return section.Get().Allow })
}
