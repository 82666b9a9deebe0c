package store

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"hearth/chat"
)

// Eraser deletes whatever a part keeps under any of refs. It ignores the refs of other parts.
type Eraser func(ctx context.Context, tx *Tx, refs []chat.Ref) error

// OnForget adds an eraser, which runs before those added earlier. Call it only while wiring.
func (db *DB) OnForget(e Eraser) { db.erasers = append(db.erasers, e) }

// Link records that item was made from sources, so that it is forgotten with any of them.
func (tx *Tx) Link(ctx context.Context, item chat.Ref, sources ...chat.Ref) error {
	for _, source := range sources {
		if err := tx.Exec(ctx, "INSERT INTO sources (source, item) VALUES ($1, $2) ON CONFLICT DO NOTHING", string(source), string(item)); err != nil {
			return err
		}
	}
	return nil
}

// Unlink lets item outlive source.
func (tx *Tx) Unlink(ctx context.Context, item, source chat.Ref) error {
	return tx.Exec(ctx, "DELETE FROM sources WHERE source = $1 AND item = $2", string(source), string(item))
}

// SourcesOf returns what item was made from.
func SourcesOf(ctx context.Context, q Querier, item chat.Ref) ([]chat.Ref, error) {
	return All(ctx, q, Column[chat.Ref], "SELECT source FROM sources WHERE item = $1 ORDER BY source", string(item))
}

// MadeFrom returns what was made directly from source.
func MadeFrom(ctx context.Context, q Querier, source chat.Ref) ([]chat.Ref, error) {
	return All(ctx, q, Column[chat.Ref], "SELECT item FROM sources WHERE source = $1 ORDER BY item", string(source))
}

// Forget erases the texts that choose returns, and all that was made from
// them, down to the bytes on disk. Events are blanked. It is for choose, which
// runs in the same transaction, to check the scope.
func (db *DB) Forget(ctx context.Context, choose func(*Tx) ([]chat.Ref, error)) error {
	err := db.Write(ctx, func(tx *Tx) error {
		refs, err := choose(tx)
		if err != nil {
			return err
		}
		return tx.forget(ctx, refs)
	})
	if err != nil || !db.embedded {
		return err
	}
	// Freed pages are zeroed, but the journal still holds their old content.
	db.writer.turn.Lock()
	defer db.writer.turn.Unlock()
	_, _, err = One(ctx, db, func(Row) (struct{}, error) { return struct{}{}, nil }, "PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

// DeleteConversation removes a conversation, and forgets all that was made from it.
func (db *DB) DeleteConversation(ctx context.Context, scope chat.Scope, id string) error {
	return db.Forget(ctx, func(tx *Tx) ([]chat.Ref, error) {
		c, err := owned(ctx, tx, scope, id)
		if err != nil {
			return nil, err
		}
		if err := tx.Exec(ctx, `INSERT INTO tombstones (person, digest, time)
			SELECT $1, key, $2 FROM events WHERE conversation = $3 AND key LIKE '`+historyKey+`%' ON CONFLICT DO NOTHING`,
			c.Person, time.Now().UnixMilli(), id); err != nil {
			return nil, err
		}
		refs := make([]chat.Ref, c.Head)
		for i := range refs {
			refs[i] = chat.EventRef(id, int64(i+1))
		}
		tx.announce(id, nil)
		return append(refs, chat.Ref("conversation/"+id)), tx.Exec(ctx, "DELETE FROM conversations WHERE id = $1", id)
	})
}

func (tx *Tx) forget(ctx context.Context, roots []chat.Ref) error {
	var refs []chat.Ref
	seen := map[chat.Ref]bool{}
	events := map[string][]int64{}
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		ref := queue[0]
		if seen[ref] {
			continue
		}
		seen[ref], refs = true, append(refs, ref)
		if id, seq, ok := ref.Event(); ok {
			events[id] = append(events[id], seq)
		}
		made, err := All(ctx, tx, Column[chat.Ref], "DELETE FROM sources WHERE source = $1 RETURNING item", string(ref))
		if err != nil {
			return err
		}
		queue = append(queue, made...)
		if err := tx.Exec(ctx, "DELETE FROM sources WHERE item = $1", string(ref)); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(events)) {
		slices.Sort(events[id])
		if err := tx.blank(ctx, id, events[id]); err != nil {
			return err
		}
	}
	for _, erase := range slices.Backward(tx.db.erasers) {
		if err := erase(ctx, tx, refs); err != nil {
			return err
		}
	}
	return nil
}

// blank takes the text out of events, with the summaries and the title that
// may repeat it. The Forget event has readers drop their copies.
func (tx *Tx) blank(ctx context.Context, id string, seqs []int64) error {
	head, ok, err := One(ctx, tx, Column[int64], "UPDATE conversations SET head = head + 1 WHERE id = $1 RETURNING head", id)
	if err != nil || !ok {
		return err
	}
	all := Args(chat.Housekeeping(), id)
	firstSaid := int64(math.MaxInt64)
	for _, seq := range seqs {
		e, ok, err := One(ctx, tx, scanEvent, selectEvents+" AND seq = $4", append(all, seq)...)
		if err != nil {
			return err
		} else if !ok {
			continue
		}
		switch e.Body.(type) {
		case chat.Intake, chat.Segment: // neither summaries nor titles are made from these
		default:
			firstSaid = min(firstSaid, seq)
		}
		if err := tx.rewrite(ctx, id, e, false); err != nil {
			return err
		}
	}
	if firstSaid < math.MaxInt64 {
		summaries, err := All(ctx, tx, scanEvent, selectEvents+" AND kind = 'compaction' AND seq > $4", append(all, firstSaid)...)
		if err != nil {
			return err
		}
		for _, e := range summaries {
			if e.Body.(chat.Compaction).Through < firstSaid {
				continue
			}
			if err := tx.rewrite(ctx, id, e, true); err != nil { // the runner makes a new one from what is left
				return err
			}
		}
		if err := tx.retitle(ctx, id); err != nil {
			return err
		}
	}
	_, err = tx.insertNow(ctx, id, head, []chat.Body{chat.Forget{Events: seqs}})
	return err
}

func (tx *Tx) rewrite(ctx context.Context, id string, e chat.Event, void bool) error {
	body, err := json.Marshal(chat.Blank(e.Body))
	if err != nil {
		return err
	}
	return tx.Exec(ctx, "UPDATE events SET body = $3, void = (void OR $4) WHERE conversation = $1 AND seq = $2", id, e.Seq, string(body), void)
}

// Bury leaves a tombstone for a digest of something that a person had forgotten.
func (tx *Tx) Bury(ctx context.Context, person, digest string) error {
	return tx.Exec(ctx, "INSERT INTO tombstones (person, digest, time) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", person, digest, time.Now().UnixMilli())
}

// Buried reports whether the person has a tombstone for the digest.
func Buried(ctx context.Context, q Querier, person, digest string) (bool, error) {
	_, ok, err := One(ctx, q, Column[int], "SELECT 1 FROM tombstones WHERE person = $1 AND digest = $2", person, digest)
	return ok, err
}

// IDs returns the ids of those refs that are of one kind, such as "blob".
func IDs(kind string, refs []chat.Ref) []string {
	var ids []string
	for _, ref := range refs {
		if id, ok := strings.CutPrefix(string(ref), kind+"/"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}
