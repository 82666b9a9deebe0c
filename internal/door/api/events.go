package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"hearth/chat"
	"hearth/internal/rest"
	"hearth/internal/store"
)

// Event is a chat.Event that can describe itself to OpenAPI.
type Event struct{ chat.Event }

// Schema implements huma.SchemaProvider: one shape for each kind.
func (Event) Schema(r huma.Registry) *huma.Schema {
	const name = "Event"
	if r.Map()[name] == nil {
		union := &huma.Schema{}
		for _, b := range chat.Bodies() {
			union.OneOf = append(union.OneOf, &huma.Schema{
				Type: huma.TypeObject, Required: []string{"seq", "time", "kind", "data"},
				Properties: map[string]*huma.Schema{
					"seq":  {Type: huma.TypeInteger},
					"time": {Type: huma.TypeString, Format: "date-time"},
					"kind": {Type: huma.TypeString, Enum: []any{b.Kind()}},
					"data": r.Schema(reflect.TypeOf(b), true, ""),
				},
			})
		}
		r.Map()[name] = union
	}
	return &huma.Schema{Ref: "#/components/schemas/" + name}
}

func (d door) eventRoutes() {
	rest.Reply(d.API, rest.Route{Pattern: "GET /api/conversations/{id}/log", ID: "listEvents", Summary: "The newest events, oldest first"},
		func(ctx context.Context, who rest.Identity, in *page) (rest.List[Event], error) {
			if _, err := d.DB.Conversation(ctx, who.Scope(), in.ID); err != nil {
				return rest.List[Event]{}, err
			}
			events, err := d.DB.EventsBefore(ctx, who.Scope(), in.ID, in.before(), in.Limit)
			items := make([]Event, len(events))
			for i, e := range events {
				items[i] = Event{e}
			}
			return rest.ListOf(items, err)
		})

	rest.Stream(d.API, rest.Route{
		Pattern: "GET /api/conversations/{id}/events", ID: "watchEvents", Produces: "text/event-stream",
		Summary: "Stored events, each named by its kind and with its number as id, and between them live deltas",
		Schema: func(r huma.Registry) *huma.Schema {
			return &huma.Schema{OneOf: []*huma.Schema{Event{}.Schema(r), r.Schema(reflect.TypeFor[chat.Delta](), true, "")}}
		},
	}, d.watch)
}

func (d door) watch(ctx context.Context, who rest.Identity, in *struct {
	ID    string `path:"id"`
	After int64  `query:"after" minimum:"0" doc:"Start after the event with this number."`
	Last  int64  `header:"Last-Event-ID" minimum:"0" doc:"The same, as a browser sends it when it reconnects."`
}, w http.ResponseWriter) error {
	if _, err := d.DB.Conversation(ctx, who.Scope(), in.ID); err != nil {
		return err
	}
	rest.Events(ctx, w, func(ctx context.Context, send rest.Send) {
		// However the watch ends, the client reconnects and is told why.
		_ = d.DB.Watch(ctx, who.Scope(), in.ID, max(in.After, in.Last), func(u store.Update) bool {
			if u.Delta != nil {
				return send(0, string(u.Delta.Kind), u.Delta)
			}
			return send(u.Event.Seq, u.Event.Body.Kind(), u.Event)
		})
	})
	return nil
}
