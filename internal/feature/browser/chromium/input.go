package chromium

import (
	"context"
	_ "embed" // for the scripts
	"encoding/json"

	"hearth/chat"
)

var (
	//go:embed aim.js
	aimScript string
	//go:embed fill.js
	fillScript string
)

// outcome is what a script that acts returns.
type outcome struct {
	Point
	Refusal string
	Clicked bool
}

// act runs a script on e as if a person had, once e is known to be what it was.
func (w *Window) act(ctx context.Context, e Element, function string, args ...any) (outcome, error) {
	var o outcome
	if err := w.verify(ctx, e); err != nil {
		return o, err
	}
	got, err := w.script(ctx, e.frame, e.node, function, params{"returnByValue": true, "userGesture": true}, args...)
	if gone(err) {
		return o, errChanged()
	} else if err != nil {
		return o, err
	}
	if err := json.Unmarshal(got.Value, &o); err != nil || o.Refusal == "" {
		return o, err
	}
	return o, chat.Problemf(chat.ErrInvalid, "%s", o.Refusal) // the words are our script's
}

// Click clicks an element. With confirm, a question that the page then asks is answered with OK.
func (w *Window) Click(ctx context.Context, e Element, confirm bool) error {
	answer := func(yes bool) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.confirm = yes
	}
	answer(confirm)
	defer answer(false)
	o, err := w.act(ctx, e, aimScript)
	if err != nil || o.Clicked {
		return w.settled(ctx, err)
	}
	return w.Mouse(ctx, e, Gesture{From: o.Point, To: o.Point, Button: "left", Clicks: 1})
}

// Fill replaces the text of a field, or picks the option of a list that has that text.
// The text goes to the element in one step, so the page cannot turn it elsewhere by moving the focus.
func (w *Window) Fill(ctx context.Context, e Element, text string) error {
	_, err := w.act(ctx, e, fillScript, text)
	return err
}

// Submit presses Enter in a field that Fill has just left the focus in.
func (w *Window) Submit(ctx context.Context, e Element) error {
	now, err := w.Focused(ctx)
	if err != nil {
		return err
	}
	if now.identity() != e.identity() { // its name may have changed with its text
		return chat.Problemf(chat.ErrConflict, "The text was typed, but Enter was not pressed: the page moved the focus. Call browser_snapshot.")
	}
	return w.Press(ctx, now, enter())
}

// Gesture is a use of the mouse: a move to From, and then Clicks presses, each released at To.
type Gesture struct {
	From, To Point
	Button   string // left or right
	Clicks   int
}

// Mouse makes a gesture, if it begins on e.
func (w *Window) Mouse(ctx context.Context, e Element, g Gesture) error {
	send := func(kind string, at Point, button string, count int) error {
		return w.call(ctx, "Input.dispatchMouseEvent", params{"type": kind, "x": at.X, "y": at.Y, "button": button, "clickCount": count}, nil)
	}
	err := send("mouseMoved", g.From, "none", 0)
	if err == nil && g.Clicks > 0 {
		err = w.under(ctx, e, g.From) // now, as a page may move things when the pointer comes
	}
	for count := 1; err == nil && count <= g.Clicks; count++ {
		if err = send("mousePressed", g.From, g.Button, count); err == nil && g.To != g.From {
			if err = send("mouseMoved", Point{(g.From.X + g.To.X) / 2, (g.From.Y + g.To.Y) / 2}, g.Button, 0); err == nil {
				err = send("mouseMoved", g.To, g.Button, 0)
			}
		}
		if err == nil {
			err = send("mouseReleased", g.To, g.Button, count)
		}
	}
	return w.settled(ctx, err)
}

// under fails unless e, or a part of it, is at the point.
func (w *Window) under(ctx context.Context, e Element, p Point) error {
	there, err := w.At(ctx, p)
	if err != nil || there == e {
		return err
	}
	var inside bool
	if there.frame == e.frame && e.frame.depth == 0 && there.identity() != e.identity() {
		err = w.compute(ctx, e.frame, e.node, &inside, `function (x, y) { return this.contains(this.getRootNode().elementFromPoint(x, y)) }`, p.X, p.Y)
	}
	if err != nil || inside {
		return err
	}
	return errChanged()
}

// Scroll turns the wheel in the middle of the view, by so many views to the right and down.
func (w *Window) Scroll(ctx context.Context, right, down float64) error {
	return w.settled(ctx, w.call(ctx, "Input.dispatchMouseEvent",
		params{"type": "mouseWheel", "x": Width / 2, "y": Height / 2, "deltaX": right * Width, "deltaY": down * Height}, nil))
}

// Reveal scrolls an element into view.
func (w *Window) Reveal(ctx context.Context, e Element) error {
	_, err := w.act(ctx, e, `function () { this.scrollIntoView({block: "center", behavior: "instant"}); return {} }`)
	return w.settled(ctx, err)
}

// Press presses keys in turn. It stops if e does not have the focus, so no key reaches anything else.
func (w *Window) Press(ctx context.Context, e Element, keys ...Key) error {
	for i, k := range keys {
		now, err := w.Focused(ctx)
		switch {
		case err != nil:
			return err
		case i == 0 && now != e:
			return chat.Problemf(chat.ErrConflict, "No key was pressed: the page has moved the focus. Call browser_snapshot.")
		case now.identity() != e.identity():
			return chat.Problemf(chat.ErrConflict, "Only the first %d keys were pressed, as the page then moved the focus. Call browser_snapshot.", i)
		}
		p := params{"type": "keyDown", "key": k.name, "code": k.code, "windowsVirtualKeyCode": k.number, "modifiers": k.modifiers, "text": k.text}
		if k.selectsAll() {
			p["commands"] = []string{"selectAll"} // on macOS the key alone does not
		}
		if err := w.call(ctx, "Input.dispatchKeyEvent", p, nil); err != nil {
			return err
		}
		delete(p, "text")
		delete(p, "commands")
		p["type"] = "keyUp"
		if err := w.call(ctx, "Input.dispatchKeyEvent", p, nil); err != nil {
			return err
		}
	}
	return w.Settle(ctx)
}
