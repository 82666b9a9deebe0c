package e2b

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// life is how long E2B keeps a machine that Hearth does not tend: a spare one, or one that a crash left.
const life = 3 * time.Minute

type kind struct {
	template  string
	mebibytes int64
}

// pool starts machines ahead of need. Each serves one command, so none passes anything on.
type pool struct {
	config Config
	client *http.Client

	mu     sync.Mutex
	warm   map[kind][]*spare
	closed bool
}

// spare is a machine that is starting or has started.
type spare struct {
	ordered time.Time
	get     func() (*machine, error)
}

func (p *pool) take(ctx context.Context, k kind) (*machine, error) {
	p.mu.Lock()
	queue := p.warm[k]
	for len(queue) > 0 && time.Since(queue[0].ordered) > life-time.Minute {
		queue = queue[1:]
	}
	for len(queue) == 0 || len(queue) <= p.config.Pool && !p.closed {
		s := &spare{time.Now(), sync.OnceValues(func() (*machine, error) { return p.create(context.WithoutCancel(ctx), k) })}
		go s.get() //nolint:errcheck // whoever takes it gets the error
		queue = append(queue, s)
	}
	p.warm[k] = queue[1:]
	p.mu.Unlock()
	return queue[0].get()
}

// Close ends the spare machines.
func (p *pool) Close() error {
	p.mu.Lock()
	warm := p.warm
	p.warm, p.closed = map[kind][]*spare{}, true
	p.mu.Unlock()
	for _, queue := range warm {
		for _, s := range queue {
			if m, err := s.get(); err == nil {
				m.destroy()
			}
		}
	}
	return nil
}

// machine is what E2B calls a sandbox.
type machine struct {
	pool   *pool
	ID     string `json:"sandboxID"`
	Token  string `json:"envdAccessToken"`
	Domain string `json:"domain"`
}

func (p *pool) create(ctx context.Context, k kind) (*machine, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request := object{"templateID": k.template, "timeout": life.Seconds(), "allow_internet_access": false, "network": object{"allowPublicTraffic": false}}
	if k.mebibytes > 0 {
		request["memoryMB"] = k.mebibytes
	}
	reply, err := p.api(ctx, http.MethodPost, "/v2/sandboxes", request)
	if err != nil {
		return nil, err
	}
	m := &machine{pool: p}
	if err := json.Unmarshal(reply, m); err != nil {
		return nil, err
	}
	if api, err := url.Parse(p.config.URL); err == nil {
		m.Domain = cmp.Or(m.Domain, strings.TrimPrefix(api.Host, "api."))
	}
	r, err := m.start(ctx, home, false, "mkdir", "-p", "work")
	if err == nil {
		_, err = r.wait(io.Discard, io.Discard)
	}
	if err != nil {
		m.destroy()
		return nil, err
	}
	return m, nil
}

func (p *pool) api(ctx context.Context, method, path string, request object) ([]byte, error) {
	header := http.Header{"X-Api-Key": {p.config.Key}}
	return p.call(ctx, method, strings.TrimSuffix(p.config.URL, "/")+path, header, request)
}

func (m *machine) extend(ctx context.Context) error {
	_, err := m.pool.api(ctx, http.MethodPost, "/sandboxes/"+m.ID+"/timeout", object{"timeout": life.Seconds()})
	return err
}

func (m *machine) destroy() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = m.pool.api(ctx, http.MethodDelete, "/sandboxes/"+m.ID, nil) // or else its life runs out
}
