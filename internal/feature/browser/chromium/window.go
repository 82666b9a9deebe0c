package chromium

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/feature/browser/devtools"
)

// Options describe a window.
type Options struct {
	Dial Dialer
	// Downloads is a folder of the window's own, where files wait to be taken. Close removes it.
	Downloads string
	// DownloadLimit is the most bytes of one file.
	DownloadLimit int64
}

// Window is a set of tabs with cookies and storage of their own, kept in memory
// only. The newest tab is the one in use. Its methods run inside Do, one at a
// time; only Info, Screenshot, Broken and Close may be called at any moment.
type Window struct {
	browser *Browser
	conn    *devtools.Conn
	id      string
	options Options
	proxy   *proxy
	life    context.Context // its cause says why the window is of no more use
	end     context.CancelCauseFunc
	refs    refs

	mu        sync.Mutex // guards these, and the tabs' fields
	tabs      []*tab
	notes     []string
	downloads []*Download
	confirm   bool  // the answer to a page's question
	dialError error // the newest
}

// ErrLost is the kind of error after which a window is of no more use.
var ErrLost = errors.New("the window is lost")

func lost(why string) error {
	return chat.Problemf(errors.Join(chat.ErrUnavailable, ErrLost), "%s Its pages and logins are gone; browser_navigate starts afresh.", why)
}

// Open makes a window with one empty tab.
func (b *Browser) Open(ctx context.Context, o Options) (*Window, error) {
	w := &Window{browser: b, conn: b.conn, options: o}
	w.life, w.end = context.WithCancelCause(context.Background())
	var err error
	if w.proxy, err = listen(w.dial); err != nil {
		return nil, chat.Problemf(chat.ErrUnavailable, "The browser's proxy did not start (%v).", err)
	}
	if err := w.open(ctx); err != nil {
		w.Close()
		return nil, lost("The browser could not open a window.")
	}
	return w, nil
}

func (w *Window) open(ctx context.Context) error {
	var made struct{ BrowserContextID string }
	if err := w.conn.Call(ctx, "", "Target.createBrowserContext", params{"proxyServer": w.proxy.address(), "proxyBypassList": noBypass}, &made); err != nil {
		return err
	}
	w.id = made.BrowserContextID
	w.browser.mu.Lock()
	w.browser.windows[w.id] = w
	w.browser.mu.Unlock()
	err := w.conn.Call(ctx, "", "Browser.setDownloadBehavior",
		params{"browserContextId": w.id, "behavior": "allowAndName", "downloadPath": w.options.Downloads, "eventsEnabled": true}, nil)
	if err != nil {
		return err
	}
	if err := w.conn.Call(ctx, "", "Target.createTarget", params{"browserContextId": w.id, "url": "about:blank"}, nil); err != nil {
		return err
	}
	// A tab that is sent elsewhere before its set-up has been answered may crash.
	return w.call(ctx, "Runtime.evaluate", params{"expression": "0"}, nil)
}

func (w *Window) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := w.options.Dial(ctx, network, address)
	if err != nil {
		w.mu.Lock()
		w.dialError = err
		w.mu.Unlock()
	}
	return conn, err
}

// Close discards the window and all that it stored.
func (w *Window) Close() {
	w.end(lost("The browser was closed."))
	w.browser.mu.Lock()
	delete(w.browser.windows, w.id)
	w.browser.mu.Unlock()
	w.conn.Send("", "Target.disposeBrowserContext", params{"browserContextId": w.id})
	w.proxy.close()
	_ = os.RemoveAll(w.options.Downloads) // what stays goes with the folder around it
}

// Broken reports whether the window has crashed, hung or been closed.
func (w *Window) Broken() bool { return w.life.Err() != nil || w.conn.Closed() }

// Do runs fn, which uses the window, for at most limit. It words whatever goes wrong.
func (w *Window) Do(ctx context.Context, limit time.Duration, fn func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(w.life, cancel)()
	err := fn(limited)
	if problem, worded := errors.AsType[*chat.Problem](err); worded {
		return problem
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case w.conn.Closed():
		w.end(lost("The browser crashed."))
	case errors.Is(err, devtools.ErrTooLarge):
		return errTooLarge()
	case limited.Err() == nil:
		return chat.Problemf(chat.ErrUnavailable, "The page changed or closed while it was in use. See what it shows now with browser_snapshot.")
	case w.life.Err() == nil && w.responds(ctx):
		return chat.Problemf(chat.ErrUnavailable, "The page took longer than the %s of the setting browser.timeout. Try again later, or try another source.", limit)
	default:
		w.end(lost("The page stopped responding, so the browser was closed."))
	}
	return context.Cause(w.life)
}

// responds stops the tab's loading, and tells a slow server from a hung page.
func (w *Window) responds(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return w.call(ctx, "Page.stopLoading", nil, nil) == nil && w.call(ctx, "Runtime.evaluate", params{"expression": "0"}, nil) == nil
}

// current returns the tab in use. If a page has closed the last, the window is lost.
func (w *Window) current() (*tab, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.tabs) == 0 {
		w.end(lost("The page closed itself."))
		return nil, context.Cause(w.life)
	}
	return w.tabs[len(w.tabs)-1], nil
}

// call calls a method of the tab in use.
func (w *Window) call(ctx context.Context, method string, p params, result any) error {
	t, err := w.current()
	if err != nil {
		return err
	}
	return w.conn.Call(ctx, t.session, method, p, result)
}

// note keeps a sentence for the next snapshot. w.mu is held.
func (w *Window) note(text string) {
	if len(w.notes) < 10 && !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}

// Info returns the address and title of the tab in use, even if its page hangs.
func (w *Window) Info(ctx context.Context) (address, title string, err error) {
	t, err := w.current()
	if err != nil {
		return "", "", err
	}
	var got struct{ TargetInfo struct{ URL, Title string } }
	err = w.conn.Call(ctx, "", "Target.getTargetInfo", params{"targetId": t.id}, &got)
	return got.TargetInfo.URL, got.TargetInfo.Title, err
}

// Screenshot returns a JPEG of what is in view.
func (w *Window) Screenshot(ctx context.Context) ([]byte, error) {
	var shot struct{ Data []byte }
	err := w.call(ctx, "Page.captureScreenshot", params{"format": "jpeg", "quality": 80}, &shot)
	return shot.Data, err
}
