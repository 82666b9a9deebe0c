package facts

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearth/chat"
	"hearth/internal/memory"
	"hearth/internal/router"
	"hearth/internal/store"
	"hearth/model"
)

const (
	// consolidateJob is keyed by person. Only a new fact schedules it.
	consolidateJob   = "consolidate"
	consolidateAfter = time.Hour
	// consolidateBatch is how many new facts one run compares with the rest.
	consolidateBatch = 12
)

//go:embed consolidate.md
var consolidatePrompt string

const relationsSchema = `{"type":"object","additionalProperties":false,"required":["pairs"],"properties":{"pairs":{"type":"array","items":{
"type":"object","additionalProperties":false,"required":["number","relation"],"properties":{
"number":{"type":"integer"},"relation":{"type":"string","enum":["same","conflict","related","none"]}}}}}}`

// ChangeKind is what a consolidation did about a fact.
type ChangeKind string

// The kinds of change.
const (
	Linked      ChangeKind = "linked"
	Merged      ChangeKind = "merged" // the fact became history of the other
	Conflicting ChangeKind = "conflicting"
	Stale       ChangeKind = "stale"
)

// pair is two current facts that are alike, the older first.
type pair struct {
	old, new memory.Item
	close    bool // alike enough to be one fact
	kind     ChangeKind
}

// consolidate compares a person's unchecked facts with their others, and flags
// the stale ones. It changes nothing that cannot be undone.
func (f facts) consolidate(ctx context.Context, person string, unattended bool) error {
	if err := f.DB.Room(); err != nil {
		return err
	}
	scope := chat.Scope{Person: person}
	fresh, err := memory.Where(ctx, f.DB, scope, "person = $2 AND id IN (SELECT id FROM facts WHERE NOT checked) ORDER BY id LIMIT $3", consolidateBatch)
	if err != nil || len(fresh) == 0 {
		return err
	}
	pairs, err := f.pairs(ctx, scope, fresh)
	if err == nil && len(pairs) > 0 {
		err = f.judge(ctx, router.Call{Job: router.Lite, Purpose: "consolidation", Person: person, Unattended: unattended}, pairs)
	}
	if err != nil {
		return err
	}
	return f.DB.Write(ctx, func(tx *store.Tx) error {
		stale, err := staleFacts(ctx, tx, scope)
		if err != nil {
			return err
		}
		for _, it := range stale {
			pairs = append(pairs, pair{old: it, new: it, kind: Stale})
		}
		if err := apply(ctx, tx, scope, pairs); err != nil {
			return err
		}
		if len(fresh) == consolidateBatch {
			if err := tx.Schedule(ctx, consolidateJob, person, time.Now()); err != nil {
				return err
			}
		}
		return tx.Exec(ctx, "UPDATE facts SET checked = TRUE WHERE NOT checked AND id IN (SELECT id FROM memories WHERE "+isFact+" AND person = $1 AND id <= $2)",
			person, fresh[len(fresh)-1].ID)
	})
}

// pairs matches each fresh fact with the older ones most like it.
func (f facts) pairs(ctx context.Context, scope chat.Scope, fresh []memory.Item) (pairs []pair, err error) {
	usable := func(it memory.Item) bool {
		return it.ReplacedBy == 0 && !it.Origin.IsOutside() && it.Person == scope.Person
	}
	for _, it := range slices.DeleteFunc(slices.Clone(fresh), func(it memory.Item) bool { return !usable(it) }) {
		hits, err := f.memory.Search(ctx, scope, memory.Query{Text: it.Text, Limit: 8, Kinds: []memory.Kind{memory.Fact}})
		if err != nil {
			return nil, err
		}
		hits = slices.DeleteFunc(hits, func(h memory.Hit) bool { return !usable(h.Item) || h.ID >= it.ID || h.Shared != it.Shared })
		hits = hits[:min(len(hits), 3)]
		texts := make([]string, len(hits))
		for i, hit := range hits {
			texts[i] = hit.Text
		}
		cosines, semantic := f.memory.Similarity(ctx, it.Text, texts)
		for i, hit := range hits {
			a, b := termsOf(hit.Text), termsOf(it.Text)
			shared, cosine := min(a.within(b), b.within(a)), float32(0)
			if semantic {
				cosine = cosines[i]
			}
			if shared >= 0.25 || cosine >= 0.5 {
				pairs = append(pairs, pair{old: hit.Item, new: it, close: (shared >= alike || cosine >= 0.85) && agree(hit.Text, it.Text), kind: Linked})
			}
		}
	}
	return pairs, nil
}

// judge has the lite model class the pairs. A merge takes both its word and
// code's; with no usable answer, they stay merely linked.
func (f facts) judge(ctx context.Context, call router.Call, pairs []pair) error {
	var list strings.Builder
	for i, p := range pairs {
		fmt.Fprintf(&list, "%d. %q and %q\n", i+1, model.Head(p.old.Text, 60), model.Head(p.new.Text, 60))
	}
	var answer struct {
		Pairs []struct {
			Number   int
			Relation string
		}
	}
	if err := f.ask(ctx, call, consolidatePrompt, list.String(), relationsSchema, &answer); err != nil && model.ClassOf(err) != model.NoModel {
		return err
	}
	for _, verdict := range answer.Pairs {
		if verdict.Number < 1 || verdict.Number > len(pairs) {
			continue
		}
		switch p := &pairs[verdict.Number-1]; {
		case verdict.Relation == "same" && p.close && model.Tokens(p.old.Text) <= 60 && model.Tokens(p.new.Text) <= 60:
			p.kind = Merged
		case verdict.Relation == "conflict":
			p.kind = Conflicting
		case verdict.Relation == "none":
			p.kind = ""
		}
	}
	return nil
}

// staleFacts returns the facts that have gone unused for longer than their sort stays true, and were not flagged since.
func staleFacts(ctx context.Context, tx *store.Tx, scope chat.Scope) ([]memory.Item, error) {
	now := time.Now()
	return memory.Where(ctx, tx, scope, isFact+` AND person = $2 AND replaced_by = 0 AND category NOT IN ('instruction', 'identity')
		AND ((time < $3 AND used < $3) OR (category = 'context' AND time < $4 AND used < $4))
		AND NOT EXISTS (SELECT 1 FROM fact_changes c JOIN consolidations r ON r.id = c.run WHERE c.fact = memories.id AND c.kind = 'stale' AND r.time > memories.used)`,
		now.AddDate(-2, 0, 0).UnixMilli(), now.AddDate(0, -3, 0).UnixMilli())
}

// apply records the changes as one run, if there are any.
func apply(ctx context.Context, tx *store.Tx, scope chat.Scope, pairs []pair) error {
	var run int64
	for _, p := range pairs {
		// Either may have been replaced, merged or forgotten since it was read.
		current, err := memory.Where(ctx, tx, scope, "id IN ($3, $4) AND replaced_by = 0", p.old.ID, p.new.ID)
		if err != nil {
			return err
		}
		if p.kind == "" || len(current) == 0 || (len(current) == 1 && p.kind != Stale) {
			continue
		}
		if run == 0 {
			run, _, err = store.One(ctx, tx, store.Column[int64], "INSERT INTO consolidations (person, time) VALUES ($1, $2) RETURNING id", scope.Person, time.Now().UnixMilli())
			if err != nil {
				return err
			}
		}
		if p.kind == Merged {
			if isStanding(p.old.Category) && !isStanding(p.new.Category) {
				p.old, p.new = p.new, p.old
			}
			err = tx.Exec(ctx, "UPDATE memories SET replaced_by = $2 WHERE id = $1", p.old.ID, p.new.ID)
		}
		if err := errors.Join(err, tx.Exec(ctx, "INSERT INTO fact_changes (run, kind, fact, other) VALUES ($1, $2, $3, $4)", run, string(p.kind), p.old.ID, p.new.ID)); err != nil {
			return err
		}
	}
	return nil
}

// unmerge makes facts current again. The condition picks their rows of fact_changes, which it calls c.
const unmerge = "UPDATE memories SET replaced_by = 0 WHERE " + isFact + ` AND EXISTS
	(SELECT 1 FROM fact_changes c WHERE c.fact = memories.id AND c.other = memories.replaced_by AND c.kind = 'merged' AND `

func (f facts) undo(ctx context.Context, scope chat.Scope, run int64) error {
	return f.DB.Write(ctx, func(tx *store.Tx) error {
		found, err := tx.Changed(ctx, "UPDATE consolidations SET undone = TRUE WHERE id = $1 AND person = $2 AND NOT undone", run, scope.Person)
		if err != nil {
			return err
		}
		if !found {
			return chat.Problemf(chat.ErrNotFound, "You have no consolidation %d to undo. `hearth memory tidy --list` shows them.", run)
		}
		return tx.Exec(ctx, unmerge+"c.run = $1)", run)
	})
}
