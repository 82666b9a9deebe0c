package store

import (
	"context"
	"time"

	"hearth/chat"
)

// AuditRecord says what became of one tool call. It refers to the log for the text, and outlives it.
type AuditRecord struct {
	ID           int64        `json:"id"`
	Time         time.Time    `json:"time"`
	Person       string       `json:"person"`
	Conversation string       `json:"conversation"`
	Call         string       `json:"call"`
	Tool         string       `json:"tool"`
	Effect       chat.Effect  `json:"effect,omitempty"`
	Exposed      bool         `json:"exposed"`
	Verdict      chat.Verdict `json:"verdict,omitempty" doc:"How the approval ended, if one was asked."`
	Outcome      chat.Outcome `json:"outcome"`
}

// Audit stores a record with the next commit, which is that of the call's result.
func (db *DB) Audit(ctx context.Context, r AuditRecord) {
	now := time.Now().UnixMilli()
	db.Defer(func(tx *Tx) error {
		return tx.Exec(ctx, `INSERT INTO audit (time, person, conversation, call_id, tool, effect, exposed, verdict, outcome)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			now, r.Person, r.Conversation, r.Call, Text(r.Tool), string(r.Effect), r.Exposed, string(r.Verdict), string(r.Outcome))
	})
}

// AuditTrail returns the scope's last limit records before the one with id before, newest first.
func (db *DB) AuditTrail(ctx context.Context, scope chat.Scope, before int64, limit int) ([]AuditRecord, error) {
	return All(ctx, db, func(row Row) (r AuditRecord, err error) {
		var millis int64
		err = row.Scan(&r.ID, &millis, &r.Person, &r.Conversation, &r.Call, &r.Tool, &r.Effect, &r.Exposed, &r.Verdict, &r.Outcome)
		r.Time = Time(millis)
		return r, err
	}, `SELECT id, time, person, conversation, call_id, tool, effect, exposed, verdict, outcome FROM audit
		WHERE ($1 OR person = $2) AND id < $3 ORDER BY id DESC LIMIT $4`, Args(scope, before, limit)...)
}
