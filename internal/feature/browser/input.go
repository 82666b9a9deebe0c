package browser

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hearth/chat"
	"hearth/internal/feature/browser/chromium"
	"hearth/tool"
)

// maxKeys is the most that is typed key by key.
const maxKeys = 500

type clickArgs struct {
	Ref     string `json:"ref"`
	Confirm bool   `json:"confirm,omitempty" jsonschema:"Say OK if the page then asks whether you are sure."`
}

func (s *session) click(_ context.Context, c tool.Caller, a clickArgs) (move, error) {
	e, err := s.window.Ref(a.Ref)
	if err != nil {
		return move{}, err
	}
	return s.clickOn(c, e, a.Confirm)
}

func (s *session) clickOn(c tool.Caller, e chromium.Element, confirm bool) (move, error) {
	if plainLink(e) {
		return s.follow(c, e), nil
	}
	// These three are how pages make buttons and offer files; others would start another program.
	if scheme, _, _ := strings.Cut(e.Link, ":"); !slices.Contains([]string{"", "http", "https", "javascript", "blob", "data"}, scheme) {
		return move{}, chat.Problemf(chat.ErrInvalid, "That link does not lead to a web page, so the browser does not open it.")
	}
	m := s.choice(c, "Click", e)
	m.step = func(ctx context.Context) error { return s.window.Click(ctx, e, confirm) }
	return m, nil
}

type field struct {
	Ref  string `json:"ref"`
	Text string `json:"text"`
}

type typeArgs struct {
	Ref    string  `json:"ref"`
	Text   string  `json:"text" also:"value,option"`
	More   []field `json:"more,omitempty" jsonschema:"Further fields of the form."`
	Submit bool    `json:"submit,omitempty" jsonschema:"Press Enter in the last field."`
}

func (s *session) fill(_ context.Context, c tool.Caller, a typeArgs) (move, error) {
	fields := append([]field{{a.Ref, a.Text}}, a.More...)
	elements := make([]chromium.Element, len(fields))
	m := move{effect: chat.Outward, inPage: true}
	for i, f := range fields {
		e, err := s.window.Ref(f.Ref)
		if err != nil {
			return m, err
		}
		one := s.writing(c, "Type into", e)
		elements[i], m.about = e, strings.TrimSpace(m.about+" "+one.about)
		if !slices.Contains(m.grants, one.grants[0]) {
			m.grants = append(m.grants, one.grants[0])
		}
	}
	if a.Submit {
		m.about += " Then press Enter."
	}
	m.step = func(ctx context.Context) error {
		for i, e := range elements {
			s.write(c, e.Document())
			if err := s.window.Fill(ctx, e, fields[i].Text); err != nil {
				if problem, ok := errors.AsType[*chat.Problem](err); ok && i > 0 {
					return chat.Problemf(problem.Kind, "The first %d fields were filled. At the next: %s", i, problem.Text)
				}
				return err
			}
		}
		if a.Submit {
			return s.window.Submit(ctx, elements[len(elements)-1])
		}
		return s.window.Settle(ctx)
	}
	return m, nil
}

type keyboardArgs struct {
	Text string `json:"text,omitempty"`
	Key  string `json:"key,omitempty" jsonschema:"Such as Enter, Tab, Escape, ArrowDown or Control+a. It is pressed after any text."`
}

func (s *session) keyboard(ctx context.Context, c tool.Caller, a keyboardArgs) (move, error) {
	keys := chromium.KeysOf(a.Text)
	if a.Key != "" {
		key, err := chromium.ParseKey(a.Key)
		if err != nil {
			return move{}, err
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 || len(keys) > maxKeys {
		return move{}, chat.Problemf(chat.ErrInvalid, "Give a key, or a text of up to %d characters. browser_type takes longer ones.", maxKeys)
	}
	e, err := s.window.Focused(ctx)
	if err != nil {
		return move{}, err
	}
	m, writes := s.choice(c, "Press a key in", e), a.Text != "" || keys[0].Writes()
	if writes {
		m = s.writing(c, "Type into", e)
	}
	m.step = func(ctx context.Context) error {
		if writes {
			s.write(c, e.Document())
		}
		return s.window.Press(ctx, e, keys...)
	}
	return m, nil
}

type mouseArgs struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Action string  `json:"action,omitempty" jsonschema:"click (the default), double_click, right_click, move or drag."`
	ToX    float64 `json:"to_x,omitempty" jsonschema:"Where a drag ends."`
	ToY    float64 `json:"to_y,omitempty"`
}

func (a mouseArgs) gesture() (g chromium.Gesture, verb string, err error) {
	at := chromium.Point{X: a.X, Y: a.Y}
	g = chromium.Gesture{From: at, To: at, Button: "left", Clicks: 1}
	switch a.Action {
	case "", "click":
		verb = "Click"
	case "double_click":
		verb, g.Clicks = "Double-click", 2
	case "right_click":
		verb, g.Button = "Right-click", "right"
	case "move":
		verb, g.Clicks = "Point at", 0
	case "drag":
		verb, g.To = "Drag", chromium.Point{X: a.ToX, Y: a.ToY}
	default:
		return g, "", chat.Problemf(chat.ErrInvalid, "The action is click, double_click, right_click, move or drag.")
	}
	if min(a.X, a.Y, g.To.X, g.To.Y) < 0 || max(a.X, g.To.X) >= chromium.Width || max(a.Y, g.To.Y) >= chromium.Height {
		err = chat.Problemf(chat.ErrInvalid, "The point is outside the view of %d by %d pixels. Scroll first.", chromium.Width, chromium.Height)
	}
	return g, verb, err
}

func (s *session) mouse(ctx context.Context, c tool.Caller, a mouseArgs) (move, error) {
	g, verb, err := a.gesture()
	if err != nil {
		return move{}, err
	}
	e, err := s.window.At(ctx, g.From)
	if err != nil {
		return move{}, err
	}
	// Where in a control a click lands means nothing, so the page is not told, and it is a click like any other.
	if verb == "Click" && slices.Contains([]string{"link", "button", "checkbox", "radio", "switch", "tab", "menuitem", "textbox", "searchbox"}, e.Role) {
		return s.clickOn(c, e, false)
	}
	m := s.writing(c, verb, e)
	m.step = func(ctx context.Context) error {
		s.write(c, e.Document())
		return s.window.Mouse(ctx, e, g)
	}
	return m, nil
}
