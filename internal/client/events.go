package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"hearth/chat"
)

// Stream is an open watch on a conversation. Close it.
type Stream struct{ io.ReadCloser }

// Events starts to watch a conversation after the event with number after.
func (c *Client) Events(ctx context.Context, conversation string, after int64) (Stream, error) {
	body, err := c.Open(ctx, http.MethodGet, fmt.Sprintf("%s?after=%d", Path("conversations", conversation, "events"), after), nil)
	return Stream{body}, err
}

// Each calls see with the stored events, and with live deltas, which come with
// an empty event. It returns nil once see returns false, and ErrLost if the
// server ends the stream. ctx is the one that Events was given.
func (s Stream) Each(ctx context.Context, see func(chat.Event, *chat.Delta) bool) error {
	for frame, err := range sse.Read(s, &sse.ReadConfig{MaxEventSize: 64 << 20}) {
		var event chat.Event
		var delta *chat.Delta
		switch {
		case err != nil:
			return lost(ctx, err)
		case frame.Type == "":
			continue
		case strings.HasSuffix(frame.Type, "_delta"):
			delta = &chat.Delta{Kind: chat.DeltaKind(frame.Type)}
			err = json.Unmarshal([]byte(frame.Data), delta)
		default:
			err = json.Unmarshal([]byte(frame.Data), &event)
		}
		if err != nil || !see(event, delta) {
			return err
		}
	}
	return lost(ctx, io.ErrUnexpectedEOF)
}

// Watch is Events and Each in one.
func (c *Client) Watch(ctx context.Context, conversation string, after int64, see func(chat.Event, *chat.Delta) bool) error {
	stream, err := c.Events(ctx, conversation, after)
	if err != nil {
		return err
	}
	defer stream.Close()
	return stream.Each(ctx, see)
}
