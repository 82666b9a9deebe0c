package shell

import (
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"hearth/model"
)

const (
	// kept is how much of each end of some output is kept.
	kept = 32 << 10

	// Watchers get a piece of at most livePiece each livePause, and liveTotal in all.
	livePause = 100 * time.Millisecond
	livePiece = 8 << 10
	liveTotal = 256 << 10
)

// output keeps the head and the tail of what a command prints, and shows it to watchers as it comes.
type output struct {
	mu         sync.Mutex
	head, tail []byte
	total      int

	show   func(string) // nil if nobody is to see more
	unseen []byte
	shown  int
	timer  *time.Timer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(p), kept-len(o.head))
	o.head, o.tail, o.total = append(o.head, p[:n]...), keepLast(o.tail, p[n:], kept), o.total+len(p)
	if o.show != nil {
		if o.unseen = keepLast(o.unseen, p, livePiece); o.timer == nil {
			o.timer = time.AfterFunc(livePause, o.flush)
		}
	}
	return len(p), nil
}

// keepLast appends p to b, and keeps the last n bytes.
func keepLast(b, p []byte, n int) []byte {
	b = append(b, p[max(0, len(p)-n):]...)
	return b[max(0, len(b)-n):]
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer = nil; o.show == nil {
		return
	}
	whole := len(o.unseen) // a letter that is cut in two waits for its rest
	for i := whole - 1; i >= max(0, len(o.unseen)-utf8.UTFMax); i-- {
		if utf8.RuneStart(o.unseen[i]) && !utf8.FullRune(o.unseen[i:]) {
			whole = i
		}
	}
	o.show(readable(o.unseen[:whole]))
	if o.unseen, o.shown = o.unseen[whole:], o.shown+whole; o.shown > liveTotal {
		o.show("\n[The rest is shown when it ends.]\n")
		o.show = nil
	}
}

// quiet ends the live output.
func (o *output) quiet() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.show = nil
}

func (o *output) size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.total
}

// text returns the output within a budget of tokens, or with 0 all that is kept.
// The gate would keep only the head, and errors are at the tail.
func (o *output) text(budget int) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	const noteTokens = 150
	all, each := readable(o.head, o.tail), kept
	whole := o.total == len(o.head)+len(o.tail)
	if budget > 0 {
		room := max(budget-noteTokens, noteTokens)
		whole = whole && len(model.Head(all, room)) == len(all)
		each = min(kept, len(model.Head(all, room/2)))
		for each > 0 && len(model.Head(all[len(all)-each:], room/2)) < each {
			each = each * 9 / 10
		}
	}
	if each = min(each, len(all)/2); whole {
		return all
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[The middle of %d bytes is left out. Send long output to a file to read it all.]\n%s", all[:each], o.total, all[len(all)-each:]), "")
}

// readable joins pieces of output into text that a log can hold.
func readable(pieces ...[]byte) string {
	var text strings.Builder
	for _, piece := range pieces {
		text.Write(piece)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text.String(), "?"), "\x00", "?")
}
