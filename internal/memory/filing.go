package memory

import (
	"context"
	"strconv"
	"strings"
	"time"

	"hearth/chat"
	"hearth/internal/store"
)

// file copies what is said into memory, and takes out what a rewind took back.
func (m *Memory) file(ctx context.Context, tx *store.Tx, c chat.Conversation, events []chat.Event) error {
	for _, e := range events {
		if rewind, ok := e.Body.(chat.Rewind); ok {
			if err := m.remove(ctx, tx, "DELETE FROM memories WHERE conversation = $1 AND seq >= $2 RETURNING id", c.ID, rewind.To); err != nil {
				return err
			}
		}
		said, _ := e.Message()
		if say, _ := e.Body.(chat.Say); say.Aside || strings.TrimSpace(said.Text) == "" || (said.Role == chat.User && m.IsCommand(said.Text)) {
			continue
		}
		if _, err := Insert(ctx, tx, Item{
			Kind: Message, Person: c.Person, Shared: c.Shared, Origin: said.Origin, Time: said.Time,
			Conversation: c.ID, Seq: e.Seq, Role: said.Role, Speaker: said.Speaker, Ref: said.Ref, Text: said.Text,
		}); err != nil {
			return err
		}
	}
	return nil
}

// maxFact is the longest fact, in bytes.
const maxFact = 4000

// Remember stores a fact that was made from sources, unless the person has the very same one.
func (m *Memory) Remember(ctx context.Context, fact Item, sources ...chat.Ref) (Item, error) {
	fact.Kind, fact.Text, fact.Time = Fact, strings.TrimSpace(store.Text(fact.Text)), store.Time(time.Now().UnixMilli())
	switch {
	case fact.Text == "":
		return fact, chat.Problemf(chat.ErrInvalid, "There is no text to remember.")
	case len(fact.Text) > maxFact:
		return fact, chat.Problemf(chat.ErrTooLarge, "A fact can have %d bytes. Save it as several.", maxFact)
	}
	err := m.DB.Write(ctx, func(tx *store.Tx) error {
		same, known, err := store.One(ctx, tx, scanItem, selectItems+" AND conversation = '' AND shared = $3 AND origin = $4 AND text = $5",
			store.Args(chat.Scope{Person: fact.Person}, fact.Shared, string(fact.Origin), fact.Text)...)
		if known || err != nil {
			fact = same
			return err
		}
		if fact, err = Insert(ctx, tx, fact); err != nil {
			return err
		}
		return tx.Link(ctx, fact.Source(), sources...)
	})
	return fact, err
}

// Forget erases a memory, the messages that it was made from, and all that quotes them.
func (m *Memory) Forget(ctx context.Context, scope chat.Scope, id int64) error {
	return m.DB.Forget(ctx, func(tx *store.Tx) ([]chat.Ref, error) {
		it, err := Get(ctx, tx, scope, id)
		if err != nil {
			return nil, err
		}
		if !scope.Sees(it.Person, false) {
			return nil, chat.Problemf(chat.ErrForbidden, "Only the person whose memory this is can have it forgotten.")
		}
		sources, err := store.SourcesOf(ctx, tx, it.Source())
		return append(sources, it.Source()), err
	})
}

// erase is the store.Eraser of memories.
func (m *Memory) erase(ctx context.Context, tx *store.Tx, refs []chat.Ref) error {
	for _, ref := range refs {
		if conversation, seq, ok := ref.Event(); ok {
			if err := m.remove(ctx, tx, "DELETE FROM memories WHERE conversation = $1 AND seq = $2 RETURNING id", conversation, seq); err != nil {
				return err
			}
		}
	}
	for _, text := range store.IDs("memory", refs) {
		id, _ := strconv.ParseInt(text, 10, 64) // Source wrote it
		if err := m.remove(ctx, tx, "DELETE FROM memories WHERE id = $1 RETURNING id", id); err != nil {
			return err
		}
	}
	return nil
}

// remove runs a query that deletes memories and returns their ids, and has the candidates drop them.
func (m *Memory) remove(ctx context.Context, tx *store.Tx, query string, args ...any) error {
	ids, err := store.All(ctx, tx, store.Column[int64], query, args...)
	if err != nil || len(ids) == 0 {
		return err
	}
	return m.candidates.Remove(ctx, tx, ids)
}
