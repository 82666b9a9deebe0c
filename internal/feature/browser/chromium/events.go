package chromium

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"hearth/internal/feature/browser/devtools"
)

const maxTabs = 5

// tab is a page, and what is known of its loading.
type tab struct {
	id, session string // its id is also that of its main frame
	frames      map[string]bool
	remote      map[string]string // sessions of the frames that run in other processes
	loading     bool
	requests    map[string]bool // those of scripts, unanswered
	stirred     time.Time       // when loading or requests last changed
	status      int
}

// event has the fields of all the events that are used.
type event struct {
	method, session string

	SessionID, FrameID, RequestID, GUID     string
	Type, Message, State, SuggestedFilename string
	DefaultPrompt                           string
	ReceivedBytes, TotalBytes               float64
	TargetInfo                              struct{ TargetID, BrowserContextID, Type string }
	Response                                struct{ Status int }
}

// parseEvent reports false for an event that is not used: some have other types under the same names.
func parseEvent(e devtools.Event) (event, bool) {
	ev := event{method: e.Method, session: e.Session}
	return ev, json.Unmarshal(e.Params, &ev) == nil
}

// handle follows an event, and reports whether it was this window's.
func (w *Window) handle(e event) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e.method {
	case "Target.attachedToTarget":
		if e.TargetInfo.BrowserContextID == w.id && e.TargetInfo.Type == "page" {
			w.adopt(e.TargetInfo.TargetID, e.SessionID)
		}
	case "Target.detachedFromTarget":
		w.tabs = slices.DeleteFunc(w.tabs, func(t *tab) bool { return t.session == e.SessionID })
	case "Browser.downloadWillBegin":
		if slices.ContainsFunc(w.tabs, func(t *tab) bool { return t.id == e.FrameID || t.frames[e.FrameID] }) {
			w.beginDownload(e)
			return true
		}
	case "Browser.downloadProgress":
		w.followDownload(e)
	default:
		for _, t := range w.tabs {
			if t.session == e.session {
				w.follow(t, e)
			}
		}
	}
	return false
}

// adopt sets up a new tab, lets it run, and makes it the one in use.
func (w *Window) adopt(id, session string) {
	t := &tab{id: id, session: session, frames: map[string]bool{}, remote: map[string]string{}, requests: map[string]bool{}, stirred: time.Now()}
	w.conn.Send(session, "Page.enable", nil)
	w.conn.Send(session, "Inspector.enable", nil)
	w.conn.Send(session, "Network.enable", params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})
	w.conn.Send(session, "Page.setInterceptFileChooserDialog", params{"enabled": true})
	w.conn.Send(session, "Emulation.setDeviceMetricsOverride", params{"width": Width, "height": Height, "deviceScaleFactor": 1, "mobile": false})
	w.conn.Send(session, "Emulation.setFocusEmulationEnabled", params{"enabled": true})
	w.conn.Send(session, "Runtime.runIfWaitingForDebugger", nil)
	if len(w.tabs) > 0 {
		w.note("A new tab opened. browser_back returns to the one before.")
	}
	if w.tabs = append(w.tabs, t); len(w.tabs) > maxTabs {
		w.conn.Send("", "Target.closeTarget", params{"targetId": w.tabs[0].id})
		w.tabs = w.tabs[1:]
	}
}

func (w *Window) follow(t *tab, e event) {
	switch e.method {
	case "Page.frameStartedLoading", "Page.frameStoppedLoading":
		if e.FrameID == t.id {
			t.loading, t.stirred = e.method == "Page.frameStartedLoading", time.Now()
		}
	case "Page.frameAttached":
		if len(t.frames) < 1000 {
			t.frames[e.FrameID] = true
		}
	case "Network.requestWillBeSent":
		if e.Type == "XHR" || e.Type == "Fetch" {
			t.requests[e.RequestID] = true
		}
	case "Network.responseReceived":
		if e.Type == "Document" && e.FrameID == t.id {
			t.status = e.Response.Status
			clear(t.frames)
			clear(t.requests)
		}
		fallthrough // a body that the script never reads never finishes
	case "Network.loadingFailed":
		if t.requests[e.RequestID] {
			delete(t.requests, e.RequestID)
			t.stirred = time.Now()
		}
	case "Page.javascriptDialogOpening":
		w.answer(t, e)
	case "Page.fileChooserOpened":
		w.note("The page asked for a file. The browser cannot upload files.")
	case "Inspector.targetCrashed":
		w.end(lost("The page crashed, so the browser was closed."))
	}
}

// answer closes a dialog at once, as the page stands still while one is open.
func (w *Window) answer(t *tab, e event) {
	accept := true
	switch {
	case e.Type == "beforeunload":
	case e.Type == "alert":
		w.note(fmt.Sprintf("The page said: %.500q", e.Message))
	case w.confirm:
		w.note(fmt.Sprintf("The page asked %.500q, and was told OK.", e.Message))
	default:
		accept = false
		w.note(fmt.Sprintf("The page asked %.500q, and was told Cancel. To say OK, use browser_click with confirm.", e.Message))
	}
	w.conn.Send(t.session, "Page.handleJavaScriptDialog", params{"accept": accept, "promptText": e.DefaultPrompt})
}
