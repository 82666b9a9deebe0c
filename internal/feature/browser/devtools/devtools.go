// Package devtools speaks the Chrome DevTools Protocol over a pair of pipes:
// JSON messages, each ended by a zero byte.
package devtools

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// maxMessage bounds what a page can make Hearth hold.
const maxMessage = 96 << 20

var (
	// ErrClosed means that the browser has gone.
	ErrClosed = errors.New("the browser has closed")
	// ErrTooLarge means that an answer was dropped for its size.
	ErrTooLarge = errors.New("the browser's answer is too large")
)

// Params are the parameters of a call.
type Params = map[string]any

// Error is the browser's refusal of a call. Its message may quote a page.
type Error struct {
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Event is something that the browser reports unasked.
type Event struct {
	Session string          `json:"sessionId"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

type message struct {
	Event
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

type answer struct {
	result json.RawMessage
	err    error
}

// Conn is a connection to a browser. It is safe for concurrent use.
type Conn struct {
	out  chan []byte
	done chan struct{}

	mu      sync.Mutex
	last    int64
	waiting map[int64]chan answer
}

// New returns a connection, which carries nothing until Run is called.
func New() *Conn {
	return &Conn{out: make(chan []byte, 256), done: make(chan struct{}), waiting: map[int64]chan answer{}}
}

// Run carries messages until r ends, and closes w. It hands events to handle in
// order, which may use Send but not Call.
func (c *Conn) Run(r io.Reader, w io.WriteCloser, handle func(Event)) {
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case data := <-c.out:
				_, _ = w.Write(data) // if the browser has gone, r ends too
			case <-c.done:
				return
			}
		}
	})
	in := bufio.NewReaderSize(r, 64<<10)
	for more := true; more; {
		more = c.receive(in, handle)
	}
	close(c.done)
	w.Close()
	writer.Wait()
}

// receive reads one message, and reports whether there may be more.
func (c *Conn) receive(in *bufio.Reader, handle func(Event)) bool {
	var data []byte
	for err := bufio.ErrBufferFull; err != nil; {
		var part []byte
		if part, err = in.ReadSlice(0); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
		if len(data) <= maxMessage {
			data = append(data, part...)
		}
	}
	var m message
	switch {
	case len(data) > maxMessage:
		if _, err := fmt.Sscanf(string(data[:32]), `{"id":%d`, &m.ID); err == nil {
			c.deliver(m.ID, answer{err: ErrTooLarge})
		}
	case json.Unmarshal(data[:len(data)-1], &m) != nil:
		return false
	case m.Method != "":
		handle(m.Event)
	case m.Error != nil:
		c.deliver(m.ID, answer{err: m.Error})
	default:
		c.deliver(m.ID, answer{result: m.Result})
	}
	return true
}

func (c *Conn) deliver(id int64, a answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if to := c.waiting[id]; to != nil {
		delete(c.waiting, id)
		to <- a
	}
}

// Closed reports whether the browser has gone.
func (c *Conn) Closed() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Call calls a method of a session, or of the browser if that is "", and decodes the answer into a result that is not nil.
func (c *Conn) Call(ctx context.Context, session, method string, params Params, result any) error {
	answered := make(chan answer, 1)
	c.mu.Lock()
	c.last++
	id := c.last
	c.waiting[id] = answered
	c.mu.Unlock()
	defer c.deliver(id, answer{})

	data, err := encode(id, session, method, params)
	if err != nil {
		return err
	}
	for out := c.out; ; {
		select {
		case out <- data:
			out = nil
		case a := <-answered:
			if a.err != nil || result == nil {
				return a.err
			}
			return json.Unmarshal(a.result, result)
		case <-c.done:
			return ErrClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Send is Call without the wait. The call is dropped if the browser has stopped reading.
func (c *Conn) Send(session, method string, params Params) {
	c.mu.Lock()
	c.last++
	id := c.last
	c.mu.Unlock()
	if data, err := encode(id, session, method, params); err == nil {
		select {
		case c.out <- data:
		default:
		}
	}
}

func encode(id int64, session, method string, params Params) ([]byte, error) {
	data, err := json.Marshal(struct {
		ID      int64  `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  Params `json:"params,omitempty"`
	}{id, session, method, params})
	return append(data, 0), err
}
