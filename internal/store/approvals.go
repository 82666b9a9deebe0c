package store

import (
	"context"
	"time"

	"hearth/chat"
)

// PendingApproval is an approval that waits for its answer.
type PendingApproval struct {
	chat.Approval
	Conversation string `json:"conversation"`
}

// Approvals lists what the scope's person is asked to approve, the most urgent first.
func (db *DB) Approvals(ctx context.Context, scope chat.Scope) ([]PendingApproval, error) {
	return All(ctx, db, func(r Row) (p PendingApproval, err error) {
		var body []byte
		if err := r.Scan(&p.Conversation, &body); err != nil {
			return p, err
		}
		b, err := chat.DecodeBody(chat.Approval{}.Kind(), body)
		p.Approval, _ = b.(chat.Approval)
		return p, err
	}, `SELECT a.conversation, e.body FROM approvals a JOIN events e ON e.conversation = a.conversation AND e.seq = a.seq
		WHERE a.approver = $1 AND a.expires > $2 ORDER BY a.expires, a.seq`, scope.Person, time.Now().UnixMilli())
}

// Decide answers an approval for the scope's person, once, and returns its conversation.
func (db *DB) Decide(ctx context.Context, scope chat.Scope, approval string, verdict chat.Verdict) (conversation string, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		var ok bool
		conversation, ok, err = One(ctx, tx, Column[string], "SELECT conversation FROM approvals WHERE id = $1 AND approver = $2 AND expires > $3",
			Text(approval), scope.Person, time.Now().UnixMilli())
		if err != nil {
			return err
		}
		if !ok {
			return chat.Problemf(chat.ErrNotFound, "No such approval waits for you. It may have been answered, withdrawn, or left too long.")
		}
		// The owner approves grave actions in conversations that they cannot read.
		_, err = tx.post(ctx, chat.Housekeeping(), conversation, chat.Decision{Approval: approval, Verdict: verdict, By: scope.Person})
		return err
	})
	return conversation, err
}
