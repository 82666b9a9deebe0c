package browser

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/rest"
)

const (
	// viewAge is how long one screenshot serves everyone who polls.
	viewAge     = 500 * time.Millisecond
	viewTimeout = 3 * time.Second
)

// BrowserState is what a conversation's browser shows.
type BrowserState struct { //nolint:revive // the name is also the schema's
	Open  bool   `json:"open" doc:"Whether the conversation has a browser open. If not, the rest is empty."`
	URL   string `json:"url" doc:"The page's address. The site chose it: show it as text."`
	Title string `json:"title" doc:"The page's title. The site chose it: show it as text."`
}

type conversationPath struct {
	ID string `path:"id"`
}

// addRoutes serves the live panel. Looking starts no browser, and keeps none open.
func (s *service) addRoutes() {
	rest.Reply(s.host.API, rest.Route{
		Pattern: "GET /api/conversations/{id}/browser", ID: "getBrowser", Summary: "The address and title in a conversation's browser",
	}, s.state)
	rest.Stream(s.host.API, rest.Route{
		Pattern: "GET /api/conversations/{id}/browser/screenshot", ID: "getBrowserScreenshot", Produces: "image/jpeg",
		Summary: "What a conversation's browser shows: 404 if none is open, and 304 if the ETag still fits",
	}, s.serveView)
}

// watched returns a conversation's session, or nil, to someone who may see it.
func (s *service) watched(ctx context.Context, who rest.Identity, id string) (*session, error) {
	if _, err := s.host.DB.Conversation(ctx, who.Scope(), id); err != nil {
		return nil, err
	}
	if open := s.pool.find(id); open != nil && !open.window.Broken() {
		return open, nil
	}
	return nil, nil
}

func (s *service) state(ctx context.Context, who rest.Identity, in *conversationPath) (BrowserState, error) {
	open, err := s.watched(ctx, who, in.ID)
	if open == nil {
		return BrowserState{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	address, title, err := open.window.Info(ctx)
	return BrowserState{Open: err == nil, URL: address, Title: title}, nil
}

// view is the newest screenshot for the panel.
type view struct {
	mu    sync.Mutex
	image []byte
	taken time.Time
}

// look returns a recent screenshot. While a page is too busy to be drawn, that is the one before, if any.
func (s *session) look(ctx context.Context) []byte {
	v := &s.view
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.taken) > viewAge {
		ctx, cancel := context.WithTimeout(ctx, viewTimeout)
		defer cancel()
		if image, err := s.window.Screenshot(ctx); err == nil {
			v.image = image
		}
		v.taken = time.Now()
	}
	return v.image
}

func (s *service) serveView(ctx context.Context, who rest.Identity, in *conversationPath, w http.ResponseWriter) error {
	open, err := s.watched(ctx, who, in.ID)
	if err != nil {
		return err
	}
	if open == nil {
		return chat.Problemf(chat.ErrNotFound, "This conversation has no browser open.")
	}
	image := open.look(ctx)
	if image == nil {
		return chat.Problemf(chat.ErrUnavailable, "The page is too busy to be shown. Try again in a moment.")
	}
	w.Header().Set("Content-Type", "image/jpeg")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, len(image), crc32.ChecksumIEEE(image)))
	http.ServeContent(w, rest.Request(ctx), "", time.Time{}, bytes.NewReader(image))
	return nil
}
