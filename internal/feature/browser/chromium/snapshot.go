package chromium

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hearth/chat"
)

const (
	maxElements = 40_000
	maxFrames   = 20
	maxOptions  = 50
)

func errTooLarge() error {
	return chat.Problemf(chat.ErrTooLarge, "The page is too large to read here. Use browser_screenshot or web_fetch.")
}

// Page is what a tab shows.
type Page struct {
	Address, Title string
	// Frames are the addresses of the documents that Text is from, the outermost first.
	Frames []string
	// Status is the server's.
	Status int
	// Text has a line for each block, with what can be used in brackets: [e7 button "Go"].
	Text string
}

// Snapshot reads the tab in use. Its refs replace those of the snapshot before.
func (w *Window) Snapshot(ctx context.Context) (page Page, err error) {
	for range 3 { // a page may load another while it is read
		if page, err = w.snapshot(ctx); !gone(err) {
			break
		}
		if err := w.Settle(ctx); err != nil {
			return page, err
		}
	}
	return page, err
}

func (w *Window) snapshot(ctx context.Context) (page Page, err error) {
	t, err := w.current()
	if err != nil {
		return page, err
	}
	top, err := w.frameIn(ctx, t.session, t.id)
	if err != nil {
		return page, err
	}
	r := &reader{w: w, refs: w.refs.next()}
	if top.failed {
		r.word("The page did not load. It may be private, which tools may not reach, or its server may be down.")
	} else if err := r.document(ctx, top); err != nil {
		return page, err
	}
	w.refs = r.refs
	r.endLine()
	w.mu.Lock()
	page = Page{Frames: r.frames, Status: t.status, Text: r.text.String()}
	w.mu.Unlock()
	page.Address, page.Title, err = w.Info(ctx)
	return page, err
}

// axNode is a node of the accessibility tree.
type axNode struct {
	NodeID            string
	Ignored           bool
	Role, Name, Value axValue
	Properties        []struct {
		Name  string
		Value axValue
	}
	ChildIDs         []string
	BackendDOMNodeID int
}

type axValue struct{ Value scalar }

// scalar is a JSON string, number or boolean as text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func (v axValue) String() string { return string(v.Value) }

func (n *axNode) property(name string) string {
	for _, p := range n.Properties {
		if p.Name == name {
			return p.Value.String()
		}
	}
	return ""
}

// usable reports whether the node is something to click or type in.
func (n *axNode) usable() bool {
	switch n.Role.String() {
	case "link", "button", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem",
		"textbox", "searchbox", "combobox", "spinbutton", "slider", "DisclosureTriangle", "Date", "DateTime", "InputTime", "ColorWell":
		return true
	case "RootWebArea":
		return n.property("editable") != ""
	}
	return n.property("focusable") == "true" && (n.property("editable") != "" || n.Role.String() == "generic" || n.Role.String() == "listbox")
}

// reader turns accessibility trees into text.
type reader struct {
	w      *Window
	refs   refs
	frames []string
	text   strings.Builder
	line   []byte
	lead   string // begins the next line that has words
	inRow  bool
}

// tree is one document's nodes.
type tree struct {
	frame frame
	nodes map[string]*axNode
}

func (r *reader) document(ctx context.Context, f frame) error {
	r.frames = append(r.frames, f.address)
	var elements int
	if err := r.w.compute(ctx, f, 0, &elements, `() => document.getElementsByTagName("*").length`); err != nil {
		return err
	}
	if elements > maxElements {
		r.word(errTooLarge().Error())
		return nil
	}
	var got struct{ Nodes []*axNode }
	if err := r.w.conn.Call(ctx, f.session, "Accessibility.getFullAXTree", params{"frameId": f.id}, &got); err != nil || len(got.Nodes) == 0 {
		return err
	}
	t := tree{f, make(map[string]*axNode, len(got.Nodes))}
	for _, n := range got.Nodes {
		t.nodes[n.NodeID] = n
	}
	return r.node(ctx, t, got.Nodes[0], "")
}

// node writes n and what is below it. said is the name of the control around it, whose words need no repeating.
func (r *reader) node(ctx context.Context, t tree, n *axNode, said string) error {
	role, name := n.Role.String(), n.Name.String()
	switch {
	case n.Ignored, role == "InlineTextBox":
	case n.usable():
		if r.control(t, n); role == "combobox" && n.property("hasPopup") == "menu" || n.property("editable") != "" || strings.Contains(role, "Time") || role == "Date" {
			return nil
		}
		said = name
	case role == "StaticText":
		if said == "" || !strings.Contains(said, strings.TrimSpace(name)) {
			r.word(name)
		}
		return nil
	case role == "image":
		if name != "" && !strings.Contains(said, name) {
			r.word(fmt.Sprintf(" (image: %s) ", name))
		}
	case role == "Iframe", role == "IframePresentational":
		return r.embedded(ctx, t.frame, n)
	case role == "ListMarker":
		r.lead = strings.NewReplacer("•", "-", "◦", "-", "■", "-").Replace(name)
		return nil
	case role == "LineBreak":
		r.endLine()
		return nil
	case slices.Contains([]string{"cell", "gridcell", "columnheader", "rowheader"}, role):
		defer r.word(" | ")
	case slices.Contains([]string{"strong", "emphasis", "code", "mark", "time", "subscript", "superscript", "Abbr", "insertion", "deletion", "LabelText"}, role), said != "":
	default:
		r.endLine()
		defer r.endBlock(r.lead)
		switch {
		case role == "heading":
			r.lead = "# "
		case role == "dialog", role == "alertdialog", role == "alert":
			r.lead = role + ": "
		case role == "row" && !r.inRow:
			r.inRow = true
			defer func() { r.inRow = false }()
		}
	}
	for _, id := range n.ChildIDs {
		if child := t.nodes[id]; child != nil {
			delete(t.nodes, id)
			if err := r.node(ctx, t, child, said); err != nil {
				return err
			}
		}
	}
	return nil
}

// embedded writes the document in a frame, if that is still there.
func (r *reader) embedded(ctx context.Context, outer frame, n *axNode) error {
	if len(r.frames) == maxFrames {
		return nil
	}
	f, err := r.w.inner(ctx, outer, n.BackendDOMNodeID)
	if err == nil && !f.failed {
		err = r.document(ctx, f)
	}
	if gone(err) {
		return nil
	}
	return err
}

func (r *reader) control(t tree, n *axNode) {
	e := describe(t.frame, n)
	parts := []string{r.refs.add(e), e.Role}
	if e.Name != "" {
		parts = append(parts, fmt.Sprintf("%q", e.Name))
	}
	if IsWeb(e.Link) {
		parts = append(parts, e.Link)
	}
	if value := n.Value.String(); value != "" {
		parts = append(parts, fmt.Sprintf("value=%.2000q", value))
	}
	for _, state := range []string{"checked", "pressed", "selected", "expanded", "disabled", "required", "invalid"} {
		if n.property(state) == "true" {
			parts = append(parts, state)
		}
	}
	if n.property("hasPopup") == "menu" && e.Role == "combobox" {
		options := t.options(n, nil)
		if len(options) > maxOptions {
			options = append(options[:maxOptions], "…")
		}
		parts = append(parts, fmt.Sprintf("options=%q", options))
	}
	r.word("[" + strings.Join(parts, " ") + "]")
}

func (t tree) options(n *axNode, names []string) []string {
	if n.Role.String() == "option" {
		return append(names, n.Name.String())
	}
	for _, id := range n.ChildIDs {
		if child := t.nodes[id]; child != nil {
			names = t.options(child, names)
		}
	}
	return names
}

func (r *reader) word(text string) { r.line = append(r.line, text...) }

// endBlock ends a block. One with no words gives back the lead that it found, and leaves none of its own.
func (r *reader) endBlock(lead string) {
	if r.endLine(); r.lead != "" {
		r.lead = lead
	}
}

// endLine ends the line, but keeps a table's row on one.
func (r *reader) endLine() {
	if r.inRow {
		r.word(" ")
		return
	}
	line := strings.TrimSuffix(strings.TrimSpace(string(r.line)), " |")
	if r.line = r.line[:0]; line != "" {
		r.text.WriteString(r.lead + line + "\n")
		r.lead = ""
	}
}
