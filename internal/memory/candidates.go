package memory

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"hearth/chat"
	"hearth/internal/memory/index"
	"hearth/internal/memory/terms"
	"hearth/internal/store"
)

// Candidates finds the memories that may answer a query. It is derived from
// the memories table, and is the only part of search that differs by database.
type Candidates interface {
	// Find returns up to n ids that the scope sees, best first, among all that was committed.
	Find(ctx context.Context, scope chat.Scope, terms []string, n int) ([]index.Hit, error)
	// Remove drops memories that tx deletes, leaving no trace of them once it has committed.
	Remove(ctx context.Context, tx *store.Tx, ids []int64) error
	// CatchUp does now the work that the next Find would.
	CatchUp(ctx context.Context) error
}

// local is Candidates over Hearth's own postings.
type local struct {
	db    *store.DB
	log   *slog.Logger
	index *index.Index

	mu      sync.Mutex // held from reading a row to adding it, so that no removal falls between
	checked bool
	stale   atomic.Bool // memories_removed may have work
}

func openLocal(db *store.DB, dir string, log *slog.Logger) (*local, error) {
	x, err := index.Open(dir)
	l := &local{db: db, log: log, index: x}
	l.stale.Store(true)
	return l, err
}

func (l *local) Find(ctx context.Context, scope chat.Scope, terms []string, n int) ([]index.Hit, error) {
	if err := l.CatchUp(ctx); err != nil {
		return nil, err
	}
	return l.index.Search(scope, terms, n).Hits, nil
}

func (l *local) CatchUp(ctx context.Context) error {
	for {
		if more, err := l.addBatch(ctx); !more || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (l *local) addBatch(ctx context.Context) (more bool, err error) {
	const batch = 1000
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.checked {
		highest, _, err := store.One(ctx, l.db, store.Column[int64],
			"SELECT COALESCE(MAX(id), 0) FROM (SELECT MAX(id) AS id FROM memories UNION ALL SELECT MAX(id) FROM memories_removed) AS ids")
		if err == nil && l.index.Last() > highest { // the database was replaced
			err = l.index.Reset()
		}
		if err != nil {
			return false, err
		}
		l.checked = true
	}
	if err := l.purge(ctx); err != nil {
		return false, err
	}
	docs, err := store.All(ctx, l.db, func(r store.Row) (d index.Doc, err error) {
		var speaker, text string
		err = r.Scan(&d.ID, &d.Person, &d.Shared, &speaker, &text)
		d.Terms = terms.Of(speaker + " " + text)
		return d, err
	}, "SELECT id, person, shared, speaker || ' ' || title || ' ' || tags, text FROM memories WHERE id > $1 ORDER BY id LIMIT $2", l.index.Last(), batch)
	if err != nil {
		return false, err
	}
	return len(docs) == batch, l.index.Add(docs...)
}

func (l *local) Remove(ctx context.Context, tx *store.Tx, ids []int64) error {
	for _, id := range ids {
		if err := tx.Exec(ctx, "INSERT INTO memories_removed (id) VALUES ($1)", id); err != nil {
			return err
		}
	}
	tx.OnCommitOnce(l, func() {
		l.stale.Store(true)
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := l.purge(ctx); err != nil {
			l.log.Warn("the index still has traces of a deleted memory, until the next search", "error", err)
		}
	})
	return nil
}

// purge carries out the recorded removals. The caller holds mu.
func (l *local) purge(ctx context.Context) error {
	if !l.stale.Swap(false) {
		return nil
	}
	ids, err := store.All(ctx, l.db, store.Column[int64], "SELECT id FROM memories_removed ORDER BY id")
	if err == nil {
		err = l.index.Remove(ids...)
	}
	if err != nil {
		l.stale.Store(true)
		return err
	}
	if len(ids) > 1 {
		l.db.Defer(func(tx *store.Tx) error {
			for _, id := range ids[:len(ids)-1] {
				if err := tx.Exec(ctx, "DELETE FROM memories_removed WHERE id = $1", id); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return nil
}
