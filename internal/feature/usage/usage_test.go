package usage_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/usage"
	"hearth/internal/host"
	"hearth/internal/router/catalog"
	"hearth/internal/router/spend"
)

func TestTurnsAreCounted(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	a.Say(c, "a private matter")
	a.Say(c, "more")

	var m usage.ConversationMetrics
	if a.Do(http.MethodGet, "/conversations/"+c+"/metrics", nil, &m); m.Turns != 2 || m.Model.Calls != 2 || m.ToolCalls != 0 || m.Model.Prompt() == 0 {
		t.Errorf("the metrics are %+v", m)
	}
	if got := a.Refusal(http.MethodGet, "/conversations/unknown/metrics", nil); !strings.Contains(got.Error(), "no conversation") {
		t.Errorf("an unknown conversation gave %v", got)
	}
	var r usage.SpendingReport
	if a.Do(http.MethodGet, "/usage", nil, &r); r.Total.Calls != 2 || r.ByModel[0].Name != "scripted/main" || r.ByJob[0].Name != "main" || r.Caps[0].Limit != 10 {
		t.Errorf("the report is %+v", r)
	}

	var exported strings.Builder
	for _, export := range a.Exports() {
		a.Must(export(context.Background(), chat.Scope{Person: chat.OwnerID}, func(name string) (io.Writer, error) {
			if name == "usage.jsonl" {
				return &exported, nil
			}
			return io.Discard, nil
		}))
	}
	if got := exported.String(); strings.Count(got, c) != 2 || strings.Contains(got, "private") {
		t.Errorf("the export is %s", got)
	}
}

func TestDoctorWarnsOfACapThatIsNearlyUsed(t *testing.T) {
	a := apptest.New(t)
	warned := func() bool {
		return slices.ContainsFunc(a.Diagnose(t.Context()), func(f host.Finding) bool { return strings.Contains(f.Fix, "hearth config set spending.daily 20") })
	}
	before := warned()
	_, err := a.Models.Ledger.Reserve(t.Context(), spend.Order{Price: catalog.Price{Input: 9}, Prompt: 1e6})
	if a.Must(err); before || !warned() {
		t.Errorf("warned before: %v; at 9 dollars of 10: %v", before, warned())
	}
}
