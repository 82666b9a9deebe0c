package chromium

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"hearth/chat"
)

// Element is one node of one document, as it was when it was seen. An action on
// it fails if the document, or the node's role, name or link, is no longer that.
type Element struct {
	Role, Name string
	// Link is where it leads, if it is a link.
	Link string

	frame frame
	node  int
}

// Document returns the address of the document that the element is in.
func (e Element) Document() string { return e.frame.address }

// ID tells the element from all others, in this document or another.
func (e Element) ID() string { return fmt.Sprintf("%.6s-%d", e.frame.loader, e.node) }

func describe(f frame, n *axNode) Element {
	e := Element{Role: strings.ToLower(n.Role.String()), Name: strings.TrimSpace(n.Name.String()), frame: f, node: n.BackendDOMNodeID}
	switch {
	case e.Role == "link":
		e.Link = n.property("url")
	case e.Role == "disclosuretriangle":
		e.Role = "button"
	case n.property("editable") == "richtext":
		e.Role = "textbox"
	case n.Ignored, e.Role == "generic", e.Role == "rootwebarea":
		e.Role = "area"
	}
	return e
}

// refs gives short names to the elements of a snapshot. An element keeps its
// name from one snapshot to the next, and no name is ever given to another.
type refs struct {
	count    int
	elements map[string]Element
	names    map[identity]string
	before   map[identity]string
}

type identity struct {
	loader, frame string
	node          int
}

func (e Element) identity() identity { return identity{e.frame.loader, e.frame.id, e.node} }

func (r refs) next() refs {
	return refs{count: r.count, elements: map[string]Element{}, names: map[identity]string{}, before: r.names}
}

func (r *refs) add(e Element) string {
	name := r.before[e.identity()]
	if name == "" {
		r.count++
		name = "e" + strconv.Itoa(r.count)
	}
	r.elements[name], r.names[e.identity()] = e, name
	return name
}

// Ref returns an element of the newest snapshot.
func (w *Window) Ref(ref string) (Element, error) {
	e, ok := w.refs.elements["e"+strings.TrimPrefix(strings.Trim(strings.ToLower(ref), "[]@# "), "e")]
	if !ok {
		return e, chat.Problemf(chat.ErrNotFound, "The newest snapshot has no such ref. Use one like e7 from it, or call browser_snapshot.")
	}
	return e, nil
}

// RefOf returns an element's ref in the newest snapshot, or "".
func (w *Window) RefOf(e Element) string { return w.refs.names[e.identity()] }

// LinkTo returns a link of the newest snapshot that leads to exactly that address. Of several, it is the first.
func (w *Window) LinkTo(address string) (link Element, ok bool) {
	first := ""
	for ref, e := range w.refs.elements {
		if e.Link == address && (!ok || fmt.Sprintf("%9s", ref) < first) {
			link, first, ok = e, fmt.Sprintf("%9s", ref), true
		}
	}
	return link, ok
}

func errChanged() error {
	return chat.Problemf(chat.ErrConflict, "Nothing was done: the page has changed, and that element is no longer as it was. Call browser_snapshot.")
}

// look returns a node as it is now.
func (w *Window) look(ctx context.Context, f frame, node int) (Element, error) {
	var got struct{ Nodes []*axNode }
	if err := w.conn.Call(ctx, f.session, "Accessibility.getPartialAXTree", params{"backendNodeId": node, "fetchRelatives": false}, &got); err != nil {
		return Element{}, err
	}
	if len(got.Nodes) == 0 {
		return Element{}, errNoFrame
	}
	e := describe(f, got.Nodes[0])
	e.node = node
	return e, nil
}

// verify fails unless e is as it was seen. Scripts check the document themselves.
func (w *Window) verify(ctx context.Context, e Element) error {
	now, err := w.look(ctx, e.frame, e.node)
	if gone(err) || err == nil && now != e {
		return errChanged()
	}
	return err
}

// Focused returns the element that keys would go to.
func (w *Window) Focused(ctx context.Context) (Element, error) {
	return w.locate(ctx, Point{}, `() => {
		let e = document.activeElement ?? document.documentElement
		while (e.shadowRoot?.activeElement) e = e.shadowRoot.activeElement
		return e
	}`)
}

// Point is a place in the view, in pixels from its top left corner.
type Point struct{ X, Y float64 }

// At returns the control at a point, or failing that the innermost element.
func (w *Window) At(ctx context.Context, p Point) (Element, error) {
	return w.locate(ctx, p, `(x, y) => {
		let e = document.elementFromPoint(x, y) ?? document.documentElement
		for (let inner; (inner = e.shadowRoot?.elementFromPoint(x, y)) && inner != e;) e = inner
		if (e.contentWindow) return e
		return e.closest("a[href],button,summary,[role=button],[role=link],[contenteditable]") ?? e.closest("label")?.control ?? e
	}`)
}

// locate returns the element that a function of a point picks, following it into frames.
func (w *Window) locate(ctx context.Context, p Point, function string) (Element, error) {
	f, err := w.top(ctx)
	for err == nil {
		var picked remoteValue
		if picked, err = w.script(ctx, f, 0, function, params{}, p.X, p.Y); err != nil {
			break
		}
		var got struct{ Node struct{ BackendNodeID int } }
		if err = w.conn.Call(ctx, f.session, "DOM.describeNode", params{"objectId": picked.ObjectID}, &got); err != nil {
			break
		}
		outer, node := f, got.Node.BackendNodeID
		if f, err = w.inner(ctx, outer, node); errors.Is(err, errNoFrame) {
			return w.look(ctx, outer, node)
		} else if err == nil {
			err = w.compute(ctx, outer, node, &p, `function (x, y) {
				const box = this.getBoundingClientRect()
				return {x: x - box.x - this.clientLeft, y: y - box.y - this.clientTop}
			}`, p.X, p.Y)
		}
	}
	return Element{}, err
}
