package host

import (
	"context"
	"strings"
	"unicode"

	"hearth/chat"
	"hearth/internal/agent"
)

// Command is a message such as "/model fast" that is answered by code, in any
// chat. The model sees neither the command nor its answer.
type Command struct {
	Name      string `json:"name" doc:"Without its slash."`
	Arguments string `json:"arguments,omitempty"`
	Help      string `json:"help"`
	// Stops says that it cancels the turn, and does not queue behind it.
	Stops bool `json:"-"`
	// Run returns the answer, in Markdown. The text of a chat.Problem is an answer too.
	Run func(ctx context.Context, o agent.Occasion, argument string) (chat.Say, error) `json:"-"`
}

// AddCommand adds chat commands.
func (h *Host) AddCommand(commands ...Command) { h.commands = append(h.commands, commands...) }

// Commands returns what AddCommand added.
func (h *Host) Commands() []Command { return h.commands }

// command finds the command that text calls. A slash before any other word, as in a path, is ordinary text.
func (h *Host) command(text string) (c Command, argument string, ok bool) {
	name, ok := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !ok {
		return c, "", false
	}
	if i := strings.IndexFunc(name, unicode.IsSpace); i >= 0 {
		name, argument = name[:i], strings.TrimSpace(name[i:])
	}
	for _, c := range h.commands {
		if strings.EqualFold(c.Name, name) {
			return c, argument, true
		}
	}
	return c, "", false
}

// IsCommand reports whether text calls a command.
func (h *Host) IsCommand(text string) bool {
	_, _, ok := h.command(text)
	return ok
}

func (h *Host) stops(text string) bool {
	c, _, _ := h.command(text)
	return c.Stops
}

func (h *Host) runCommand(ctx context.Context, o agent.Occasion) (*chat.Say, error) {
	c, argument, ok := h.command(o.Text)
	if !ok {
		return nil, nil
	}
	say, err := c.Run(ctx, o, argument)
	say.Origin, say.Aside = chat.Own, true
	return &say, err
}
