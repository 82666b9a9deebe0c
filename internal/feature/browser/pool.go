package browser

import (
	"context"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/feature/browser/chromium"
)

// pool holds the conversations' sessions, and a Chromium for as long as there are any.
type pool struct {
	service *service
	closing sync.WaitGroup

	// changing is held while a process or a window starts or ends, which the live panel must not wait for.
	changing sync.Mutex
	browser  *chromium.Browser
	closed   bool

	mu       sync.Mutex
	sessions map[string]*session
}

func newPool(s *service) *pool { return &pool{service: s, sessions: map[string]*session{}} }

// find returns a conversation's session, or nil. It may be broken.
func (p *pool) find(conversation string) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sessions[conversation]
}

// open returns a conversation's session, starting a window and a browser as needed.
func (p *pool) open(ctx context.Context, conversation string) (*session, error) {
	if s := p.find(conversation); s != nil && !s.window.Broken() {
		return s, nil
	}
	p.changing.Lock()
	defer p.changing.Unlock()
	defer p.rest()
	if s := p.find(conversation); s != nil && !s.window.Broken() {
		return s, nil
	}
	if p.closed {
		return nil, chat.Problemf(chat.ErrUnavailable, "Hearth is stopping.")
	}
	if err := p.makeRoom(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if p.browser != nil && p.browser.Dead() {
		p.rest()
	}
	if p.browser == nil {
		b, err := chromium.Launch(ctx, p.service.program())
		if err != nil {
			return nil, err
		}
		p.browser = b
	}
	s, err := newSession(ctx, p.service, p.browser, conversation)
	if err != nil {
		return nil, err
	}
	s.idle = time.AfterFunc(p.service.settings.Get().Idle, func() { p.drop(s) })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[conversation] = s
	return s, nil
}

// makeRoom closes the broken sessions, and then the longest unused until one more fits.
func (p *pool) makeRoom() error {
	for {
		var oldest *session
		all := p.all()
		for _, s := range all {
			if s.window.Broken() {
				oldest = s
				break
			}
			if used := s.used.Load(); used != inUse && (oldest == nil || used < oldest.used.Load()) {
				oldest = s
			}
		}
		switch limit := p.service.settings.Get().Windows; {
		case len(all) < limit && (oldest == nil || !oldest.window.Broken()):
			return nil
		case oldest == nil:
			return chat.Problemf(chat.ErrTooOften, "All %d browsers of the setting browser.windows are busy. Try again in a moment.", limit)
		}
		p.remove(oldest)
	}
}

func (p *pool) all() (all []*session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.sessions {
		all = append(all, s)
	}
	return all
}

// remove closes a session, unless that has been done. p.changing is held.
func (p *pool) remove(s *session) {
	if p.find(s.conversation) != s {
		return
	}
	p.mu.Lock()
	delete(p.sessions, s.conversation)
	p.mu.Unlock()
	s.idle.Stop()
	s.window.Close()
}

// rest ends the process if no session needs it. p.changing is held.
func (p *pool) rest() {
	if p.browser != nil && len(p.all()) == 0 {
		p.closing.Go(p.browser.Close)
		p.browser = nil
	}
}

func (p *pool) drop(s *session) {
	p.changing.Lock()
	defer p.changing.Unlock()
	p.remove(s)
	p.rest()
}

// dismiss closes a conversation's session, without waiting.
func (p *pool) dismiss(conversation string) {
	p.closing.Go(func() {
		p.changing.Lock() // one may be opening
		defer p.changing.Unlock()
		if s := p.find(conversation); s != nil {
			p.remove(s)
			p.rest()
		}
	})
}

func (p *pool) close() error {
	p.changing.Lock()
	p.closed = true
	for _, s := range p.all() {
		p.remove(s)
	}
	p.rest()
	p.changing.Unlock()
	p.closing.Wait()
	return nil
}
