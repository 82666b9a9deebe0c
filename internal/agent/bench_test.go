package agent_test

import (
	"context"
	"fmt"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/host"
	"hearth/model"
	"hearth/model/modeltest"
)

// instant answers at once, and keeps nothing.
type instant struct{}

func (instant) Complete(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	return modeltest.Say("Noted, and I will keep it in mind.")(ctx, req, stream)
}

// BenchmarkTurn times a turn over HTTP, with synced commits and recall, in a
// conversation that already has that many messages and a 32,768-token window.
func BenchmarkTurn(b *testing.B) {
	for _, messages := range []int{0, 1000, 10_000} {
		b.Run(fmt.Sprint("messages=", messages), func(b *testing.B) {
			a := apptest.New(b, window(32768), apptest.Part(func(_ context.Context, h *host.Host) error {
				h.Models.Use("scripted", instant{})
				h.Models.Use("lite", instant{})
				return nil
			}))
			c, i := a.Conversation(), 0
			turn := func() {
				i++
				a.Say(c, fmt.Sprintf("Note %d: the plumber said the boiler part arrives on day %d, and that we should keep the heating low until then.", i, i%28))
			}
			for range messages / 2 {
				turn()
			}
			b.ReportAllocs()
			for b.Loop() {
				if messages == 0 && i%10 == 0 {
					c = a.Conversation()
				}
				turn()
			}
		})
	}
}
