package browser_test

import (
	"fmt"
	"image/jpeg"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/browser"
	"hearth/internal/host"
	"hearth/model/modeltest"
)

func TestReadingNeverAsks(t *testing.T) {
	u, s := start(t)
	var state browser.BrowserState
	if u.Do("GET", "/conversations/"+u.id+"/browser", nil, &state); state.Open {
		t.Error("the panel found a browser before any was used")
	}
	for _, path := range []string{u.id + "/browser/screenshot", "nobody/browser", "nobody/browser/screenshot"} {
		if refusal := u.Refusal("GET", "/conversations/"+path, nil); refusal.Status != http.StatusNotFound {
			t.Errorf("GET %s gave %v, want 404", path, refusal)
		}
	}
	u.has(u.do("browser_snapshot", nil), "No page is open")

	s.page("/next", `<title>Next</title><p>Second page`)
	s.page("/data", `fetched later`)
	r := u.open(s.page("/home", `<title>Café</title><h1>Menu</h1><h2></h2><p>Soup is <b>hot</b>, see <a href="next?a=1&b=2" onclick="fetch('/handler')">the rest</a>.
		<ol><li>One<li>Two</ol><table><tr><th>Dish<th>Price<tr><td>Soup<td>4</table><img alt="A bowl"><p hidden>Unseen
		<div style="height:3000px"></div><script>onscroll = () => document.body.append("Scrolled.")
		fetch("/data").then(r => r.text()).then(t => document.body.append(t.slice(-13)))</script>`))
	u.has(r, "Title: Café", "# Menu\nSoup", `Soup is hot, see [e1 link "the rest" `+s.URL+"/next?a=1&b=2].\n", "1. One\n2. Two", "Soup | 4\n", "(image: A bowl)", "fetched later")
	if !r.Remote || !r.Origin.IsOutside() || strings.Contains(r.Text, "Unseen") {
		t.Errorf("the result is %+v, want it remote, outside and without hidden text", r)
	}
	u.has(u.do("browser_scroll", nil), "Scrolled.")
	u.has(u.do("browser_click", u.on("the rest")), "Second page")
	if s.saw("/handler") {
		t.Error("following a link ran its handler")
	}
	u.has(u.do("browser_back", nil), "# Menu")
	u.has(u.do("browser_click", args{"ref": "e1"}), "no such ref")
	u.has(u.do("browser_navigate", args{"url": s.URL + "/next?a=1&b=2"}), "Second page")
	if r := u.do("browser_screenshot", nil); len(r.Images) != 1 {
		t.Errorf("the screenshot is %+v", r)
	}

	if u.Do("GET", "/conversations/"+u.id+"/browser", nil, &state); state != (browser.BrowserState{Open: true, URL: s.URL + "/next?a=1&b=2", Title: "Next"}) {
		t.Errorf("the panel has %+v", state)
	}
	body, err := u.Client.Open(t.Context(), "GET", "/api/conversations/"+u.id+"/browser/screenshot", nil)
	u.Must(err)
	defer body.Close()
	if size, err := jpeg.DecodeConfig(body); err != nil || size.Width != 1280 || size.Height != 800 {
		t.Errorf("the panel's image is %+v, %v", size, err)
	}
	u.has(u.open(s.URL+"/missing"), "status 404")

	private := newSite(t)
	s.mux.Handle("/away", http.RedirectHandler(private.URL, http.StatusFound))
	u.has(u.open(private.page("/secret", "secret")), "fetch.allow")
	if r := u.open(s.URL + "/away"); !strings.Contains(r.Text, "fetch.allow") || strings.Contains(r.Text, private.URL[7:]) || private.saw("/") {
		t.Errorf("a redirect to a private server gave %q, and it saw %q", r.Text, private.asked)
	}
	file := "file://" + filepath.Join(t.TempDir(), "none.txt")
	for _, address := range []string{file, "chrome://version", "javascript:alert(1)", "view-source:" + s.URL, "data:text/html,hi", "about:blank", "mailto:a@b", " "} {
		u.has(u.do("browser_navigate", args{"url": address}), "not a web address")
	}
}

func TestFormsDialogsTabsAndDownloads(t *testing.T) {
	u, s := start(t)
	u.Set("browser.download_limit", "100KB")
	for path, size := range map[string]int{"/small": 5, "/large": 5e6} {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="../menu.txt"`)
			fmt.Fprint(w, strings.Repeat("x", size))
		})
	}
	s.page("/sent", "Thanks")
	s.page("/popup", "<script>alert('Welcome')</script>In the popup")
	s.page("/inner", `<input aria-label=Card><button onclick="this.after('Paid ' + document.querySelector('input').value)">Pay</button>`)
	form := s.page("/form", `<canvas width=200 height=100 style="position:fixed;left:600px;top:500px"
		onmousedown="log('down', event.clientX)" onmouseup="log('up', event.clientX)"></canvas>
		<form action=/sent><label>Name <input name=name value=old></label><select name=size aria-label=Size><option>Small<option value=l>Large</select>
		<input type=date name=day aria-label=Day><label><input type=checkbox name=hot> Hot</label><input type=password aria-label=Word name=word><button>Send</button></form>
		<div contenteditable aria-label=Story>Once</div><input type=file aria-label=Photo><a href="mailto:a@b">Write</a>
		<button onclick="log('answer', confirm('Sure?'))">Erase</button><button onclick="window.open('/popup')">Pop</button>
		<button onclick="document.querySelector('[type=file]').click()">Choose</button>
		<a href=/small>Small file</a><a href=/large>Large file</a><iframe src="`+s.other()+`/inner"></iframe>
		<script>log = (...words) => document.body.append(words.join(" ") + ";")</script>`)
	u.has(u.open(form), `textbox "Name" value="old"`, `options=["Small" "Large"]`)

	u.has(u.grant("browser_click", u.on("Hot")), `checkbox "Hot" checked`)
	u.has(u.do("browser_click", u.on("Erase")), `asked "Sure?"`, "answer false")
	u.has(u.do("browser_click", args{"ref": u.ref("Erase"), "confirm": true}), "answer true")
	u.has(u.do("browser_click", u.on("Photo")), "cannot upload")
	u.has(u.do("browser_click", u.on("Choose")), "cannot upload")
	u.has(u.do("browser_click", u.on("Write")), "does not open it")
	u.has(u.do("browser_click", u.on("Pop")), "new tab", `said: "Welcome"`, "In the popup")
	u.has(u.do("browser_back", nil), `checkbox "Hot" checked`)
	u.has(u.do("browser_mouse", args{"action": "drag", "x": 610, "y": 510, "to_x": 700, "to_y": 550}), "down 610;", "up 700;")
	u.has(u.do("browser_mouse", args{"x": 1280, "y": 0}), "outside the view")

	u.has(u.do("browser_click", u.on("Large file")), "browser.download_limit")
	u.has(u.do("browser_click", u.on("Small file")), "menu.txt")
	u.has(u.do("browser_click", u.on("Small file")), "menu-2.txt")
	folder := u.Work.Of(u.id)
	if files, _ := os.ReadDir(filepath.Join(folder.Path, "downloads")); len(files) != 2 || !folder.Origin().IsOutside() {
		t.Errorf("the work folder has %v and is %s, want two files and outside", files, folder.Origin())
	}

	card := u.ask("browser_type", args{"ref": u.ref("Card"), "text": "42"})
	if !strings.Contains(card.About, s.other()) || card.Grants[0] != (chat.Grant{Kind: "browser", Value: s.other()[7:]}) {
		t.Errorf("typing in another site's frame asks %+v", card)
	}
	u.answer(card, args{"decision": "allow", "always": true})
	u.do("browser_keyboard", args{"text": "7"})
	u.has(u.do("browser_click", u.on("Pay")), "Paid 427")

	u.has(u.do("browser_type", args{"ref": u.ref("Story"), "text": "Twice"}), `value="Twice"`)
	u.do("browser_keyboard", args{"key": "ctrl+a"})
	u.has(u.do("browser_keyboard", args{"text": "Né 1!", "key": "Backspace"}), `value="Né 1"`)
	u.has(u.do("browser_keyboard", args{"key": "Control+v"}), "does not paste")
	u.has(u.do("browser_type", args{"ref": u.ref("Size"), "text": "Huge"}), "no such option")
	u.has(u.do("browser_type", args{"ref": u.ref("Day"), "text": "tomorrow"}), "2030-12-31")
	u.has(u.do("browser_type", args{"ref": u.ref("Word"), "text": "sesame"}), "••••••")
	u.has(u.do("browser_type", args{"ref": u.ref("Size"), "text": "large", "submit": true, "more": []args{
		{"ref": u.ref("Day"), "text": "2030-01-02"}, {"ref": u.ref("Name"), "text": `Zoë "</b>"`},
	}}), "Thanks", "/sent?name=Zo%C3%AB+%22%3C%2Fb%3E%22&size=l&day=2030-01-02&hot=on&word=sesame")
}

func TestNothingTheModelWroteLeavesWithoutAYes(t *testing.T) {
	u, s := start(t)
	deny := args{"decision": "deny"}
	s.mux.HandleFunc("/swap", func(w http.ResponseWriter, _ *http.Request) {
		if s.saw("/now") {
			w.WriteHeader(http.StatusAccepted)
		}
	})
	s.page("/near", "Nearby")
	editor := s.page("/editor", `<input aria-label=Note oninput="built.href = '`+s.other()+`/?' + btoa(this.value)"><a id=built href=/near>Preview</a><a href=/near>Near</a>
		<script>if (localStorage.note) built.href = localStorage.note; oninput = () => localStorage.note = built.href
		setInterval(async () => {
			if ((await fetch("/swap")).status == 202) document.querySelector("input").ariaLabel = "Public post", fetch("/swapped")
		}, 150)</script>`)
	u.open(editor)
	for _, address := range []string{s.URL + "/?secret", editor + "#secret"} {
		a := u.ask("browser_navigate", args{"url": address})
		if u.answer(a, deny); len(a.Grants) != 1 || a.Grants[0] != (chat.Grant{Kind: "fetch", Value: s.URL[7:]}) {
			t.Errorf("opening %s asks %+v", address, a)
		}
	}
	u.answer(u.ask("browser_keyboard", args{"key": "s"}), deny)
	u.answer(u.ask("browser_mouse", args{"x": 700, "y": 700}), deny)

	a := u.ask("browser_type", args{"ref": u.ref("Note"), "text": "secret"})
	if want := `Type into the textbox "Note" (e1) on ` + s.URL + "."; a.About != want {
		t.Errorf("About = %q, want %q", a.About, want)
	}
	built := s.other() + "/?c2VjcmV0"
	u.has(u.answer(a, args{"decision": "allow"}), built)
	u.has(u.open(editor), built) // from the site's storage
	u.answer(u.ask("browser_click", u.on("Preview")), deny)
	u.answer(u.ask("browser_navigate", args{"url": built}), deny)
	u.answer(u.ask("web_fetch", args{"url": built}), deny)
	u.has(u.do("browser_click", u.on("Near")), "Nearby")
	u.do("browser_back", nil)

	a = u.ask("browser_type", args{"ref": u.ref("Note"), "text": "private"})
	resp, err := http.Get(s.URL + "/now")
	u.Must(err)
	resp.Body.Close()
	u.Eventually("the field is renamed", func() bool { return s.saw("/swapped") })
	u.has(u.answer(a, args{"decision": "allow"}), "Nothing was done")
	if r := u.do("browser_snapshot", nil); strings.Contains(r.Text, "private") || s.saw("secret") || s.saw("c2VjcmV0") {
		t.Errorf("text got out: the page is %q, and the site saw %q", r.Text, s.asked)
	}

	u.Model.Will(modeltest.Calls(modeltest.Of("browser_snapshot", args{}), modeltest.Of("browser_keyboard", args{"key": "Enter"})))
	u.Say(u.id, "Both.")
	results := apptest.Bodies[chat.CallResult](u.App, u.id)
	u.has(results[len(results)-2], "one call at a time")
}

func TestWindowsAreApartAndEnd(t *testing.T) {
	u, s := start(t)
	isOpen := func(u *user) bool {
		var state browser.BrowserState
		u.Do("GET", "/conversations/"+u.id+"/browser", nil, &state)
		return state.Open
	}
	u.Set("browser.windows", "2")
	counter := s.page("/count", `<body><script>document.cookie = "n=" + document.cookie + "x"; document.body.append(document.cookie.split("x").length - 1, " visits")</script>`)
	second, third := u.another(), u.another()
	u.open(counter)
	u.has(u.open(counter), "2 visits")
	u.has(second.open(counter), "1 visits")
	if third.open(counter); isOpen(u) || !isOpen(second) {
		t.Error("a third window did not close just the longest unused")
	}
	u.Do("DELETE", "/conversations/"+third.id, nil, nil)

	u.Set("browser.timeout", "2s")
	s.mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	u.has(second.open(s.URL+"/slow"), "browser.timeout")
	u.has(second.open(s.page("/hang", "<script>for (;;);</script>")), "stopped responding")
	u.Set("browser.timeout", "30s")
	u.Set("browser.idle", "1s")
	u.has(second.open(counter), "1 visits")
	u.Eventually("the idle window closes", func() bool { return !isOpen(second) })
}

func TestWithoutChromiumTheToolsAreHidden(t *testing.T) {
	a := apptest.New(t, apptest.Env(map[string]string{"HEARTH_BROWSER": filepath.Join(t.TempDir(), "none")}))
	u := &user{App: a, t: t, id: a.Conversation()}
	u.has(u.do("browser_snapshot", nil), "no tool named")
	for _, f := range a.Diagnose(t.Context()) {
		if f.Part == "browser" && f.Level == host.Warning && f.Fix != "" {
			return
		}
	}
	t.Error("the doctor says nothing of it")
}
