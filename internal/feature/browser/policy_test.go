package browser

import (
	"testing"

	"hearth/chat"
	"hearth/internal/feature/browser/chromium"
	"hearth/tool"
)

// The servers of the other tests are all private, so they cannot show this.
func TestAClickOnAPublicSiteAsksOnlyAfterSteeredText(t *testing.T) {
	for ink, want := range map[ink]chat.Effect{blank: chat.Local, written: chat.Local, steered: chat.Outward} {
		s := &session{window: new(chromium.Window), ink: ink}
		if got := s.choice(tool.Caller{Exposed: true}, "Click", chromium.Element{Role: "button"}).effect; got != want {
			t.Errorf("with ink %d a click is %s, want %s", ink, got, want)
		}
	}
}

func TestTheHostIsTheOneThatABrowserSees(t *testing.T) {
	for address, want := range map[string]string{
		"https://A.example/100%":        "a.example:443",
		"http://a.example@b.example:81": "b.example:81",
		`http://a.example\@b.example/`:  "a.example:80",
		"http://a.example?@b.example":   "a.example:80",
		"http://[fd00::1]:8/#@x":        "[fd00::1]:8",
	} {
		if got := pairOf(address); got != want {
			t.Errorf("pairOf(%q) = %q, want %q", address, got, want)
		}
	}
}
