package browser_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/browser/chromium"
	"hearth/internal/needtest"
	"hearth/model/modeltest"
)

// TestMain makes sure that no name is looked up: the tests use only loopback addresses, so it would be Chromium's own request.
func TestMain(m *testing.M) {
	var lookups atomic.Int32
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		lookups.Add(1)
		return nil, errors.ErrUnsupported
	}}
	code := m.Run()
	if lookups.Load() > 0 {
		fmt.Println("FAIL: the browser asked for a name that no page has")
		code = 1
	}
	os.Exit(code)
}

type args = map[string]any

// site serves pages by path, and notes what it was asked for.
type site struct {
	*httptest.Server
	mux   *http.ServeMux
	mu    sync.Mutex
	asked []string
}

func newSite(t *testing.T) *site {
	s := &site{mux: http.NewServeMux()}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.URL.RequestURI())
		s.mu.Unlock()
		s.mux.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) page(path, html string) string {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><meta charset=utf-8>", html)
	})
	return s.URL + path
}

// other is the same server under another host name.
func (s *site) other() string { return strings.Replace(s.URL, "127.0.0.1", "localhost", 1) }

func (s *site) saw(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Contains(strings.Join(s.asked, " "), text)
}

// user is a person in a conversation, with a scripted model and a real Chromium.
type user struct {
	*apptest.App
	t    *testing.T
	id   string
	page string // the newest snapshot
}

func start(t *testing.T) (*user, *site) {
	t.Parallel()
	if chromium.Find("") == "" {
		needtest.Missing(t, "Chromium")
	}
	s := newSite(t)
	allow := strings.ReplaceAll(s.URL+","+s.other(), "http://", "")
	a := apptest.New(t, apptest.Env(map[string]string{"HEARTH_FETCH_ALLOW": allow}))
	return &user{App: a, t: t, id: a.Conversation()}, s
}

func (u *user) another() *user { return &user{App: u.App, t: u.t, id: u.Conversation()} }

func (u *user) result() chat.CallResult {
	results := apptest.Bodies[chat.CallResult](u.App, u.id)
	r := results[len(results)-1]
	if strings.Contains(r.Text, "Address: ") {
		u.page = r.Text
	}
	return r
}

// open has the person name an address, and the model open it.
func (u *user) open(address string) chat.CallResult {
	u.t.Helper()
	u.Model.Will(modeltest.Call("browser_navigate", args{"url": address}), modeltest.Say("Done."))
	u.Say(u.id, "Open "+address)
	return u.result()
}

// do makes a call that must not ask.
func (u *user) do(name string, a args) chat.CallResult {
	u.t.Helper()
	u.Model.Will(modeltest.Call(name, a), modeltest.Say("Done."))
	u.Say(u.id, "Go on.")
	return u.result()
}

// ask makes a call that must ask.
func (u *user) ask(name string, a args) chat.Approval {
	u.t.Helper()
	u.Model.Will(modeltest.Call(name, a), modeltest.Say("Done."))
	u.Turn(u.id, "Go on.", "waiting")
	approvals := apptest.Bodies[chat.Approval](u.App, u.id)
	return approvals[len(approvals)-1]
}

func (u *user) answer(a chat.Approval, answer args) chat.CallResult {
	u.t.Helper()
	ended := len(apptest.Bodies[chat.End](u.App, u.id))
	u.Do("POST", "/approvals/"+a.ID, answer, nil)
	u.Eventually("the turn ends", func() bool { return len(apptest.Bodies[chat.End](u.App, u.id)) > ended })
	return u.result()
}

// grant makes a call that asks, and allows its like from then on.
func (u *user) grant(name string, a args) chat.CallResult {
	u.t.Helper()
	return u.answer(u.ask(name, a), args{"decision": "allow", "always": true})
}

func (u *user) ref(name string) string {
	u.t.Helper()
	m := regexp.MustCompile(`\[(e\d+) \w+ "` + regexp.QuoteMeta(name) + `"`).FindStringSubmatch(u.page)
	if m == nil {
		u.t.Fatalf("no %q in:\n%s", name, u.page)
	}
	return m[1]
}

func (u *user) on(name string) args {
	u.t.Helper()
	return args{"ref": u.ref(name)}
}

func (u *user) has(r chat.CallResult, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Text, part) {
			u.t.Errorf("%s gave no %q in:\n%s", r.Tool, part, r.Text)
		}
	}
}
