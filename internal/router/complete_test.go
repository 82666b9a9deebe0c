package router

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hearth/chat"
	"hearth/model"
)

func TestEachClassHasItsResponse(t *testing.T) {
	for name, c := range map[string]struct {
		failure         model.Error
		tries           int
		took            time.Duration
		cools, fallback bool
		next            string
	}{
		"auth":         {model.Error{Class: model.Auth}, 1, 0, true, true, "`hearth config set cloud.api_key KEY`"},
		"billing":      {model.Error{Class: model.Billing}, 1, 0, true, true, "Add credit"},
		"rate limit":   {model.Error{Class: model.RateLimit}, 4, 1750 * time.Millisecond, true, true, "Wait"},
		"short wait":   {model.Error{Class: model.RateLimit, RetryAfter: 4 * time.Second}, 3, 8 * time.Second, true, true, "Wait 4s"},
		"long wait":    {model.Error{Class: model.RateLimit, RetryAfter: time.Minute}, 1, 0, true, true, "Wait 1m0s"},
		"dead server":  {model.Error{Class: model.Unavailable}, 4, 1750 * time.Millisecond, false, true, "https://cloud.invalid/v1"},
		"broke off":    {model.Error{Class: model.Timeout}, 4, 1750 * time.Millisecond, false, true, "stall_timeout"},
		"no model":     {model.Error{Class: model.NoModel}, 1, 0, false, true, "hearth config set model"},
		"format":       {model.Error{Class: model.Format}, 1, 0, false, false, "/model"},
		"context full": {model.Error{Class: model.ContextFull}, 1, 0, false, false, "/compact"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, r *rig) {
				r.will(slices.Repeat([]answer{fail(c.failure)}, 9)...)
				began := time.Now()
				e := r.refused(Call{}, c.failure.Class, "cloud/big", "the server's words", c.next)
				if len(r.sent) != c.tries || time.Since(began) != c.took || e.RetryAfter != c.failure.RetryAfter {
					t.Errorf("%d tries in %v, then a wait of %v; want %d in %v", len(r.sent), time.Since(began), e.RetryAfter, c.tries, c.took)
				}
				if cooling := r.Providers(t.Context(), false)[0].Cooldowns; len(cooling) > 0 != c.cools {
					t.Errorf("cooldowns = %v", cooling)
				}

				time.Sleep(time.Minute)
				r.set("fallbacks.main", "near/spare")
				r.will(slices.Repeat([]answer{fail(c.failure)}, c.tries)...)
				resp, _ := r.Complete(t.Context(), Call{}, question(), nil)
				if (resp.Model == "near/spare") != c.fallback {
					t.Errorf("with a fallback, %q answered", resp.Model)
				}
			})
		})
	}
}

func TestAStallIsNotRepeated(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		r.will(after(10*time.Minute, fail(model.Error{Class: model.Timeout})))
		r.refused(Call{}, model.Timeout)
	})
}

func TestASecondTryStartsWithAReset(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.will(fail(model.Error{Class: model.Unavailable}), func(_ context.Context, _ sent, stream func(chat.Delta)) (model.Response, error) {
			stream(chat.Delta{Kind: chat.TextDelta, Text: "Hel"})
			return model.Response{}, errors.New("an error with no class")
		})
		var kinds []chat.DeltaKind
		_, err := r.Complete(t.Context(), Call{}, question(), func(d chat.Delta) { kinds = append(kinds, d.Kind) })
		if want := []chat.DeltaKind{chat.TextDelta, chat.ResetDelta, chat.TextDelta}; err != nil || !slices.Equal(kinds, want) {
			t.Errorf("got %v and %v, want %v", kinds, err, want)
		}
		if b, err := r.Ledger.Breakdown(t.Context(), chat.Housekeeping(), 1); err != nil || b.Total.Calls != 2 {
			t.Errorf("recorded %+v (%v), want the broken call and the answer", b.Total, err)
		}
	})
}

func TestCancellingEndsAPause(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.will(fail(model.Error{Class: model.RateLimit, RetryAfter: 9 * time.Second}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		if _, err := r.Complete(ctx, Call{}, question(), nil); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}

func TestErrorsHoldNoSecret(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.must(r.config.SetSecret("SOME_KEY", "server's words"))
		r.sources[0].Address = "https://me:password@cloud.invalid/v1?key=hidden"
		r.will(fail(model.Error{Class: model.NoModel}))
		if e := r.refused(Call{}, model.NoModel, "[secret]"); strings.Contains(e.Message, "password") || strings.Contains(e.Message, "hidden") {
			t.Errorf("%q shows a secret part of the address", e.Message)
		}
	})
}

func TestKeysStickAndCooldownsOutliveARestart(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		r.sources[0].Keys = []string{"a", "b"}
		r.will(fail(model.Error{Class: model.RateLimit}))
		r.answered(Call{}, question())
		r.reopen()
		r.answered(Call{}, question())
		time.Sleep(time.Hour) // a has recovered, but b has the warm cache
		r.answered(Call{}, question())
		saw(r, keyOf, "a", "b", "b", "b")

		r.will(fail(model.Error{Class: model.Billing}), fail(model.Error{Class: model.Auth}))
		r.refused(Call{}, model.Auth)
		r.answered(Call{}, question()) // both are cooling, and a recovers first
		saw(r, keyOf, "b", "a", "a")
	})
}

func TestRetryAfterBarsAKeyUntilItEndsOrTheKeyChanges(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.will(fail(model.Error{Class: model.RateLimit, RetryAfter: 10 * time.Minute}))
		r.refused(Call{}, model.RateLimit)
		time.Sleep(time.Minute)
		r.reopen()
		if e := r.refused(Call{}, model.RateLimit); e.RetryAfter != 9*time.Minute {
			t.Errorf("RetryAfter = %v, want what is left", e.RetryAfter)
		}
		r.sources[0].Keys = []string{"new"}
		r.answered(Call{}, question())
		saw(r, keyOf, "first-key-0123", "new")
	})
}

func TestCooldownsGrow(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		for _, minutes := range []time.Duration{1, 5, 25, 60, 60} {
			r.will(fail(model.Error{Class: model.Auth}))
			r.refused(Call{}, model.Auth)
			rest := time.Until(r.Providers(t.Context(), false)[0].Cooldowns[0].Until)
			if rest != minutes*time.Minute {
				t.Errorf("the key rests for %v, want %d minutes", rest, minutes)
			}
			time.Sleep(rest)
		}
	})
}

func TestFallbacks(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		r.set("aliases.spare", "near/spare")
		r.set("fallbacks.main", "typo/x, spare, cloud/big")
		r.will(fail(model.Error{Class: model.Auth}), fail(model.Error{Class: model.RateLimit, RetryAfter: time.Minute}))
		r.refused(Call{}, model.RateLimit, "cloud/big did not accept the key", "typo/x", "near/spare is over its rate limit")
		saw(r, nameOf, "cloud/big", "near/spare")

		// A chat that was moved to a local model does not go back to the job's.
		r.will(fail(model.Error{Class: model.NoModel}))
		r.refused(Call{Model: "other/private"}, model.NoModel)

		r.will(fail(model.Error{Class: model.NoModel}))
		r.answered(Call{Job: Lite}, question())
		saw(r, nameOf, "cloud/small", "cloud/big")
	})
}

func TestThinkingStepsDownAndIsRemembered(t *testing.T) {
	inBubble(t, func(_ *testing.T, r *rig) {
		r.set("thinking", "high")
		no := fail(model.Error{Class: model.NoThinking})
		r.will(no, no, no, no, no)
		r.refused(Call{}, model.Format)
		level := func(s sent) chat.Effort { return s.Thinking }
		saw(r, level, "high", "medium", "low", "off", "")

		r.will(no, no) // none of those steps helped, so none was remembered
		r.answered(Call{}, question())
		r.answered(Call{}, question())
		saw(r, level, "high", "medium", "low", "low")
	})
}

func TestRefusedToolsAndSchemasAreDropped(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b := chat.Call{ID: "a", Name: "recall", Arguments: `{"query":"key"}`}, chat.Call{ID: "b", Name: "clock"}
		req := model.Request{Schema: []byte(`{"type":"object"}`), Tools: []chat.ToolSpec{{Name: "recall"}}, Messages: []model.Message{
			{Role: model.User, Text: "Where?"},
			{Role: model.Assistant, Blocks: chat.Blocks{{Type: chat.CallBlock, Call: &a}, {Type: chat.CallBlock, Call: &b}}},
			{Role: model.Tool, Call: a, Text: "heron"}, {Role: model.Tool, Call: b, Text: "noon"}, {Role: model.User, Text: "Well?"},
		}}
		r.will(fail(model.Error{Class: model.NoSchema}), fail(model.Error{Class: model.NoTools}))
		r.answered(Call{}, req)
		r.answered(Call{}, req)
		saw(r, func(s sent) [2]bool { return [2]bool{s.Schema != nil, s.Tools != nil} }, [2]bool{true, true}, [2]bool{false, true}, [2]bool{}, [2]bool{})
		last := r.sent[3]
		if m := last.Messages; len(m) != 3 || m[1].Blocks.Calls() != nil || !strings.Contains(m[1].Blocks.Text(), a.Arguments) ||
			!strings.Contains(m[2].Text, "heron") || !strings.HasSuffix(m[2].Text, "Well?") || !strings.Contains(last.System, `{"type":"object"}`) {
			t.Errorf("the plain request is %+v", last)
		}
		if req.Messages[2].Role != model.Tool {
			t.Error("the caller's messages were changed")
		}
	})
}

func TestOnlyItsOwnModelGetsThinkingBack(t *testing.T) {
	blocks := chat.Blocks{{Type: chat.ThinkingBlock, Text: "hm"}, {Type: chat.TextBlock, Text: "Yes.", Replay: []byte("1")}}
	history := []model.Message{{Role: model.User}, {Role: model.Assistant, Model: "a/m", Blocks: blocks}}
	if got := portable(history, "a/m"); &got[0] != &history[0] {
		t.Error("messages that needed nothing were copied")
	}
	if got := portable(history, "b/m")[1].Blocks; len(got) != 1 || got[0].Replay != nil || len(history[1].Blocks) != 2 {
		t.Errorf("another model got %+v, and the history has %+v", got, history[1].Blocks)
	}
}

func TestAPersonGoesFirstOnALocalServer(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		slow := after(time.Minute, hello)
		r.will(slow, slow, slow, slow, slow, slow)
		began := time.Now()
		var all sync.WaitGroup
		run := func(call Call, ends time.Duration) {
			all.Go(func() {
				if _, err := r.Complete(t.Context(), call, question(), nil); err != nil || time.Since(began) != ends {
					t.Errorf("%+v ended after %v with %v, want %v", call, time.Since(began), err, ends)
				}
			})
			synctest.Wait()
		}
		run(Call{Model: "near/in-flight", Unattended: true}, 130*time.Second)
		time.Sleep(10 * time.Second)
		run(Call{Model: "near/person"}, 70*time.Second)
		run(Call{Model: "near/late", Unattended: true}, 130*time.Second)
		run(Call{Model: "other/elsewhere", Unattended: true}, 70*time.Second)
		all.Wait()
	})
}

func TestPaidCalls(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		if cost := r.answered(Call{}, question()).Usage.Cost; cost != 0.0225 {
			t.Errorf("an unknown remote model cost %v, want the dear price", cost)
		}
		if cost := r.answered(Call{Model: "near/m"}, question()).Usage.Cost; cost != 0 {
			t.Errorf("a local model cost %v", cost)
		}
		if cost := r.answered(Call{Model: "near/gpt-4o"}, question()).Usage.Cost; cost != 0.0035 {
			t.Errorf("a known model behind a local proxy cost %v", cost)
		}
		r.set("spending.daily", "0.2")
		r.answered(Call{}, question())
		saw(r, func(s sent) int { return s.MaxTokens }, unknownReply, 0, usualReply, 2318)

		r.set("spending.daily", "0.1")
		r.refused(Call{}, model.OverBudget, "daily cap", "`hearth config set spending.daily 1`", "prices.cloud/big")
		r.set("prices.cloud/*", "free")
		r.answered(Call{}, question())
	})
}
