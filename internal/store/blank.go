package store

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"hearth/chat"
)

// blanking takes forgotten text out of one conversation's log.
type blanking struct {
	*Tx
	id, person string
	// first is the earliest event that lost something that a summary may repeat.
	first int64
	// said is whether a message did, from which the title is made.
	said bool
}

// blank takes the text out of events, and out of the summaries and the title
// that may repeat it. The Forget event has readers drop their copies.
func (tx *Tx) blank(ctx context.Context, id string, seqs []int64) error {
	b := blanking{Tx: tx, id: id, first: math.MaxInt64}
	head, ok, err := One(ctx, tx, func(r Row) (head int64, err error) {
		err = r.Scan(&head, &b.person)
		return head, err
	}, "UPDATE conversations SET head = head + 1 WHERE id = $1 RETURNING head, person", id)
	if err != nil || !ok {
		return err
	}
	for _, seq := range seqs {
		if err := b.event(ctx, seq); err != nil {
			return err
		}
	}
	summaries, err := b.events(ctx, " AND kind = 'compaction' AND seq > $4", b.first)
	if err != nil {
		return err
	}
	for _, e := range summaries {
		if e.Body.(chat.Compaction).Through < b.first {
			continue
		}
		if err := b.rewrite(ctx, e.Seq, chat.Blank(e.Body), true); err != nil { // the runner makes a new one from what is left
			return err
		}
	}
	if b.said {
		if err := tx.retitle(ctx, id); err != nil {
			return err
		}
	}
	_, err = tx.insertNow(ctx, id, head, []chat.Body{chat.Forget{Events: seqs}})
	return err
}

func (b *blanking) events(ctx context.Context, condition string, seq int64) ([]chat.Event, error) {
	return All(ctx, b.Tx, scanEvent, selectEvents+condition, Args(chat.Housekeeping(), b.id, seq)...)
}

func (b *blanking) event(ctx context.Context, seq int64) error {
	found, err := b.events(ctx, " AND seq = $4", seq)
	if err != nil || len(found) == 0 {
		return err
	}
	e := found[0]
	if digest := messageDigest(e); digest != "" {
		b.first, b.said = min(b.first, seq), true
		err = b.Bury(ctx, b.person, digest)
	}
	switch body := e.Body.(type) {
	case chat.Reply:
		b.first = min(b.first, seq)
	case chat.CallResult:
		err = b.call(ctx, body.Call, seq)
	}
	if err != nil {
		return err
	}
	return b.rewrite(ctx, seq, chat.Blank(e.Body), false)
}

// call blanks the arguments of the call that has its result at seq: for a call
// that saved something, they are where the text is.
func (b *blanking) call(ctx context.Context, id string, seq int64) error {
	step, err := b.events(ctx, ` AND seq < $4
		AND seq >= (SELECT seq FROM events WHERE conversation = $3 AND seq < $4 AND kind = 'reply' ORDER BY seq DESC LIMIT 1) ORDER BY seq`, seq)
	if err != nil {
		return err
	}
	for _, e := range step {
		var blanked chat.Body
		switch body := e.Body.(type) {
		case chat.CallStarted:
			if body.Call == id {
				blanked = chat.Blank(body)
			}
		case chat.Approval:
			if body.Call == id {
				blanked = chat.Blank(body)
			}
		case chat.Reply:
			body.Blocks = slices.DeleteFunc(body.Blocks, func(block chat.Block) bool { return block.Type == chat.ThinkingBlock })
			for _, block := range body.Blocks {
				if block.Call != nil && block.Call.ID == id {
					block.Call.Arguments = "{}"
				}
			}
			blanked, b.first = body, min(b.first, e.Seq)
		}
		if blanked == nil {
			continue
		}
		if err := b.rewrite(ctx, e.Seq, blanked, false); err != nil {
			return err
		}
	}
	return nil
}

func (b *blanking) rewrite(ctx context.Context, seq int64, body chat.Body, void bool) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return b.Exec(ctx, "UPDATE events SET body = $3, void = (void OR $4) WHERE conversation = $1 AND seq = $2", b.id, seq, string(data), void)
}

// messageDigest identifies a message wherever it turns up again, as in an export. It is "" for any other event.
func messageDigest(e chat.Event) string {
	m, ok := e.Message()
	if !ok {
		return ""
	}
	return Digest("message", strconv.FormatInt(e.Time.UnixMilli(), 10), chat.Input{Text: m.Text, Attachments: m.Attachments}.Whole())
}
