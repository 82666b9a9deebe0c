package openai

import (
	"cmp"
	"encoding/json"
	"slices"

	"hearth/chat"
	"hearth/internal/provider/wire"
)

type callFragment struct {
	Index    *int
	ID       wire.Verbatim
	Function struct {
		Name      string
		Arguments wire.Verbatim
	}
	ExtraContent json.RawMessage `json:"extra_content"`
}

type call struct {
	index     *int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

// calls puts tool calls together from fragments, whose indexes and ids servers leave out or repeat.
type calls []*call

func (cs *calls) add(f callFragment) {
	c := cs.owner(f)
	if c == nil {
		c = &call{index: f.Index}
		*cs = append(*cs, c)
	}
	c.id, c.name = cmp.Or(c.id, string(f.ID)), cmp.Or(c.name, f.Function.Name)
	if string(c.arguments) == "{}" && !wire.Blank(string(f.Function.Arguments)) {
		c.arguments = nil // it only stood in for those that now come
	}
	c.arguments = append(c.arguments, f.Function.Arguments...)
	if wire.Present(f.ExtraContent) {
		c.extra = f.ExtraContent
	}
}

// owner returns the call that f continues, or nil if it starts one.
func (cs *calls) owner(f callFragment) *call {
	id, named := string(f.ID), f.Function.Name != ""
	for _, c := range slices.Backward(*cs) {
		if f.Index != nil && c.index != nil && *f.Index != *c.index {
			continue
		}
		switch {
		case !named && f.Index != nil:
			return c // some servers give each fragment a new id
		case id != "" && c.id != "" && id != c.id:
			continue
		case named && c.name != "" && (c.name != f.Function.Name || (f.Function.Arguments != "" && json.Valid(c.arguments))):
			return nil
		}
		return c
	}
	if !named && id == "" && len(*cs) > 0 {
		return (*cs)[len(*cs)-1] // some count fragments, not calls
	}
	return nil
}

func (cs *calls) whole() bool {
	return !slices.ContainsFunc(*cs, func(c *call) bool { return !json.Valid(c.arguments) })
}

func (cs *calls) blocks() chat.Blocks {
	var blocks chat.Blocks
	for _, c := range *cs {
		if c.name == "" && len(c.arguments) == 0 {
			continue
		}
		b := wire.CallBlock(c.id, c.name, string(c.arguments))
		if c.extra != nil {
			b.Replay = wire.JSON(replay{Extra: c.extra})
		}
		blocks = append(blocks, b)
	}
	return blocks
}
