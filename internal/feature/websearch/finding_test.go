package websearch

import (
	"strings"
	"testing"

	"hearth/internal/host"
)

func TestTheDoctorNamesTheServiceOrWhatItLacks(t *testing.T) {
	s := settings{Enabled: true, Service: "auto", DuckDuckGoURL: "unused"}
	if f := s.finding(); f.Level != host.OK || !strings.Contains(f.Text, "DuckDuckGo") {
		t.Errorf("with nothing set up: %+v", f)
	}
	s.Service = "exa"
	if f := s.finding(); f.Level != host.Failure || !strings.Contains(f.Fix, "search.exa_key") {
		t.Errorf("with no key: %+v", f)
	}
}
