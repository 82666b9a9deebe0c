package login

import (
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"hearth/chat"
)

// throttle counts the failed attempts of the last hour, by address.
type throttle struct {
	mu    sync.Mutex
	tries map[netip.Prefix][]time.Time
}

// take counts an attempt before it is checked, so that parallel ones cannot pass the limit.
func (t *throttle) take(client netip.Addr, limit int) (forgive func(), err error) {
	network, _ := client.Prefix(min(client.BitLen(), 64)) // one IPv6 machine has a whole /64
	now := time.Now()
	old := func(at time.Time) bool { return now.Sub(at) >= time.Hour }

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tries == nil {
		t.tries = map[netip.Prefix][]time.Time{}
	}
	maps.DeleteFunc(t.tries, func(_ netip.Prefix, tries []time.Time) bool { return len(tries) == 0 || old(tries[len(tries)-1]) })
	tries := slices.DeleteFunc(t.tries[network], old)
	if t.tries[network] = tries; len(tries) >= limit {
		return nil, chat.Problemf(chat.ErrTooOften, "Too many wrong attempts: the limit is %d an hour (login.failed_logins). Try again in %d minutes.",
			limit, int(tries[0].Add(time.Hour).Sub(now).Minutes())+1)
	}
	t.tries[network] = append(tries, now)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if i := slices.IndexFunc(t.tries[network], now.Equal); i >= 0 {
			t.tries[network] = slices.Delete(t.tries[network], i, i+1)
		}
	}, nil
}
