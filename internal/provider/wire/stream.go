package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tmaxmax/go-sse"

	"hearth/model"
)

// Reader builds a reply from the JSON values of a stream.
type Reader interface {
	// Event takes the next value, and reports whether it is the last.
	Event(data []byte) (last bool, err error)
	// Whole reports whether the reply is complete, once no more values come.
	// Marked says that the server ended them with [DONE].
	Whole(marked bool) bool
}

var errUnfinished = errors.New("it ended before the model had finished")

func feed(body io.Reader, reader Reader) error {
	for data, err := range values(body) {
		if err != nil {
			if reader.Whole(false) {
				return nil
			}
			return err
		}
		if string(data) == "[DONE]" {
			return finished(reader.Whole(true))
		}
		if last, err := reader.Event(data); last || err != nil {
			return err
		}
	}
	return finished(reader.Whole(false))
}

func finished(whole bool) error {
	if whole {
		return nil
	}
	return errUnfinished
}

// values yields the JSON of server-sent events, of JSON lines, or of one plain
// body. The first byte tells which, as servers mislabel their content.
func values(body io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		r := bufio.NewReader(body)
		first, err := firstByte(r)
		switch {
		case err != nil:
			yield(nil, err)
		case first == '<':
			page, _ := io.ReadAll(io.LimitReader(r, maxFailure)) // any part of it will do
			yield(nil, notJSON(page))
		case first == '{' || first == '[':
			for dec := json.NewDecoder(r); ; {
				var data json.RawMessage
				err := dec.Decode(&data)
				if errors.Is(err, io.EOF) || !yield(data, err) || err != nil {
					return
				}
			}
		default:
			// Some servers leave out the blank line after their last event.
			closed := io.MultiReader(r, strings.NewReader("\n\n"))
			for event, err := range sse.Read(closed, &sse.ReadConfig{MaxEventSize: maxEvent}) {
				data := bytes.TrimSpace([]byte(event.Data))
				if (len(data) > 0 || err != nil) && !yield(data, err) {
					return
				}
			}
		}
	}
}

// firstByte skips the white space with which a proxy keeps a connection alive.
func firstByte(r *bufio.Reader) (byte, error) {
	for {
		b, err := r.ReadByte()
		if err != nil {
			return 0, err
		}
		if b > ' ' {
			return b, r.UnreadByte()
		}
	}
}

// Decode parses a value that a server sent, and classes the error if it cannot.
func Decode(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset >= int64(len(data)) {
		return errUnfinished
	}
	if f := parseFault(data); f.structured {
		return f.classed(0)
	}
	return notJSON(data)
}

func notJSON(data []byte) error {
	return &model.Error{Class: model.Unavailable, Message: "the server's answer is not that of a model API: " + plain(data)}
}

// Present reports whether a field was sent, and is not null.
func Present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

// Verbatim is a field that should be a string, such as an id or a call's
// arguments. Sent as any other JSON value, it holds that value's text.
type Verbatim string

// UnmarshalJSON implements json.Unmarshaler.
func (v *Verbatim) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || !Present(data) {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = Verbatim(data)
	return nil
}
