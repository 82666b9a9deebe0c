package router

import (
	"slices"
	"testing"
	"time"

	"hearth/model"
)

func (r *rig) resolves(call Call, name string, window int) {
	r.t.Helper()
	if got, err := r.Resolve(r.t.Context(), call); err != nil || got != (model.Info{Name: name, Window: window}) {
		r.t.Errorf("Resolve(%+v) = %+v, %v; want %s with %d", call, got, err, name, window)
	}
}

func TestEachJobHasAModel(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		r.resolves(Call{Job: Lite}, "cloud/small", 0)
		r.resolves(Call{Job: Planning}, "cloud/big", 0)
		r.set("aliases.fast", "near/org/m:7b")
		r.set("model", "fast")
		r.set("planning_model", "cloud")
		r.resolves(Call{Job: Lite}, "near/org/m:7b", 0)
		r.resolves(Call{Job: Planning}, "cloud/big", 0)
		r.refused(Call{Model: "gpt"}, model.NoModel, "provider/name", "cloud, near, other")
		r.sources[0].Keys = nil
		r.refused(Call{Job: Planning}, model.Auth, "`hearth config set cloud.api_key KEY`")
	})
}

func TestWindow(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		r.set("model", "near/gpt-4o")
		r.resolves(Call{}, "near/gpt-4o", 128_000)
		r.offers["near"] = []model.Info{{Window: 9000}}
		r.resolves(Call{}, "near/gpt-4o", 128_000) // the dead server is not asked again yet
		time.Sleep(2 * keepSilence)
		r.resolves(Call{}, "near/gpt-4o", 9000)

		r.will(fail(model.Error{Class: model.ContextFull, Window: 4000}))
		r.refused(Call{}, model.ContextFull)
		saw(r, func(s sent) int { return s.Window }, 9000)
		r.resolves(Call{}, "near/gpt-4o", 4000)

		r.offers["near"] = []model.Info{{Window: 20_000}}
		time.Sleep(2 * keepAnswer)
		r.resolves(Call{}, "near/gpt-4o", 20_000)
		r.set("context_tokens", "8000")
		r.resolves(Call{}, "near/gpt-4o", 8000)
	})
}

func TestAModelIsFound(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.set("context_tokens", "8000")
		r.resolves(Call{}, "cloud/big", 8000)
		r.set("model", "")
		r.resolves(Call{}, "cloud/big", 8000)
		r.sources[0].Keys = nil
		r.set("discover", "false")
		r.refused(Call{}, model.NoModel, "hearth config set cloud.api_key KEY")
		if r.asked != nil {
			t.Fatalf("%v were searched, with a model, a key, or the search off", r.asked)
		}

		r.set("discover", "true")
		r.refused(Call{}, model.NoModel)
		r.refused(Call{Job: Lite}, model.NoModel)
		if slices.Sort(r.asked); !slices.Equal(r.asked, []string{"near", "other"}) {
			t.Errorf("searched %v, want each once", r.asked)
		}
		r.offers["other"] = []model.Info{{Name: "m"}}
		time.Sleep(searchAgain)
		r.resolves(Call{}, "other/m", 8000)
		r.offers = map[string][]model.Info{"near": {{Name: "n"}}}
		time.Sleep(time.Hour)
		r.resolves(Call{}, "other/m", 8000) // a server that is down changes no model

		r.Use("own", client{rig: r})
		r.resolves(Call{Job: Lite}, "own/default", 8000)
	})
}
