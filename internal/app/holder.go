package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// Holder is how commands reach the process that holds a data folder.
type Holder struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Temporary says that it is itself only a command, which runs no background work.
	Temporary bool `json:"temporary"`
}

// A holder writes its note, and then keeps the seal locked for as long as it
// serves. So a note left by a crash, whose port may be anyone's by now, is never believed.
const (
	noteFile = "holder.json"
	sealFile = "holder.lock"
)

// FindHolder returns the process that serves a data folder. It fails if none
// does, which is also so while one starts or stops.
func FindHolder(home string) (h Holder, err error) {
	seal := flock.New(filepath.Join(home, sealFile))
	defer seal.Close()
	if free, err := seal.TryRLock(); err != nil {
		return h, err
	} else if free {
		return h, errors.New("it takes no commands")
	}
	data, err := os.ReadFile(filepath.Join(home, noteFile))
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	return h, err
}

// announce lets FindHolder find h until retract is called, which is never nil.
func (h Holder) announce(home string) (retract func(), err error) {
	path, seal := filepath.Join(home, noteFile), flock.New(filepath.Join(home, sealFile))
	note, _ := json.Marshal(h) // only strings and a bool
	// The file stays, and is overwritten at one length, so that this works on a full disk.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		_, err = fmt.Fprintf(file, "%-255s\n", note)
		err = errors.Join(err, file.Close())
	}
	if err == nil {
		err = seal.Lock()
	}
	return func() { _ = seal.Close() }, err
}

// traffic finds a moment with no request in progress, and takes none after it.
// A request is thus either answered in full or not begun, and can be sent to the next holder.
type traffic struct {
	mu     sync.Mutex
	active map[net.Conn]bool
	quiet  chan struct{} // set by drain
	over   bool
}

func (t *traffic) track(conn net.Conn, state http.ConnState) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.active == nil {
		t.active = map[net.Conn]bool{}
	}
	if t.active[conn] = true; state != http.StateActive {
		delete(t.active, conn)
	}
	t.settle()
}

// settle needs the lock.
func (t *traffic) settle() {
	if t.quiet != nil && !t.over && len(t.active) == 0 {
		t.over = true
		close(t.quiet)
	}
}

// drain reports whether the moment came before ctx ended.
func (t *traffic) drain(ctx context.Context) bool {
	quiet := make(chan struct{})
	t.mu.Lock()
	t.quiet = quiet
	t.settle()
	t.mu.Unlock()
	select {
	case <-quiet:
		return true
	case <-ctx.Done():
		return false
	}
}

func (t *traffic) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.mu.Lock()
		over := t.over
		t.mu.Unlock()
		if over {
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})
}
