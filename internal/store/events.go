package store

import (
	"context"
	"math"
	"slices"

	"hearth/chat"
)

// selectEvents reads the log of the conversation $3, if the scope sees it.
const selectEvents = `SELECT seq, time, kind, body FROM events
	WHERE conversation = $3 AND EXISTS (SELECT 1 FROM conversations WHERE id = $3 AND ` + Visible + ")"

func scanEvent(r Row) (e chat.Event, err error) {
	var millis int64
	var kind string
	var body []byte
	if err := r.Scan(&e.Seq, &millis, &kind, &body); err != nil {
		return e, err
	}
	e.Time = Time(millis)
	e.Body, err = chat.DecodeBody(kind, body)
	return e, err
}

// Events returns up to limit events after number after, leaving out those that were taken back.
func (db *DB) Events(ctx context.Context, scope chat.Scope, id string, after int64, limit int) ([]chat.Event, error) {
	return eventsBetween(ctx, db, scope, id, after, math.MaxInt64, limit)
}

func eventsBetween(ctx context.Context, q Querier, scope chat.Scope, id string, after, through int64, limit int) ([]chat.Event, error) {
	return All(ctx, q, scanEvent, selectEvents+" AND seq > $4 AND seq <= $5 AND NOT void ORDER BY seq LIMIT $6",
		Args(scope, id, after, through, limit)...)
}

// EverSaid is Events, with those that were taken back.
func (db *DB) EverSaid(ctx context.Context, scope chat.Scope, id string, after int64, limit int) ([]chat.Event, error) {
	return All(ctx, db, scanEvent, selectEvents+" AND seq > $4 ORDER BY seq LIMIT $5", Args(scope, id, after, limit)...)
}

// Rewritten reports whether a conversation was deleted, or had events forgotten
// or taken back, since its newest was the one with number seen.
func (tx *Tx) Rewritten(ctx context.Context, id string, seen int64) (bool, error) {
	_, intact, err := One(ctx, tx, Column[int], `SELECT 1 FROM conversations WHERE id = $1
		AND NOT EXISTS (SELECT 1 FROM events WHERE conversation = $1 AND seq > $2 AND kind IN ('forget', 'rewind'))`, id, seen)
	return !intact, err
}

// EventsBefore returns the last limit events before number before, oldest first.
func (db *DB) EventsBefore(ctx context.Context, scope chat.Scope, id string, before int64, limit int) ([]chat.Event, error) {
	events, err := All(ctx, db, scanEvent, selectEvents+" AND seq < $4 AND NOT void ORDER BY seq DESC LIMIT $5", Args(scope, id, before, limit)...)
	slices.Reverse(events)
	return events, err
}

// Event returns one event.
func (db *DB) Event(ctx context.Context, scope chat.Scope, id string, seq int64) (chat.Event, error) {
	e, ok, err := One(ctx, db, scanEvent, selectEvents+" AND seq = $4 AND NOT void", Args(scope, Text(id), seq)...)
	if err == nil && !ok {
		err = noEvent(id, seq)
	}
	return e, err
}

func noEvent(id string, seq int64) error {
	return chat.Problemf(chat.ErrNotFound, "Conversation %.40q has no event %d.", id, seq)
}

// Context returns the events that a runner needs: those that the newest compaction has not put behind it.
func (db *DB) Context(ctx context.Context, scope chat.Scope, id string) ([]chat.Event, error) {
	e, _, err := One(ctx, db, scanEvent, selectEvents+" AND kind = 'compaction' AND NOT void ORDER BY seq DESC LIMIT 1", Args(scope, id)...)
	if err != nil {
		return nil, err
	}
	compaction, _ := e.Body.(chat.Compaction)
	return db.Events(ctx, scope, id, compaction.From-1, math.MaxInt32)
}

// Messages returns the last limit messages before the event with number before, oldest first.
func (db *DB) Messages(ctx context.Context, scope chat.Scope, id string, before int64, limit int) ([]chat.Message, error) {
	messages := []chat.Message{}
	for len(messages) < limit {
		events, err := All(ctx, db, scanEvent,
			selectEvents+" AND seq < $4 AND NOT void AND kind IN ('input', 'reply', 'say') ORDER BY seq DESC LIMIT $5", Args(scope, id, before, limit)...)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			if m, ok := e.Message(); ok && len(messages) < limit {
				messages = append(messages, m)
			}
			before = e.Seq
		}
		if len(events) < limit {
			break
		}
	}
	slices.Reverse(messages)
	return messages, nil
}
