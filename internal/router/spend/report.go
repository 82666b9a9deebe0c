package spend

import (
	"context"
	"maps"
	"slices"
	"time"

	"hearth/chat"
	"hearth/internal/store"
)

// Tally is the sum of some calls.
type Tally struct {
	Calls int `json:"calls"`
	chat.Usage
	CacheHitRate float64 `json:"cache_hit_rate" doc:"The share of prompt tokens that were read from the cache, from 0 to 1."`
	Millis       int64   `json:"millis" doc:"The time spent in model calls."`
}

func (t Tally) plus(u Tally) Tally {
	sum := Tally{Calls: t.Calls + u.Calls, Usage: t.Plus(u.Usage), Millis: t.Millis + u.Millis}
	sum.Cost = dollars(sum.Cost).dollars()
	sum.CacheHitRate = float64(sum.CacheRead) / float64(max(sum.Prompt(), 1))
	return sum
}

// NamedTally is the calls of one day, model, job or person.
type NamedTally struct {
	Name string `json:"name"`
	Tally
}

// Breakdown is the calls of a run of days, summed in several ways.
type Breakdown struct {
	Since    string       `json:"since" doc:"The first day, in the household's zone."`
	Total    Tally        `json:"total"`
	ByDay    []NamedTally `json:"by_day"`
	ByModel  []NamedTally `json:"by_model"`
	ByJob    []NamedTally `json:"by_job"`
	ByPerson []NamedTally `json:"by_person"`
}

// part is the calls that agree in day, model, job and person.
type part struct {
	day, model, job, person string
	Tally
}

func (l *Ledger) parts(ctx context.Context, where string, args ...any) ([]part, error) {
	if err := l.db.Flush(ctx); err != nil {
		return nil, err
	}
	return store.All(ctx, l.db, func(r store.Row) (p part, err error) {
		var cost money
		err = r.Scan(&p.day, &p.model, &p.job, &p.person, &p.Calls, &p.Input, &p.Output, &p.CacheRead, &p.CacheWrite, &cost, &p.Millis)
		p.Cost = cost.dollars()
		return p, err
	}, `SELECT day, model, job, person, COUNT(*), SUM(input), SUM(output), SUM(cache_read), SUM(cache_write), SUM(cost), SUM(millis)
		FROM usage WHERE `+where+" GROUP BY day, model, job, person", args...)
}

func sum(parts []part) (all Tally) {
	for _, p := range parts {
		all = all.plus(p.Tally)
	}
	return all
}

func group(parts []part, by func(part) string) []NamedTally {
	sums := map[string]Tally{}
	for _, p := range parts {
		sums[by(p)] = sums[by(p)].plus(p.Tally)
	}
	groups := []NamedTally{}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		groups = append(groups, NamedTally{name, sums[name]})
	}
	return groups
}

// Breakdown sums the scope's calls of the last days, today included.
func (l *Ledger) Breakdown(ctx context.Context, scope chat.Scope, days int) (Breakdown, error) {
	since := l.day(time.Now().In(l.zone()).AddDate(0, 0, 1-days))
	parts, err := l.parts(ctx, "($1 OR person = $2) AND day >= $3", store.Args(scope, since)...)
	return Breakdown{
		Since: since, Total: sum(parts),
		ByDay:    group(parts, func(p part) string { return p.day }),
		ByModel:  group(parts, func(p part) string { return p.model }),
		ByJob:    group(parts, func(p part) string { return p.job }),
		ByPerson: group(parts, func(p part) string { return p.person }),
	}, err
}

// Conversation sums the calls made for a conversation that the scope sees.
func (l *Ledger) Conversation(ctx context.Context, scope chat.Scope, id string) (Tally, error) {
	if _, err := l.db.Conversation(ctx, scope, id); err != nil {
		return Tally{}, err
	}
	parts, err := l.parts(ctx, "conversation = $1", id)
	return sum(parts), err
}

// Each passes fn the scope's calls, oldest first.
func (l *Ledger) Each(ctx context.Context, scope chat.Scope, fn func(Record) error) error {
	if err := l.db.Flush(ctx); err != nil {
		return err
	}
	var after int64
	scan := func(r store.Row) (c Record, err error) {
		var millis int64
		var cost money
		err = r.Scan(&after, &millis, &c.Person, &c.Conversation, &c.Model, &c.Job, &c.Purpose, &c.State,
			&c.Input, &c.Output, &c.CacheRead, &c.CacheWrite, &cost, &c.Millis)
		c.Time, c.Cost = store.Time(millis), cost.dollars()
		return c, err
	}
	for { // in pages, so that a slow reader holds no connection
		page, err := store.All(ctx, l.db, scan, `SELECT id, time, person, conversation, model, job, purpose, state,
			input, output, cache_read, cache_write, cost, millis
			FROM usage WHERE ($1 OR person = $2) AND id > $3 ORDER BY id LIMIT 1000`, store.Args(scope, after)...)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, c := range page {
			if err := fn(c); err != nil {
				return err
			}
		}
	}
}
