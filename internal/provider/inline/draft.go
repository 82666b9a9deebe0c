// Package inline takes apart the text of an open model, which may hold its
// reasoning between tags and its tool calls as words, when the server that
// runs it does not.
package inline

import (
	"strings"
	"unicode"

	"hearth/chat"
	"hearth/internal/provider/wire"
)

// opening returns the tags that start reasoning, and closing those that end it.
func opening() []string { return []string{"<think>", "<thinking>", "<thought>"} }
func closing() []string { return []string{"</think>", "</thinking>", "</thought>"} }

// Tagged returns reasoning and an answer as the model would have written them.
func Tagged(reasoning, answer string) string {
	return "<think>" + reasoning + "</think>\n\n" + answer
}

// Draft is a reply that is being written. It keeps reasoning apart from the
// answer, and passes both on as they grow. A tag in Markdown code is only text.
type Draft struct {
	out       wire.Emitter
	answer    strings.Builder
	reasoning strings.Builder
	code      codeTracker
	held      string // may be the start of a tag
	open      string // the tag that the text is inside, if any
	openedAt  int    // the length of the reasoning at that tag
}

// NewDraft returns an empty draft that passes its deltas to stream.
func NewDraft(stream func(chat.Delta)) *Draft { return &Draft{out: stream} }

// Think adds reasoning that the server has already set apart.
func (d *Draft) Think(text string) {
	d.reasoning.WriteString(text)
	d.out.Emit(chat.ThinkingDelta, text)
}

// Write adds a piece of the model's text, cut anywhere.
func (d *Draft) Write(text string) {
	text, d.held = d.held+text, ""
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '<')
		if i < 0 {
			d.put(text)
			return
		}
		at := from + i
		tag, partial := tagAt(text[at:])
		switch {
		case partial:
			d.put(text[:at])
			d.held = text[at:]
			return
		case tag != "":
			d.put(text[:at])
			d.meet(tag)
			text, from = text[at+len(tag):], 0
		default:
			from = at + 1
		}
	}
}

// tagAt returns the tag that text starts with, or whether more text could complete one.
func tagAt(text string) (tag string, partial bool) {
	for _, tags := range [][]string{opening(), closing()} {
		for _, tag := range tags {
			if strings.HasPrefix(text, tag) {
				return tag, false
			}
			partial = partial || strings.HasPrefix(tag, text)
		}
	}
	return "", partial
}

func (d *Draft) meet(tag string) {
	closes := tag[1] == '/'
	switch {
	case d.open != "" && tag == "</"+d.open[1:]:
		d.open = ""
	case d.open != "" || d.code.inside():
		d.put(tag)
	case !closes:
		d.open, d.openedAt = tag, d.reasoning.Len()
	case d.answer.Len() == 0:
		// The server took the reasoning out, and left its end.
	case d.reasoning.Len() == 0:
		// The template opened the tag in the prompt, so all so far was reasoning.
		d.reasoning.WriteString(d.answer.String())
		d.restart("")
	default:
		d.put(tag)
	}
}

func (d *Draft) put(text string) {
	if d.open != "" {
		d.Think(text)
		return
	}
	if d.answer.Len() == 0 {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	d.code.write(text)
	d.answer.WriteString(text)
	d.out.Emit(chat.TextDelta, text)
}

// restart replaces the answer, and has watchers start over.
func (d *Draft) restart(answer string) {
	d.answer.Reset()
	d.code, d.open = codeTracker{}, ""
	d.out.Emit(chat.ResetDelta, "")
	d.out.Emit(chat.ThinkingDelta, d.reasoning.String())
	d.put(answer)
}

// Finish ends the draft, and returns its blocks: the reasoning, the answer and
// the calls. If the server found no call, those that the answer spells out for
// one of the callable tools are taken out of it.
func (d *Draft) Finish(stop chat.Stop, calls chat.Blocks, callable []chat.ToolSpec) chat.Blocks {
	d.put(d.held)
	if stop == chat.Finished && d.open != "" && d.answer.Len() > 0 && len(calls) == 0 {
		// An answer that names a tag and never closes it was only talking about it.
		all := d.reasoning.String()
		d.reasoning.Reset()
		d.reasoning.WriteString(all[:d.openedAt])
		d.restart(d.answer.String() + d.open + all[d.openedAt:])
	}
	if stop == chat.Finished && len(calls) == 0 && len(callable) > 0 {
		var rest string
		if rest, calls = recoverCalls(d.answer.String(), callable); len(calls) > 0 {
			d.restart(rest)
		}
	}
	var blocks chat.Blocks
	if !wire.Blank(d.reasoning.String()) {
		blocks = append(blocks, chat.Block{Type: chat.ThinkingBlock, Text: d.reasoning.String()})
	}
	if d.answer.Len() > 0 {
		blocks = append(blocks, chat.Block{Type: chat.TextBlock, Text: d.answer.String()})
	}
	return append(blocks, calls...)
}
