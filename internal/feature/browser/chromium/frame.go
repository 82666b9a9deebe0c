package chromium

import (
	"context"
	"encoding/json"
	"errors"

	"hearth/internal/feature/browser/devtools"
)

// maxDepth bounds frames within frames.
const maxDepth = 4

// frame is one document in a frame. When the frame loads another, it is a different frame.
type frame struct {
	session, id, loader string
	depth               int
	// address is the document's own, or if that is not on the web, that of the one around it.
	address string
	failed  bool // it is Chromium's page for an error
}

type frameTree struct {
	Frame       struct{ ID, LoaderID, URL, UnreachableURL string }
	ChildFrames []frameTree
}

func (t frameTree) find(id string) (frameTree, bool) {
	if t.Frame.ID == id {
		return t, true
	}
	for _, child := range t.ChildFrames {
		if found, ok := child.find(id); ok {
			return found, true
		}
	}
	return t, false
}

var errNoFrame = errors.New("no such frame")

// frameIn returns the document that a frame of a session now holds.
func (w *Window) frameIn(ctx context.Context, session, id string) (frame, error) {
	var got struct{ FrameTree frameTree }
	if err := w.conn.Call(ctx, session, "Page.getFrameTree", nil, &got); err != nil {
		return frame{}, err
	}
	found, ok := got.FrameTree.find(id)
	if !ok {
		return frame{}, errNoFrame
	}
	f := found.Frame
	return frame{session: session, id: id, loader: f.LoaderID, address: f.URL, failed: f.UnreachableURL != ""}, nil
}

// top returns the main frame of the tab in use.
func (w *Window) top(ctx context.Context) (frame, error) {
	t, err := w.current()
	if err != nil {
		return frame{}, err
	}
	return w.frameIn(ctx, t.session, t.id)
}

// inner returns the frame that an element of outer holds, or errNoFrame.
func (w *Window) inner(ctx context.Context, outer frame, node int) (frame, error) {
	var got struct{ Node struct{ FrameID string } }
	if err := w.conn.Call(ctx, outer.session, "DOM.describeNode", params{"backendNodeId": node}, &got); err != nil {
		return frame{}, err
	}
	id := got.Node.FrameID
	if id == "" || id == outer.id || outer.depth == maxDepth {
		return frame{}, errNoFrame
	}
	f, err := w.frameIn(ctx, outer.session, id)
	if errors.Is(err, errNoFrame) {
		f, err = w.remoteFrame(ctx, id)
	}
	if f.depth = outer.depth + 1; !IsWeb(f.address) {
		f.address = outer.address
	}
	return f, err
}

// remoteFrame returns a frame from another site, which runs in a process of its own.
func (w *Window) remoteFrame(ctx context.Context, id string) (frame, error) {
	t, err := w.current()
	if err != nil {
		return frame{}, err
	}
	if session := t.remote[id]; session != "" {
		if f, err := w.frameIn(ctx, session, id); err == nil {
			return f, nil
		}
	}
	var attached struct{ SessionID string }
	if err := w.conn.Call(ctx, "", "Target.attachToTarget", params{"targetId": id, "flatten": true}, &attached); err != nil {
		return frame{}, err
	}
	t.remote[id] = attached.SessionID
	w.conn.Send(attached.SessionID, "Page.setInterceptFileChooserDialog", params{"enabled": true, "cancel": true})
	return w.frameIn(ctx, attached.SessionID, id)
}

// gone reports whether err says only that the page no longer has what was asked for.
func gone(err error) bool {
	_, refused := errors.AsType[*devtools.Error](err)
	return refused || errors.Is(err, errNoFrame)
}

// remoteValue is what a script gave: JSON, or the id of an object.
type remoteValue struct {
	ObjectID string
	Value    json.RawMessage
}

// script calls a function on a node of a frame, or with node 0 on none. It runs
// in a world apart, where the page's scripts cannot change what it calls.
func (w *Window) script(ctx context.Context, f frame, node int, function string, p params, args ...any) (remoteValue, error) {
	var world struct{ ExecutionContextID int }
	if err := w.conn.Call(ctx, f.session, "Page.createIsolatedWorld", params{"frameId": f.id, "worldName": "hearth"}, &world); err != nil {
		return remoteValue{}, err
	}
	if node == 0 {
		p["executionContextId"] = world.ExecutionContextID
	} else {
		var got struct{ Object remoteValue }
		err := w.conn.Call(ctx, f.session, "DOM.resolveNode", params{"backendNodeId": node, "executionContextId": world.ExecutionContextID}, &got)
		if err != nil {
			return remoteValue{}, err
		}
		p["objectId"] = got.Object.ObjectID
	}
	// Node numbers repeat between processes. The handle is to one document; this is the proof of which.
	if now, err := w.frameIn(ctx, f.session, f.id); err != nil {
		return remoteValue{}, err
	} else if now.loader != f.loader {
		return remoteValue{}, errNoFrame
	}
	arguments := []params{}
	for _, arg := range args {
		arguments = append(arguments, params{"value": arg})
	}
	p["functionDeclaration"], p["arguments"] = function, arguments
	var got struct {
		Result           remoteValue
		ExceptionDetails *struct{ Text string }
	}
	err := w.conn.Call(ctx, f.session, "Runtime.callFunctionOn", p, &got)
	if err == nil && got.ExceptionDetails != nil {
		err = &devtools.Error{Message: got.ExceptionDetails.Text}
	}
	return got.Result, err
}

// compute is script for a function that returns a value.
func (w *Window) compute(ctx context.Context, f frame, node int, result any, function string, args ...any) error {
	got, err := w.script(ctx, f, node, function, params{"returnByValue": true}, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal(got.Value, result)
}
