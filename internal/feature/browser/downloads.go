package browser

import (
	"fmt"
	"os"
	"path"

	"hearth/internal/feature/browser/chromium"
	"hearth/tool"
)

// keep moves a download into the work folder, and returns a sentence on how that went.
func (s *service) keep(c tool.Caller, d chromium.Download) string {
	defer os.Remove(d.Path)
	name, err := s.copyIn(c, d)
	if err != nil {
		return fmt.Sprintf("A download could not be saved: %v", err)
	}
	return fmt.Sprintf("A download was saved in the work folder as %q.", name)
}

func (s *service) copyIn(c tool.Caller, d chromium.Download) (string, error) {
	c.Exposed = true // a download is outside text
	folder, err := s.host.Work.ForWriting(c)
	if err != nil {
		return "", err
	}
	from, err := os.Open(d.Path)
	if err != nil {
		return "", err
	}
	defer from.Close()
	return folder.Place(path.Join("downloads", path.Base("/"+d.Name)), from)
}
