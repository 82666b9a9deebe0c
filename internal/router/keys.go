package router

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"
	"time"

	"hearth/internal/store"
	"hearth/model"
)

// lapse is how long after its cooldown a key's failures still count.
const lapse = 24 * time.Hour

// keyring remembers which keys were refused, and which one each provider is using.
type keyring struct {
	db *store.DB

	mu      sync.Mutex
	cooling map[slot]cooldown
	inUse   map[string]string // by provider
}

// slot is a key's use of one model, since limits and rights differ between models.
type slot struct{ digest, model string }

func digest(s Server, key string) string {
	sum := sha256.Sum256([]byte(s.Address + "\x00" + key))
	return hex.EncodeToString(sum[:16])
}

type cooldown struct {
	class    model.Class
	failures int
	ends     time.Time // until then, other keys are preferred
	barred   time.Time // until then, the server asked not to be called
}

func (k *keyring) load(ctx context.Context, db *store.DB) error {
	k.db, k.cooling, k.inUse = db, map[slot]cooldown{}, map[string]string{}
	_, err := store.All(ctx, db, func(r store.Row) (s slot, err error) {
		var c cooldown
		var ends, barred int64
		err = r.Scan(&s.digest, &s.model, &c.class, &c.failures, &ends, &barred)
		c.ends, c.barred = store.Time(ends), store.Time(barred)
		k.cooling[s] = c
		return s, err
	}, "SELECT digest, model, class, failures, ends, barred FROM cooldowns WHERE ends > $1", time.Now().Add(-lapse).UnixMilli())
	return err
}

// pick returns the best of keys, with its cooldown: the one in use, which has
// the warm cache, or else a healthy one, or else the first to recover.
func (k *keyring) pick(t target, keys []string) (string, cooldown) {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := time.Now()
	state := func(key string) cooldown {
		if len(k.cooling) == 0 || t.trial {
			return cooldown{}
		}
		return k.cooling[slot{digest(t.Server, key), t.full}]
	}
	if key := k.inUse[t.Name]; slices.Contains(keys, key) && !state(key).ends.After(now) {
		return key, state(key)
	}
	best := slices.MinFunc(keys, func(a, b string) int {
		x, y := state(a), state(b)
		return cmp.Or(cmp.Compare(max(x.barred.Sub(now), 0), max(y.barred.Sub(now), 0)), cmp.Compare(max(x.ends.Sub(now), 0), max(y.ends.Sub(now), 0)))
	})
	return best, state(best)
}

// worked makes key the one in use, and forgets its failures.
func (k *keyring) worked(t target, key string) {
	if t.trial {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.inUse[t.Name] = key; len(k.cooling) == 0 {
		return
	}
	s := slot{digest(t.Server, key), t.full}
	if _, cooled := k.cooling[s]; cooled {
		delete(k.cooling, s)
		k.db.Defer(func(tx *store.Tx) error {
			return tx.Exec(context.Background(), "DELETE FROM cooldowns WHERE digest = $1 AND model = $2", s.digest, s.model)
		})
	}
}

// cool rests a key that the server refused, for longer each time.
func (k *keyring) cool(t target, key string, e *model.Error) {
	if t.trial {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	now, s := time.Now(), slot{digest(t.Server, key), t.full}
	c := k.cooling[s]
	if now.Sub(c.ends) > lapse || c.class != e.Class {
		c = cooldown{class: e.Class}
	}
	if !c.ends.After(now) { // failures within one cooldown count once
		rests := []time.Duration{time.Minute, 5 * time.Minute, 25 * time.Minute, time.Hour}
		if e.Class == model.Billing {
			rests = []time.Duration{5 * time.Hour, 10 * time.Hour, 20 * time.Hour, 24 * time.Hour}
		}
		c.ends = now.Add(rests[min(c.failures, len(rests)-1)])
		c.failures++
	}
	if c.barred = now.Add(min(e.RetryAfter, lapse)); c.barred.After(c.ends) {
		c.ends = c.barred
	}
	k.cooling[s] = c
	k.db.Defer(func(tx *store.Tx) error {
		return tx.Exec(context.Background(), `INSERT INTO cooldowns (digest, model, class, failures, ends, barred) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (digest, model) DO UPDATE SET class = $3, failures = $4, ends = $5, barred = $6`,
			s.digest, store.Text(s.model), string(c.class), c.failures, c.ends.UnixMilli(), c.barred.UnixMilli())
	})
}

// Cooldown is a key that is resting.
type Cooldown struct {
	Key   int         `json:"key" doc:"Its place among the provider's keys, from 1."`
	Model string      `json:"model"`
	Class model.Class `json:"class" enum:"rate_limit,auth,billing"`
	Until time.Time   `json:"until"`
}

func (k *keyring) cooldowns(s Server) []Cooldown {
	k.mu.Lock()
	defer k.mu.Unlock()
	all := []Cooldown{}
	for i, key := range s.keys() {
		sum := digest(s, key)
		for at, c := range k.cooling {
			if at.digest == sum && c.ends.After(time.Now()) {
				all = append(all, Cooldown{i + 1, at.model, c.class, c.ends.UTC()})
			}
		}
	}
	slices.SortFunc(all, func(a, b Cooldown) int { return a.Until.Compare(b.Until) })
	return all
}
