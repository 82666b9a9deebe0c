package facts

import (
	"context"
	"time"

	"hearth/chat"
	"hearth/internal/rest"
	"hearth/internal/store"
	"hearth/model"
)

// Consolidation is one tidying of a person's facts.
type Consolidation struct {
	ID      int64        `json:"id"`
	Time    time.Time    `json:"time"`
	Undone  bool         `json:"undone"`
	Changes []FactChange `json:"changes"`
}

// FactChange is one thing that a consolidation did.
type FactChange struct {
	Kind      ChangeKind `json:"kind" enum:"linked,merged,conflicting,stale"`
	Fact      int64      `json:"fact"`
	Text      string     `json:"text"`
	Other     int64      `json:"other" doc:"The fact that it was linked to, merged into or conflicts with; for stale, itself."`
	OtherText string     `json:"other_text"`
}

const selectChanges = `SELECT c.kind, a.id, a.text, b.id, b.text, r.id, r.time, r.undone FROM fact_changes c
	JOIN consolidations r ON r.id = c.run JOIN memories a ON a.id = c.fact JOIN memories b ON b.id = c.other WHERE r.person = $1 AND `

// holding picks the changes that still say something: a link or conflict between current facts, or a flag on one unused since.
const holding = `NOT r.undone AND c.kind <> 'merged' AND a.replaced_by = 0 AND b.replaced_by = 0 AND (c.kind <> 'stale' OR a.used < r.time)`

// runs reads changes that meet a condition, grouped by consolidation, the newest first.
func (f facts) runs(ctx context.Context, scope chat.Scope, condition string, args ...any) (runs []Consolidation, err error) {
	_, err = store.All(ctx, f.DB, func(r store.Row) (c FactChange, err error) {
		var run Consolidation
		var millis int64
		err = r.Scan(&c.Kind, &c.Fact, &c.Text, &c.Other, &c.OtherText, &run.ID, &millis, &run.Undone)
		if run.Time = store.Time(millis); len(runs) == 0 || runs[len(runs)-1].ID != run.ID {
			runs = append(runs, run)
		}
		last := &runs[len(runs)-1]
		last.Changes = append(last.Changes, c)
		return c, err
	}, selectChanges+condition+" ORDER BY r.id DESC, a.id, b.id", append([]any{scope.Person}, args...)...)
	return runs, err
}

func (f facts) changes(ctx context.Context, scope chat.Scope, condition string, args ...any) ([]FactChange, error) {
	runs, err := f.runs(ctx, scope, holding+" AND "+condition, args...)
	changes := []FactChange{}
	for _, run := range runs {
		changes = append(changes, run.Changes...)
	}
	return changes, err
}

func (f facts) consolidationRoutes() {
	list := func(ctx context.Context, who rest.Identity, _ *rest.None) (rest.List[Consolidation], error) {
		return rest.ListOf(f.runs(ctx, who.Scope(), "r.id IN (SELECT id FROM consolidations WHERE person = $1 ORDER BY id DESC LIMIT 50)"))
	}
	rest.Reply(f.API, rest.Route{Pattern: "GET /api/consolidations", ID: "listConsolidations", Summary: "The last fifty tidyings of your facts"}, list)
	rest.Reply(f.API, rest.Route{Pattern: "POST /api/consolidations", ID: "consolidate", Summary: "Tidy your new facts now, and list the tidyings"},
		func(ctx context.Context, who rest.Identity, in *rest.None) (rest.List[Consolidation], error) {
			err := f.consolidate(ctx, who.ID, false)
			if model.ClassOf(err) != "" {
				err = chat.Problemf(chat.ErrUnavailable, "%v", err)
			}
			if err != nil {
				return rest.List[Consolidation]{}, err
			}
			return list(ctx, who, in)
		})
	rest.Do(f.API, rest.Route{Pattern: "POST /api/consolidations/{id}/undo", ID: "undoConsolidation", Summary: "Undo a tidying"},
		func(ctx context.Context, who rest.Identity, in *byID) error { return f.undo(ctx, who.Scope(), in.ID) })
	rest.Reply(f.API, rest.Route{Pattern: "GET /api/memories/flags", ID: "listFlags", Summary: "Your facts that conflict or look stale"},
		func(ctx context.Context, who rest.Identity, _ *rest.None) (rest.List[FactChange], error) {
			return rest.ListOf(f.changes(ctx, who.Scope(), "c.kind <> 'linked'"))
		})
}
