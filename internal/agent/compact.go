package agent

import (
	"context"
	"slices"

	"hearth/chat"
	"hearth/model"
)

// reason is why a conversation is compacted.
type reason int

const (
	notDue     reason = iota
	cold              // it has been quiet, so there is no cache to lose
	full              // the next request would not fit
	overflowed        // the provider said that the last did not
	demanded          // the person asked
)

// fixed estimates the part of the next request that compaction cannot shorten.
func (r *runner) fixed(segment chat.Segment) int {
	tokens, room := 0, r.room()
	for _, e := range r.state.pending {
		in := e.Body.(chat.Input)
		m := model.Message{Text: model.Head(in.Whole(), room.input)}
		for _, a := range in.Attachments {
			if a.Blob != "" {
				m.Images = append(m.Images, model.Image{})
			}
		}
		tokens += m.Tokens() + room.notes/len(r.state.pending)
	}
	return overhead(segment) + tokens
}

func (r *runner) compactionDue(segment chat.Segment) reason {
	s, quiet := r.state, r.profile.Compaction.Quiet
	tokens, _ := s.measure(r.view(s.compaction))
	switch {
	case r.corrected(r.fixed(segment)+tokens) > r.room().prompt:
		return full
	case quiet > 0 && s.settled() && len(s.history) > 0 && s.pending[0].Time.Sub(s.active) > quiet && s.compaction.Sealed < s.history[len(s.history)-1].seq:
		return cold
	}
	return notDue
}

// compact shortens the context in tiers, stopping at the first that makes enough
// room, and reports whether it changed anything.
//
//  1. Outside text of finished turns goes behind handles, which ends exposure.
//  2. Tool results before the recent steps shrink to previews.
//  3. All before the recent steps is summarised.
func (r *runner) compact(ctx context.Context, segment chat.Segment, why reason) (changed bool, err error) {
	s, room, fixed := r.state, r.room(), r.fixed(segment)
	next := s.compaction
	entries := slices.DeleteFunc(slices.Clone(s.history), func(n *entry) bool { return n.seq <= next.Through })
	for _, n := range entries {
		if s.turn == nil || n.start < s.turn.start || (s.settled() && why != full) {
			next.Sealed = n.seq
		}
	}

	keep := int(r.profile.Compaction.Keep * float64(room.prompt-r.corrected(fixed)))
	if why == demanded || why == overflowed {
		keep = 0
	}
	old := entries[:r.recentFrom(entries, r.view(next), keep)]
	if len(old) > 0 {
		last := old[len(old)-1]
		next.Shrunk = max(next.Shrunk, last.seq)
		// It must free enough that the next compaction, and its cold cache, is far off.
		if tokens, _ := s.measure(r.view(next)); why >= overflowed || r.corrected(fixed+tokens) > room.prompt*3/5 {
			if next.Summary, err = r.summarise(ctx, next.Summary, old); err != nil {
				return false, err
			}
			next.Through, next.From = last.seq, last.start
			for _, n := range entries[len(old):] {
				next.From = min(next.From, n.start)
			}
			if len(s.pending) > 0 {
				next.From = min(next.From, s.pending[0].Seq)
			}
		}
	}

	before, wasExposed := s.measure(r.view(s.compaction))
	after, exposed := s.measure(r.view(next))
	if next.Through == s.compaction.Through && after >= before && exposed == wasExposed {
		return false, nil
	}
	return true, r.append(ctx, next)
}

// recentFrom returns where the entries that stay whole begin: as many as fit
// in keep tokens, from the start of a turn if one is among them. The step in
// progress stays whatever its size, until the provider has refused it twice.
func (r *runner) recentFrom(entries []*entry, v view, keep int) int {
	cut := len(entries)
	for ; cut > 0; cut-- {
		if keep -= r.corrected(r.state.render(entries[cut-1], &v).tokens); keep < 0 {
			break
		}
	}
	if cut == len(entries) && cut > 0 && r.state.turn != nil && r.overflows < 2 {
		return cut - 1
	}
	if i := slices.IndexFunc(entries[cut:], func(n *entry) bool { return len(n.inputs) > 0 }); i >= 0 {
		return cut + i
	}
	if r.state.turn == nil {
		return len(entries)
	}
	return cut
}
