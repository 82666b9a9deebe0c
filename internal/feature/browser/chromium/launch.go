// Package chromium drives Chromium or Chrome: one process, and in it isolated
// windows whose only way to the network is a dialer that the caller gives.
//
// Its errors are a chat.Problem that quotes nothing from a page, or the context's own.
package chromium

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"hearth/chat"
	"hearth/internal/feature/browser/devtools"
)

type params = devtools.Params

// The size of a page's view, in pixels.
const (
	Width  = 1280
	Height = 800
)

// Find returns the program at path, or if that is "" the one on this machine. It returns "" if there is none.
func Find(path string) string {
	places := []string{"chromium", "google-chrome-stable", "google-chrome", "chromium-browser", "chrome"}
	if path != "" {
		places = []string{path}
	} else if runtime.GOOS == "darwin" {
		home, _ := os.UserHomeDir() // without one, /Applications is tried twice
		for _, app := range []string{"Chromium", "Google Chrome"} {
			program := "/Applications/" + app + ".app/Contents/MacOS/" + app
			places = append(places, program, home+program)
		}
	}
	for _, place := range places {
		if found, err := exec.LookPath(place); err == nil {
			return found
		}
	}
	return ""
}

func flags(dir, proxy string) []string {
	all := []string{
		"--headless", "--disable-gpu", "--mute-audio", "--no-first-run", "--no-startup-window",
		"--remote-debugging-pipe", "--user-data-dir=" + filepath.Join(dir, "profile"),
		"--password-store=basic", "--use-mock-keychain", "--deny-permission-prompts",
		// Nothing leaves but through a proxy, and Chromium looks up no name itself.
		"--proxy-server=" + proxy, "--proxy-bypass-list=" + noBypass, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		// It asks its makers nothing, and does not search the local network.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions", "--disable-default-apps",
		"--disable-component-extensions-with-background-pages", "--disable-breakpad", "--disable-domain-reliability",
		"--disable-client-side-phishing-detection", "--disable-field-trial-config", "--no-pings",
		"--disable-features=AutofillServerCommunication,OptimizationHints,Translate,MediaRouter,DialMediaRouteProvider," +
			"WebRtcHideLocalIpsWithMdns,NetworkTimeServiceQuerying,HttpsUpgrades,BackForwardCache,PreconnectToSearch",
		// Every window counts as the one in front.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-smooth-scrolling",
	}
	if os.Geteuid() == 0 {
		all = append(all, "--no-sandbox") // it does not start as root otherwise
	}
	return all
}

// Browser is a running Chromium. It exits when its pipe closes, so also when Hearth is killed.
type Browser struct {
	conn    *devtools.Conn
	process *os.Process
	pipe    *os.File // to the process
	gone    chan struct{}

	mu      sync.Mutex
	windows map[string]*Window // by browser context
}

// Launch starts the program at path, with a throwaway profile and nothing of Hearth's environment but PATH.
func Launch(ctx context.Context, path string) (*Browser, error) {
	b := &Browser{conn: devtools.New(), gone: make(chan struct{}), windows: map[string]*Window{}}
	err := b.start(path)
	if err == nil {
		// Each new tab waits until it is set up, so that none of its dialogs or downloads is missed.
		err = b.conn.Call(ctx, "", "Target.setAutoAttach",
			params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": []params{{"type": "page"}}}, nil)
		if err != nil {
			b.Close()
		}
	}
	if err != nil {
		return nil, chat.Problemf(chat.ErrUnavailable, "The browser did not start (%v). The owner can check that the program runs, or name another in the setting browser.path.", err)
	}
	return b, nil
}

func (b *Browser) start(path string) error {
	dir, err := os.MkdirTemp("", "hearth-")
	if err != nil {
		return err
	}
	// What Chromium asks for outside any window is its own business, and is refused.
	wall, err := listen(func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported })
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	theirIn, out, errOut := os.Pipe()
	in, theirOut, errIn := os.Pipe()
	standDown, errSweeper := sweepAfterCrash(dir)
	cmd := exec.Command(path, flags(dir, wall.address())...)
	cmd.Dir, cmd.ExtraFiles = dir, []*os.File{theirIn, theirOut}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "LANG=C.UTF-8"}
	if err = errors.Join(errOut, errIn, errSweeper); err == nil {
		err = cmd.Start()
	}
	theirIn.Close()
	theirOut.Close()
	release := func() {
		in.Close()
		out.Close()
		wall.close()
		// Its helpers outlive it by a moment, and may still be writing.
		for try := 0; os.RemoveAll(dir) != nil && try < 20; try++ {
			time.Sleep(50 * time.Millisecond)
		}
		standDown()
	}
	if err != nil {
		release()
		return err
	}
	b.process, b.pipe = cmd.Process, out
	go func() {
		defer close(b.gone)
		var reader sync.WaitGroup
		reader.Go(func() { b.conn.Run(in, out, b.dispatch) })
		_ = cmd.Wait() // however it ended, calls now fail
		release()
		reader.Wait()
	}()
	return nil
}

// sweeper waits for the end of its input, and then for Chromium, which writes as it exits.
const sweeper = `trap '' HUP INT TERM; read -r _; for pause in 1 3; do sleep $pause; rm -rf -- "$0"; done`

// sweepAfterCrash starts a process that removes dir if Hearth dies before it calls standDown.
func sweepAfterCrash(dir string) (standDown func(), err error) {
	cmd := exec.Command("sh", "-c", sweeper, dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	if _, err = cmd.StdinPipe(); err == nil { // cmd keeps it open
		err = cmd.Start()
	}
	if err != nil {
		return func() {}, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}

// Dead reports whether the process has crashed or been closed.
func (b *Browser) Dead() bool { return b.conn.Closed() }

// Close ends the process and removes its profile. Its windows must still be closed.
func (b *Browser) Close() {
	b.pipe.Close()
	select {
	case <-b.gone:
	case <-time.After(2 * time.Second):
		_ = b.process.Kill() // it may have just exited
		<-b.gone
	}
}

// dispatch shows an event to every window; each knows its own.
func (b *Browser) dispatch(e devtools.Event) {
	ev, ok := parseEvent(e)
	if !ok {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	claimed := false
	for _, w := range b.windows {
		claimed = w.handle(ev) || claimed
	}
	if !claimed && ev.method == "Browser.downloadWillBegin" {
		for id := range b.windows {
			b.conn.Send("", "Browser.cancelDownload", params{"guid": ev.GUID, "browserContextId": id})
		}
	}
}
