package chromium

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"hearth/chat"
)

const (
	// quiet is how long a page must have been still to count as settled.
	quiet = 60 * time.Millisecond
	// Some pages never finish loading, and some scripts keep a request open for good.
	loadPatience    = 8 * time.Second
	requestPatience = 2 * time.Second
)

// Navigate opens an http or https address in the tab in use.
func (w *Window) Navigate(ctx context.Context, address string) error {
	if !IsWeb(address) {
		return chat.Problemf(chat.ErrInvalid, "The browser opens only addresses that start with https:// or http://.")
	}
	var went struct {
		ErrorText  string
		IsDownload bool
	}
	if err := w.call(ctx, "Page.navigate", params{"url": address}, &went); err != nil {
		return err
	}
	if err := w.Settle(ctx); err != nil {
		return err
	}
	// A download and a reply with no content are aborted, and a bare status has a page of Chromium's own.
	if slices.Contains([]string{"", "net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"}, went.ErrorText) {
		return nil
	}
	return w.failure(went.ErrorText)
}

// IsWeb reports whether an address, as a browser writes it, is http or https.
func IsWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// failure words Chromium's code for why a page did not load.
func (w *Window) failure(code string) error {
	w.mu.Lock()
	cause := w.dialError
	w.mu.Unlock()
	_, unknown := errors.AsType[*net.DNSError](cause)
	switch dialled := strings.Contains(code, "SOCKS"); {
	case dialled && errors.Is(cause, chat.ErrForbidden): // the guard's text names the host, which a redirect may have chosen
		return chat.Problemf(chat.ErrForbidden,
			"The address is, or leads to, a private or reserved one, which tools may not reach. The owner can allow its host and port in the setting fetch.allow.")
	case dialled && unknown:
		return chat.Problemf(chat.ErrUnavailable, "The site's name could not be looked up. Check its spelling, and that this machine is online.")
	case dialled:
		return chat.Problemf(chat.ErrUnavailable, "The connection failed. Check the address, or try again later.")
	case strings.Contains(code, "ERR_CERT_"):
		return chat.Problemf(chat.ErrUnavailable, "The site's certificate is expired, untrusted or for another name. Try another source.")
	}
	return chat.Problemf(chat.ErrUnavailable, "The page did not load (%s). Check the address, or try another source.", code)
}

// Back goes to the page before, which for a new tab is in the tab before.
func (w *Window) Back(ctx context.Context) error {
	t, err := w.current()
	if err != nil {
		return err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	if err := w.conn.Call(ctx, t.session, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	if i := history.CurrentIndex - 1; i >= 0 && IsWeb(history.Entries[i].URL) {
		err = w.conn.Call(ctx, t.session, "Page.navigateToHistoryEntry", params{"entryId": history.Entries[i].ID}, nil)
		return w.settled(ctx, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.tabs) < 2 {
		return chat.Problemf(chat.ErrNotFound, "There is no page to go back to.")
	}
	w.tabs = slices.DeleteFunc(w.tabs, func(other *tab) bool { return other == t })
	w.conn.Send("", "Target.closeTarget", params{"targetId": t.id})
	return nil
}

// settled is Settle after a step that gave err.
func (w *Window) settled(ctx context.Context, err error) error {
	if err != nil {
		return err
	}
	return w.Settle(ctx)
}

// Settle waits, within reason, until the tab in use has loaded and its scripts have their answers.
func (w *Window) Settle(ctx context.Context) error {
	began, patience := time.Now(), loadPatience
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	tick := time.NewTicker(quiet / 6)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
		t, err := w.current()
		if err != nil {
			return err
		}
		w.mu.Lock()
		waited, still := time.Since(began), time.Since(t.stirred)
		if min(waited, still) > requestPatience {
			clear(t.requests)
		}
		loading := t.loading
		busy := loading || w.downloading() || len(t.requests) > 0 || min(waited, still) < quiet
		if loading && waited > patience {
			w.note("The page is still loading.")
		}
		w.mu.Unlock()
		if !busy || waited > patience {
			return nil
		}
	}
}
