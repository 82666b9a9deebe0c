package agent

import (
	"cmp"

	"hearth/chat"
)

// minPrompt is the smallest prompt, in tokens, that a turn is squeezed into.
const minPrompt = 1500

// room shares out a model's window, in tokens.
type room struct {
	prompt  int // the whole of it; the rest of the window is for the reply
	input   int // one message
	result  int // one tool result; those of one step share twice this
	notes   int // what rides with one message
	summary int
}

func roomIn(window, ceiling int) room {
	prompt := min(window-min(window/4, 16_000), ceiling)
	return room{prompt: prompt, input: prompt * 2 / 5, result: min(prompt/6, 6000), notes: min(prompt/12, 600), summary: min(prompt/8, 1500)}
}

// share returns the room of each result of a step with n calls.
func (r room) share(n int) int { return min(r.result, 2*r.result/n) }

func (r *runner) room() room {
	ceiling := r.profile.Compaction.Ceiling
	if r.ceiling > 0 {
		ceiling = min(ceiling, r.ceiling)
	}
	return roomIn(cmp.Or(r.state.window, DefaultWindow), ceiling)
}

func (r *runner) view(c chat.Compaction) view {
	return view{room: r.room(), Compaction: c, extras: r.state.extras, withheld: len(r.state.withheld)}
}

// corrected scales an estimate by how far off the last one was. The bounds are
// for servers that leave cached tokens out of their count, or make one up.
func (r *runner) corrected(estimate int) int {
	last := r.state.lastReply
	if last.Estimate == 0 {
		return estimate
	}
	return int(float64(estimate) * min(max(float64(last.Usage.Prompt())/float64(last.Estimate), 0.75), 3))
}
