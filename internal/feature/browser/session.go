package browser

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hearth/chat"
	"hearth/internal/feature/browser/chromium"
	"hearth/tool"
)

// ink is how much of the model's writing a page may hold. A page can build any
// address from what it was given, in any encoding and in any later visit, so no
// search of its text would do: the mark is on the site, and follows the tab.
type ink int

const (
	// blank pages have had none, so the addresses on them are given.
	blank ink = iota
	// written pages have had text that the model wrote before it read anything from outside.
	written
	// steered pages have had text that outside text may have prompted.
	steered
)

func inkOf(c tool.Caller) ink {
	if c.Exposed {
		return steered
	}
	return written
}

// inUse is session.used while a call runs.
const inUse = -1

// session is one conversation's window, and what the gate must know of it.
type session struct {
	service      *service
	conversation string
	window       *chromium.Window
	idle         *time.Timer
	used         atomic.Int64 // when, in Unix nanoseconds
	private      sync.Map     // the host:port pairs that proved not to be public
	view         view

	turn  chan struct{} // holds a token while a call has the window and these fields
	ink   ink           // of the tab
	sites map[string]ink
	shown string   // the newest snapshot
	reply chat.Ref // the model's newest reply with a call for the browser
	first string   // that call
}

func newSession(ctx context.Context, service *service, b *chromium.Browser, conversation string) (s *session, err error) {
	s = &session{service: service, conversation: conversation, turn: make(chan struct{}, 1), sites: map[string]ink{}}
	s.used.Store(inUse)
	s.window, err = b.Open(ctx, chromium.Options{
		Dial:          s.dial,
		Downloads:     filepath.Join(service.host.Work.Of(conversation).Private, "downloading"),
		DownloadLimit: int64(service.settings.Get().DownloadLimit),
	})
	return s, err
}

func (s *session) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := s.service.host.Net.DialContext(ctx, network, address)
	if err == nil && s.service.host.Net.Private(conn) {
		s.private.Store(address, true)
	}
	return conn, err
}

// use gives fn the window to itself, and closes a window that it leaves broken.
func (s *session) use(ctx context.Context, fn func(context.Context) error) error {
	s.turn <- struct{}{} // not for long: each holder has a time limit
	defer func() { <-s.turn }()
	set := s.service.settings.Get()
	s.used.Store(inUse)
	s.idle.Stop()
	err := s.window.Do(ctx, set.Timeout, fn)
	if s.used.Store(time.Now().UnixNano()); s.window.Broken() {
		s.service.pool.drop(s)
	} else {
		s.idle.Reset(set.Idle)
	}
	return err
}

// write records that the model's text is about to reach the site of an address.
func (s *session) write(c tool.Caller, address string) {
	s.ink = max(s.ink, inkOf(c))
	s.sites[hostOf(address)] = max(s.ink, s.sites[hostOf(address)])
}

// perform runs step, and returns the page as it then is.
func (s *session) perform(ctx context.Context, c tool.Caller, step func(context.Context) error) (result tool.Result, err error) {
	err = s.use(ctx, func(ctx context.Context) error {
		if err := step(ctx); err != nil {
			return err
		}
		result, err = s.report(ctx, c)
		return err
	})
	return result, err
}

func (s *session) report(ctx context.Context, c tool.Caller) (tool.Result, error) {
	page, err := s.window.Snapshot(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	for _, address := range append(page.Frames, page.Address) {
		s.ink = max(s.ink, s.sites[hostOf(address)])
	}
	if s.ink > blank {
		s.sites[hostOf(page.Address)] = s.ink
	}

	var out strings.Builder
	notes, files := s.window.News()
	for _, file := range files {
		notes = append(notes, s.service.keep(c, file))
	}
	if page.Status >= http.StatusBadRequest {
		notes = append(notes, fmt.Sprintf("The server answered with status %d.", page.Status))
	}
	for _, note := range notes {
		out.WriteString("Note: " + note + "\n")
	}
	text := fmt.Sprintf("Address: %.2000s\nTitle: %.300s\n\n%s", page.Address, page.Title, page.Text)
	if text == s.shown {
		out.WriteString("The page's text and refs are as before.")
	} else {
		out.WriteString(text)
	}
	s.shown = text
	return tool.Result{Text: out.String(), Origin: chat.Outside, Remote: s.ink == blank}, nil
}
