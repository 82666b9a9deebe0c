// Package basics has the tools that belong to a conversation itself: asking
// the person a question, and reading the text behind a handle.
package basics

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"hearth/chat"
	"hearth/internal/host"
	"hearth/model"
	"hearth/tool"
)

type askArgs struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty"`
}

type readArgs struct {
	Handle string `json:"handle"`
	Offset int    `json:"offset,omitempty"`
}

type basics struct{ *host.Host }

// Install adds ask_user and read_more.
func Install(_ context.Context, h *host.Host) error {
	b := basics{h}
	h.AddOpener("event", b.openEvent)
	return h.Gate.Add(
		&tool.Func[askArgs]{Name: "ask_user", Description: "Ask the person something that you need in order to go on.", Effect: chat.Read, Run: ask},
		&tool.Func[readArgs]{Name: "read_more", Description: "Read the text behind a handle.", Effect: chat.Read, Run: b.read},
	)
}

func ask(_ context.Context, _ tool.Caller, a askArgs) (tool.Result, error) {
	if strings.TrimSpace(a.Question) == "" {
		return tool.Result{}, chat.Problemf(chat.ErrInvalid, "The question is empty.")
	}
	result := tool.Own("Asked. Their next message is the answer.")
	result.Question = &tool.Question{Text: a.Question, Choices: a.Choices}
	return result, nil
}

func (b basics) read(ctx context.Context, c tool.Caller, a readArgs) (tool.Result, error) {
	kind, id, ok := strings.Cut(a.Handle, "/")
	if !ok { // a bare number is an event of this conversation
		kind, id = "event", c.Conversation.ID+"/"+a.Handle
	}
	open, err := b.Opener(kind)
	if err != nil {
		return tool.Result{}, err
	}
	r, err := open(ctx, c, id)
	if err != nil {
		return r, err
	}
	if a.Offset < 0 || a.Offset > len(r.Text) {
		return tool.Result{}, chat.Problemf(chat.ErrInvalid, "The offset must be from 0 to %d.", len(r.Text))
	}
	start := a.Offset
	for start < len(r.Text) && !utf8.RuneStart(r.Text[start]) {
		start--
	}
	const noteTokens = 50
	page := model.Head(r.Text[start:], max(c.Budget-noteTokens, noteTokens))
	if end := start + len(page); end < len(r.Text) {
		page += fmt.Sprintf("\n[%d more bytes: read_more handle %s offset %d]", len(r.Text)-end, strconv.Quote(a.Handle), end)
	}
	// A page may begin or end inside an address, so only the whole text can give one.
	r.Text, r.Remote = page, r.Remote && page == r.Text
	return r, nil
}

func (b basics) openEvent(ctx context.Context, c tool.Caller, id string) (tool.Result, error) {
	conversation, seq, ok := chat.Ref("event/" + id).Event()
	var e chat.Event
	var err error
	if ok {
		e, err = b.DB.Event(ctx, c.Scope(), conversation, seq)
	}
	r := tool.Result{Sources: []chat.Ref{chat.EventRef(conversation, seq)}}
	switch body := e.Body.(type) {
	case chat.Input:
		r.Text, r.Origin = body.Whole(), chat.OriginOf(body.Origin.IsOutside() || len(body.Attachments) > 0)
		for _, a := range body.Attachments {
			if a.Blob != "" {
				r.Images = append(r.Images, a)
			}
		}
	case chat.CallResult:
		r.Text, r.Images, r.Origin, r.Remote = body.Text, body.Images, body.Origin, body.Remote && conversation == c.Conversation.ID
	case chat.Reply, chat.Say:
		m, _ := e.Message()
		r.Text, r.Origin = m.Text, m.Origin
	default:
		if err == nil || errors.Is(err, chat.ErrNotFound) {
			err = chat.Problemf(chat.ErrNotFound, "There is no such handle. Copy it exactly as it was given.")
		}
	}
	return r, err
}
