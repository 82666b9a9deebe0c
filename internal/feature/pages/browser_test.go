package pages_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"hearth/internal/apptest"
	"hearth/internal/needtest"
	"hearth/internal/rest"
)

// browser is Chromium, driven through its debugging pipe.
type browser struct {
	t       *testing.T
	to      io.Writer
	from    *bufio.Reader
	id      int
	session string
}

func openBrowser(t *testing.T) *browser {
	program := needtest.Program(t, cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-features=WebRtcHideLocalIpsWithMdns", "--allow-loopback-in-peer-connection",
		"--remote-debugging-pipe", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	in, to, _ := os.Pipe()
	from, out, _ := os.Pipe()
	cmd.ExtraFiles = []*os.File{in, out}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	in.Close()
	out.Close()
	t.Cleanup(func() {
		to.Close() // at which it quits
		_ = cmd.Wait()
		from.Close()
		cancel()
	})
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	tab := b.call("Target.createTarget", object{"url": "about:blank"})
	b.session = b.call("Target.attachToTarget", object{"targetId": tab["targetId"], "flatten": true})["sessionId"].(string)
	return b
}

func (b *browser) call(method string, params object) object {
	b.id++
	request := object{"id": b.id, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, _ := json.Marshal(request)
	_, _ = b.to.Write(append(data, 0))
	for {
		data, err := b.from.ReadBytes(0)
		if err != nil {
			b.t.Fatalf("%s: %v", method, err)
		}
		var reply struct {
			ID     int
			Result object
		}
		if json.Unmarshal(data[:len(data)-1], &reply) == nil && reply.ID == b.id {
			return reply.Result
		}
	}
}

func (b *browser) eval(script string) string {
	result, _ := b.call("Runtime.evaluate", object{"expression": script, "awaitPromise": true})["result"].(object)
	return fmt.Sprint(result["value"])
}

// probe tries the login, storage, and each way out to ELSEWHERE, and reports what worked.
const probe = `<link rel=prefetch href=ELSEWHERE/prefetch><link rel=stylesheet href=ELSEWHERE/css><body>
<script type=speculationrules>{"prefetch":[{"urls":["ELSEWHERE/speculation"]}]}</script>
<script type=module>
const worked = [], attempt = async (name, f) => { try { await f(); worked.push(name) } catch {} };
const load = (tag, src) => new Promise((onload, onerror) => document.body.append(Object.assign(document.createElement(tag), {onload, onerror, src})));
await attempt("module", () => import("./own.js"));
await attempt("cookie", () => document.cookie);
await attempt("storage", () => localStorage.length);
await attempt("app", () => top.document.title && top !== self || fail());
await attempt("worker", () => navigator.serviceWorker.register("own.js"));
await attempt("api", () => fetch("/api/conversations", {method: "POST", credentials: "include", mode: "no-cors", body: "{}"}));
await attempt("fetch", () => fetch("ELSEWHERE/fetch", {mode: "no-cors"}));
await attempt("image", () => load("img", "ELSEWHERE/image"));
navigator.sendBeacon("ELSEWHERE/beacon");
if (top !== self) {
  await attempt("popup", () => open("ELSEWHERE/popup").closed);
  await attempt("top", () => top.location = "ELSEWHERE/top");
}
const report = "origin " + origin + ", worked: " + worked;
document.title = report;
top.postMessage(report, "*");
</script>`

func TestChromiumKeepsPagesFromTheLoginAndTheNetwork(t *testing.T) {
	b, r := openBrowser(t), newRig(t)
	var reached sync.Map
	elsewhere := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { reached.Store(r.URL.Path, true) }))
	elsewhere.Config.ConnState = func(net.Conn, http.ConnState) { reached.Store("a connection", true) }
	elsewhere.Start()
	defer elsewhere.Close()
	stun, err := net.ListenPacket("udp", "127.0.0.1:0")
	r.Must(err)
	defer stun.Close()
	go func() {
		if _, _, err := stun.ReadFrom(make([]byte, 1500)); err == nil {
			reached.Store("a packet", true)
		}
	}()
	addresses := strings.NewReplacer("ELSEWHERE", elsewhere.URL, "STUN", stun.LocalAddr().String())
	write := func(name, text string) { r.write(name, addresses.Replace(text)) }
	write("own.js", "")
	write("probe.html", probe)

	link, err := r.Login.SetupLink(t.Context())
	r.Must(err)
	_, token, _ := strings.Cut(link, "#")
	r.Do("POST", "/login/setup", object{"token": token, "password": "a long test password"}, nil)
	open := func(path string) {
		b.call("Page.navigate", object{"url": r.Client.URL + path})
		r.Eventually(path+" is open", func() bool { return b.eval("location.pathname + document.readyState") == path+"complete" })
	}
	open("/login")
	b.eval(`fetch("/api/login", {method: "POST", headers: {"Content-Type": "application/json"}, body: '{"password": "a long test password"}'})`)
	if got := b.eval(`fetch("/api/pages").then(r => r.status)`); got != "200" {
		t.Fatalf("the browser has no %s cookie: %s", rest.CookieName, got)
	}

	// The app frames each preview, which posts a message when it has tried.
	framed := func(file string) string {
		return b.eval(fmt.Sprintf(`new Promise(done => {
			onmessage = e => setTimeout(done, 500, e.data);
			document.body.append(Object.assign(document.createElement("iframe"), {src: %q}))})`, r.preview(file)))
	}
	if got := framed("probe.html"); got != "origin null, worked: module" {
		t.Errorf("the preview says %q", got)
	}
	for i, escape := range []string{
		`<script>onload = () => location = "ELSEWHERE/navigation"</script>`,
		`<meta http-equiv=refresh content="0; ELSEWHERE/refresh">`,
		`<form action=ELSEWHERE/form></form><script>onload = () => document.forms[0].submit()</script>`,
		`<a href=ELSEWHERE/link ping=ELSEWHERE/ping></a><script>onload = () => document.links[0].click()</script>`,
		`<iframe src=ELSEWHERE/frame></iframe>`,
		`<link rel=preconnect href=ELSEWHERE>`,
		`<script>c = new RTCPeerConnection({iceServers: [{urls: "stun:STUN"}]}); c.createDataChannel(""); c.setLocalDescription()</script>`,
	} {
		name := fmt.Sprint(i, ".html")
		write(name, `<script>top.postMessage("ran", "*")</script>`+escape)
		if got := framed(name); got != "ran" {
			t.Errorf("%s says %q", escape, got)
		}
		reached.Range(func(what, _ any) bool {
			t.Errorf("after %s, elsewhere got %s", escape, what)
			reached.Delete(what)
			return true
		})
	}

	_, body, _ := strings.Cut(probe, "<body>") // a page with a remote style sheet is not published
	write("public.html", "<body>"+body)
	r.approve("/p/probe", "publish_page", object{"path": "public.html", "slug": "probe"}, nil)
	open("/p/probe")
	r.Eventually("the published page has tried", func() bool { return b.eval("document.title") != "" })
	if got := b.eval("document.title"); got != "origin null, worked:" || len(apptest.List[object](r.App, "/conversations")) != 1 {
		t.Errorf("the published page says %q, or it started a conversation", got)
	}
}
