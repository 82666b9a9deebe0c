// Package modeltest is a scripted model, for tests.
package modeltest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"hearth/chat"
	"hearth/model"
)

// Step answers one request.
type Step func(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error)

// Model is a model.Provider that follows a script, and then says "ok".
type Model struct {
	mu       sync.Mutex
	script   []Step
	requests []model.Request
}

// Will adds steps to the script.
func (m *Model) Will(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, steps...)
}

// Forget drops what is left of the script.
func (m *Model) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = nil
}

// Requests returns all that the model was asked.
func (m *Model) Requests() []model.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the system text and the messages of the newest request, as one text.
func (m *Model) Last() string {
	requests := m.Requests()
	if len(requests) == 0 {
		return ""
	}
	return Text(requests[len(requests)-1])
}

// Text returns the system text and the messages of a request, as one text.
func Text(req model.Request) string {
	lines := []string{req.System}
	for _, m := range req.Messages {
		lines = append(lines, string(m.Role)+": "+m.Text+m.Blocks.Text())
		for _, c := range m.Blocks.Calls() {
			lines = append(lines, c.Name+c.Arguments)
		}
	}
	return strings.Join(lines, "\n")
}

// Complete implements model.Provider.
func (m *Model) Complete(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
	m.mu.Lock()
	step := Say("ok")
	if len(m.script) > 0 {
		step, m.script = m.script[0], m.script[1:]
	}
	m.requests = append(m.requests, req)
	m.mu.Unlock()
	return step(ctx, req, stream)
}

// Say streams text, a word at a time.
func Say(text string) Step {
	return func(_ context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
		for word := range strings.SplitAfterSeq(text, " ") {
			stream(chat.Delta{Kind: chat.TextDelta, Text: word})
		}
		return respond(req, chat.Block{Type: chat.TextBlock, Text: text}), nil
	}
}

// Call calls one tool. The arguments are a string of JSON, or a value to encode.
func Call(name string, arguments any) Step { return Calls(Of(name, arguments)) }

// Of makes a call for Calls.
func Of(name string, arguments any) chat.Call {
	text, ok := arguments.(string)
	if !ok {
		data, err := json.Marshal(arguments)
		if err != nil {
			panic(err)
		}
		text = string(data)
	}
	return chat.Call{Name: name, Arguments: text}
}

// Calls calls several tools at once.
func Calls(calls ...chat.Call) Step {
	return func(_ context.Context, req model.Request, _ func(chat.Delta)) (model.Response, error) {
		blocks := make([]chat.Block, len(calls))
		for i := range calls {
			blocks[i] = chat.Block{Type: chat.CallBlock, Call: &calls[i]}
		}
		return respond(req, blocks...), nil
	}
}

func respond(req model.Request, blocks ...chat.Block) model.Response {
	return model.Response{Blocks: blocks, Stop: chat.Finished, Usage: chat.Usage{Input: req.Tokens(), Output: model.Message{Blocks: blocks}.Tokens()}}
}

// Fail fails with an error of the given class.
func Fail(class model.Class) Step {
	return func(context.Context, model.Request, func(chat.Delta)) (model.Response, error) {
		return model.Response{}, &model.Error{Class: class, Message: "a scripted " + string(class) + " error"}
	}
}

// Hold streams first, if that is not empty, and closes reached. It then waits
// until release is closed and goes on with next, or until the call is cancelled.
func Hold(first string, reached chan<- struct{}, release <-chan struct{}, next Step) Step {
	return func(ctx context.Context, req model.Request, stream func(chat.Delta)) (model.Response, error) {
		if first != "" {
			stream(chat.Delta{Kind: chat.TextDelta, Text: first})
		}
		close(reached)
		select {
		case <-release:
			return next(ctx, req, stream)
		case <-ctx.Done():
			return model.Response{}, ctx.Err()
		}
	}
}
