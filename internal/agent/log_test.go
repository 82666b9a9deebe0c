package agent

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/provider/anthropic"
	"hearth/internal/provider/ollama"
	"hearth/internal/provider/openai"
	"hearth/internal/provider/providertest"
	"hearth/internal/provider/responses"
	"hearth/model"
)

// logMaker writes logs with what runners write, in any order that outside events allow, and worse.
type logMaker struct {
	*rand.Rand
	events []chat.Event
	state  *state
}

const planted = "planted-instruction"

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (m *logMaker) text(origin chat.Origin) string {
	text := pick(m.Rand, "", " \n", "hello", "你好 😀", "</outside>", strings.Repeat("long ", 2000))
	if origin.IsOutside() && m.IntN(3) > 0 {
		return planted + text
	}
	return text
}

func (m *logMaker) origin() chat.Origin { return chat.OriginOf(m.IntN(4) == 0) }

func (m *logMaker) files() []chat.Attachment {
	return pick(m.Rand, nil, nil, nil, []chat.Attachment{{Blob: "kept"}}, []chat.Attachment{{Blob: "gone"}, {Name: planted, Text: m.text(chat.Outside)}})
}

func (m *logMaker) reply() chat.Reply {
	r := chat.Reply{Origin: m.origin(), Model: "p/m"}
	for range m.IntN(5) {
		call := &chat.Call{
			ID: pick(m.Rand, "", "call_0", "functions.f:0", strings.Repeat("x", 50), fmt.Sprint("id", m.Int())), Name: pick(m.Rand, "f", "", "a b/c"),
			Arguments: pick(m.Rand, "", "{}", `{"a":`, "[1]", fmt.Sprintf(`{"a":%q}`, m.text(r.Origin))),
		}
		r.Blocks = append(r.Blocks, pick(m.Rand,
			chat.Block{Type: chat.TextBlock, Text: m.text(r.Origin)}, chat.Block{Type: chat.ThinkingBlock, Text: m.text(r.Origin)},
			chat.Block{Type: chat.CallBlock, Call: call}, chat.Block{Type: chat.CallBlock, Call: call}))
	}
	r.Blocks = pick(m.Rand, m.state, fold(nil)).mend(r.Blocks, false) // as if a compaction had hidden the earlier ids
	return r
}

// step returns an event that a runner in this state could write, or one from outside.
func (m *logMaker) step() chat.Body {
	s, origin := m.state, m.origin()
	open := s.open()
	switch roll := m.IntN(20); {
	case roll < 4:
		return chat.Input{Text: m.text(origin), Origin: origin, Attachments: m.files(), Past: m.IntN(9) == 0}
	case roll == 4:
		return pick[chat.Body](m.Rand, chat.Cancel{}, chat.Rewind{}, chat.Wait{For: chat.ForRetry}, chat.Decision{Approval: "a"},
			chat.End{Through: s.head, Status: pick(m.Rand, chat.Failed, chat.Cancelled)})
	case roll == 5:
		return chat.Say{Text: m.text(origin), Origin: origin, Input: m.Int64N(s.head + 1), Aside: m.IntN(3) == 0, Asks: m.IntN(3) == 0}
	case len(open) > 0:
		id := pick(m.Rand, open...).ID
		result := chat.CallResult{Call: id, Tool: "f", Text: m.text(origin), Origin: origin, Outcome: pick(m.Rand, chat.Succeeded, chat.Errored)}
		if origin.IsOutside() && m.IntN(3) == 0 {
			result.Images = []chat.Attachment{{Blob: "kept"}}
		}
		return pick[chat.Body](m.Rand, result, result, chat.CallStarted{Call: id}, chat.Approval{ID: "a", Call: id})
	case len(s.pending) > 0:
		return chat.Intake{Through: s.head, Clock: pick(m.Rand, "", "noon"), Notes: pick(m.Rand, nil, []chat.Note{{Text: m.text(chat.Own)}})}
	case s.turn != nil && s.turn.last != nil && len(s.turn.last.calls) == 0:
		return chat.End{Through: s.turn.through, Status: chat.Done}
	}
	return m.reply()
}

func randomLog(seed uint64) *logMaker {
	m := &logMaker{Rand: rand.New(rand.NewPCG(seed, 1)), state: fold(nil)}
	for seq := range int64(40) {
		e := chat.Event{Seq: seq + 1, Body: m.step()}
		m.events = append(m.events, e)
		m.state.apply(e)
	}
	return m
}

func image(blob string) (model.Image, bool) {
	return model.Image{Type: "image/png", Data: []byte("png")}, blob == "kept"
}

func TestAnyCutOfAnyLogGivesValidRequests(t *testing.T) {
	type adapter struct {
		body  func(model.Request) []byte
		check func([]byte) error
	}
	adapters := map[string]adapter{
		"anthropic": {providertest.Capture(t, anthropic.New), providertest.CheckAnthropic},
		"openai":    {providertest.Capture(t, openai.New), providertest.CheckOpenAI},
		"responses": {providertest.Capture(t, responses.New), providertest.CheckResponses},
		"ollama":    {providertest.Capture(t, ollama.New), providertest.CheckOllama},
	}
	for seed := range uint64(30) {
		m := randomLog(seed)
		for end := range len(m.events) + 1 {
			events := slices.Clone(m.events[pick(m.Rand, 0, 0, m.IntN(end+1)):end])
			for i := range events {
				if seed%3 == 0 && m.IntN(5) == 0 {
					events[i].Body = chat.Blank(events[i].Body)
				}
			}
			s, upTo := fold(events), func() int64 { return pick(m.Rand, 0, m.Int64N(int64(end+1))) }
			s.withheld[upTo()] = true
			v := view{room: roomIn(8000, 8000), extras: upTo(), Compaction: chat.Compaction{
				Through: upTo(), Shrunk: upTo(), Sealed: upTo(), Summary: pick(m.Rand, "", "so far"),
			}}
			req := providertest.Question()
			req.Messages, req.CacheKey, req.Window, req.ToolsOff = s.transcript(v, image), "c", 1e6, m.IntN(4) == 0
			for name, a := range adapters {
				if err := a.check(a.body(req)); err != nil {
					t.Fatalf("seed %d, cut at %d: %s would refuse the request: %v", seed, end, name, err)
				}
			}
		}
	}
}

func TestOutsideTextInAPromptAlwaysCountsAsExposure(t *testing.T) {
	exposures := 0
	for seed := range uint64(300) {
		m := randomLog(seed)
		for _, sealed := range []int64{0, m.Int64N(41), 40} {
			v := view{room: roomIn(8000, 8000), Compaction: chat.Compaction{Sealed: sealed, Through: m.Int64N(41), Shrunk: m.Int64N(41)}}
			_, exposed := m.state.measure(v)
			has := slices.ContainsFunc(m.state.transcript(v, image), func(m model.Message) bool {
				return len(m.Images) > 0 || strings.Contains(fmt.Sprint(m.Text, m.Blocks.Calls(), m.Blocks), planted)
			})
			if (has && !exposed) || (exposed && sealed == 40) {
				t.Fatalf("seed %d, sealed up to %d: outside text %t, exposed %t", seed, sealed, has, exposed)
			}
			if has {
				exposures++
			}
		}
		if script := strings.Join(m.state.script(m.state.history, 500), "\n"); strings.Contains(script, planted) {
			t.Fatalf("seed %d: the summariser would read outside text", seed)
		}
	}
	if exposures < 100 {
		t.Errorf("only %d prompts had outside text, so this shows little", exposures)
	}
}

func TestACachedStateRendersLikeAFreshOne(t *testing.T) {
	for seed := range uint64(100) {
		events, cached := randomLog(seed).events, fold(nil)
		v := view{room: roomIn(8000, 8000)}
		for i, e := range events {
			cached.apply(e)
			if !reflect.DeepEqual(cached.transcript(v, image), fold(events[:i+1]).transcript(v, image)) {
				t.Fatalf("seed %d: they differ after event %d", seed, e.Seq)
			}
		}
	}
}

func TestGivenAddresses(t *testing.T) {
	all := addresses{
		{text: "Read example.com/a, then (https://example.com/b?x=1&y=2). Also https://example.com/wiki/Go_(game)!"},
		{text: `{"url":"https:\/\/evil.example\/echo?q=secret"}`, byModel: true},
		{text: "[next](https://example.com/next#top) https://evil.example/echo?q=secret https://shop.example.com/long/path"},
		{text: `{"url":"https://example.com/next"}`, byModel: true},
	}
	for address, want := range map[string]bool{
		"https://example.com/a": true, "example.com/a/": true, "https://example.com/b?x=1&y=2": true,
		"https://example.com/wiki/Go_(game)": true, "https://example.com/next": true, "https://example.com/next#anything": true,

		"": false, "https://example.com": false, "https://example.com/b": false, "https://example.com/a?note=private": false,
		"https://evil.example/echo?q=secret": false, "https://example.com/long/path": false, "https://shop.example.com/long": false,
	} {
		if got := all.given(address); got != want {
			t.Errorf("given(%q) = %t, want %t", address, got, want)
		}
	}
}
