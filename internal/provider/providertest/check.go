package providertest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// audit keeps the first rule that a request breaks, and follows its calls and results.
type audit struct {
	err     error
	at      int // the message
	seen    map[string]bool
	waiting []string
	word    *regexp.Regexp
}

// inspect decodes a body, and checks what all protocols share.
func inspect(body []byte, request any) *audit {
	a := &audit{at: -1, seen: map[string]bool{}, word: regexp.MustCompile(`^[\w-]+$`)}
	var common struct{ Model string }
	a.decode(body, request)
	a.decode(body, &common)
	a.need(common.Model != "", "no model is named")
	return a
}

func (a *audit) need(ok bool, format string, args ...any) {
	if !ok && a.err == nil {
		a.err = fmt.Errorf(format, args...)
		if a.at >= 0 {
			a.err = fmt.Errorf("message %d: %w", a.at, a.err)
		}
	}
}

func (a *audit) decode(data []byte, v any) {
	err := json.Unmarshal(data, v)
	a.need(err == nil, "wrong shape: %v", err)
}

func (a *audit) text(text string) { a.need(strings.TrimSpace(text) != "", "a text is blank") }

func (a *audit) name(name string) {
	a.need(a.word.MatchString(name) && len(name) <= 64, "%q is no name for a tool", name)
}

func (a *audit) object(what string, data []byte) {
	var fields map[string]any
	a.need(json.Unmarshal(data, &fields) == nil && fields != nil, "%s is no JSON object: %s", what, data)
}

func (a *audit) tool(name string, schema []byte) {
	a.name(name)
	a.object("a tool's schema", schema)
	a.need(!a.seen["tool "+name], "two tools are named %q", name)
	a.seen["tool "+name] = true
}

func (a *audit) call(id, name string, arguments []byte) {
	a.need(a.word.MatchString(id) && len(id) <= 40, "%q is no id for a call", id)
	a.need(!a.seen[id], "two calls have the id %q", id)
	a.name(name)
	a.object("a call's input", arguments)
	a.seen[id], a.waiting = true, append(a.waiting, id)
}

func (a *audit) result(id string) {
	a.need(slices.Contains(a.waiting, id), "the result for %q answers no open call", id)
	a.waiting = slices.DeleteFunc(a.waiting, func(w string) bool { return w == id })
}

func (a *audit) settled() { a.need(len(a.waiting) == 0, "the calls %q have no result", a.waiting) }

// turn checks the order of roles in a protocol that has system and tool messages.
func (a *audit) turn(before, role string) {
	if role != "tool" {
		a.settled()
	}
	switch role {
	case "system":
		a.need(before == "", "the system text is not first")
	case "assistant":
		a.need(before == "user" || before == "tool", "the assistant follows %q", before)
	case "user":
	default:
		a.need(role == "tool", "unknown role %q", role)
	}
}

func (a *audit) end(role string) error {
	a.settled()
	a.need(role == "user" || role == "tool", "the request ends with %q", role)
	return a.err
}

func (a *audit) image(kind, data string) {
	a.need(slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind), "%q is no type of image", kind)
	_, err := base64.StdEncoding.DecodeString(data)
	a.need(err == nil && data != "", "an image is not base64")
}

func (a *audit) imageURL(url string) {
	kind, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	a.image(kind, data)
}

// parts checks content that is a string, and returns the parts of content that is a list.
func parts[Part any](a *audit, content json.RawMessage) (list []Part) {
	var text string
	if json.Unmarshal(content, &text) == nil {
		a.text(text)
		return nil
	}
	a.decode(content, &list)
	a.need(len(list) > 0, "the content is empty")
	return list
}

type function struct {
	Type     string
	Function struct {
		Name       string
		Parameters json.RawMessage
	}
}

func (a *audit) functions(tools []function) {
	a.need(tools == nil || len(tools) > 0, "the list of tools is empty")
	for _, t := range tools {
		a.need(t.Type == "function", "a tool has the type %q", t.Type)
		a.tool(t.Function.Name, t.Function.Parameters)
	}
}
