package provider_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/provider/anthropic"
	"hearth/internal/provider/ollama"
	"hearth/internal/provider/openai"
	"hearth/internal/provider/providertest"
	"hearth/internal/provider/responses"
	"hearth/internal/provider/wire"
	"hearth/model"
)

type server interface {
	model.Provider
	model.Lister
	model.Describer
}

// The server runs the model from .ci/model:
//
//	llama-server -m model.gguf -c 2048 -np 1 --temp 0 --jinja --chat-template-file testdata/tools.jinja
func TestLlamaServer(t *testing.T) {
	url := os.Getenv("HEARTH_TEST_LLAMA")
	if url == "" {
		t.Skip("HEARTH_TEST_LLAMA does not hold the base URL of a llama-server")
	}
	for name, p := range map[string]server{
		"openai":    openai.New(wire.Endpoint{URL: url + "/v1"}),
		"anthropic": anthropic.New(wire.Endpoint{URL: url}),
		"responses": responses.New(wire.Endpoint{URL: url + "/v1"}),
	} {
		t.Run(name, func(t *testing.T) { tryServer(t, p, name) })
	}
}

// The server has one model, made from testdata/Modelfile.
func TestOllama(t *testing.T) {
	host := os.Getenv("HEARTH_TEST_OLLAMA")
	if host == "" {
		t.Skip("HEARTH_TEST_OLLAMA does not hold the address of an Ollama server")
	}
	p := ollama.New(wire.Endpoint{URL: host})
	tryServer(t, p, "ollama")
	req := providertest.Question()
	req.Model = "absent"
	if _, err := p.Complete(t.Context(), req, nil); model.ClassOf(err) != model.NoModel {
		t.Errorf("an absent model: got %v", err)
	}
	models, _ := p.Models(t.Context())
	req.Model, req.Thinking = models[0].Name, chat.EffortHigh
	if _, err := p.Complete(t.Context(), req, nil); model.ClassOf(err) != model.NoThinking {
		t.Errorf("thinking: got %v", err)
	}
}

func tryServer(t *testing.T, p server, protocol string) {
	llama := protocol != "ollama"
	models, err := p.Models(t.Context())
	if err != nil || len(models) != 1 {
		t.Fatalf("Models() = %v, %v; want one", models, err)
	}
	info, err := p.Describe(t.Context(), models[0].Name)
	if err != nil || info.Window == 0 {
		t.Fatalf("Describe() = %v, %v; want a window", info, err)
	}
	ask := func(text string) model.Request {
		return model.Request{Model: info.Name, Window: 2048, MaxTokens: 48, CacheKey: "k", Messages: []model.Message{{Role: model.User, Text: text}}}
	}

	t.Run("streams", func(t *testing.T) {
		var w providertest.Watcher
		resp, err := p.Complete(t.Context(), ask("What is the capital of France?"), w.See)
		if err != nil || !strings.Contains(w.Text, "Paris") || w.Text != resp.Blocks.Text() || w.Deltas < 2 || resp.Usage.Prompt() == 0 || resp.Usage.Output == 0 {
			t.Errorf("got %s, %v; the watcher saw %+v", wire.JSON(resp), err, w)
		}
	})
	t.Run("is cut", func(t *testing.T) {
		req := ask("Write a long story about a dragon.")
		req.MaxTokens = 16
		if resp, err := p.Complete(t.Context(), req, nil); err != nil || resp.Stop != chat.Cut {
			t.Errorf("got %s, %v", wire.JSON(resp), err)
		}
	})
	t.Run("calls a tool", func(t *testing.T) {
		req := withExamples(t, ask(""))
		var w providertest.Watcher
		resp, err := p.Complete(t.Context(), req, w.See)
		calls := resp.Blocks.Calls()
		// A call that was recovered from text has no id.
		if err != nil || len(calls) != 1 || calls[0].ID == "" || calls[0].Name != "get_weather" || !strings.Contains(calls[0].Arguments, `"Oslo"`) || w.Text != "" {
			t.Fatalf("got %s, %v; the watcher saw %+v", wire.JSON(resp), err, w)
		}
		next, err := p.Complete(t.Context(), providertest.Answered(t, req, resp.Blocks), nil)
		if err != nil || !strings.Contains(next.Blocks.Text(), "sunny") {
			t.Errorf("after the result: got %s, %v", wire.JSON(next), err)
		}
		t.Logf("usage: %+v, then %+v", resp.Usage, next.Usage)
		if llama && next.Usage.CacheRead < resp.Usage.Prompt() {
			t.Errorf("%d tokens of the %d in the last prompt were reused", next.Usage.CacheRead, resp.Usage.Prompt())
		}
	})
	t.Run("keeps to a schema", func(t *testing.T) {
		if llama && protocol != "openai" {
			t.Skip("llama-server takes a schema only in chat completions")
		}
		req := ask("Is the sky blue?")
		req.Schema = json.RawMessage(`{"type":"object","properties":{"yes":{"type":"boolean"}},"required":["yes"],"additionalProperties":false}`)
		resp, err := p.Complete(t.Context(), req, nil)
		var answer struct{ Yes *bool }
		if err != nil || json.Unmarshal([]byte(resp.Blocks.Text()), &answer) != nil || answer.Yes == nil {
			t.Errorf("got %s, %v", wire.JSON(resp), err)
		}
	})
	t.Run("overflows", func(t *testing.T) {
		_, err := p.Complete(t.Context(), ask(strings.Repeat("heron ", 2*info.Window)), nil)
		if e, ok := errors.AsType[*model.Error](err); !ok || e.Class != model.ContextFull || (llama && e.Window != info.Window) {
			t.Errorf("got %#v", err)
		}
	})
	t.Run("refuses an image", func(t *testing.T) {
		if !llama {
			t.Skip("Ollama ignores an image that the model cannot see")
		}
		req := ask("What is this?")
		req.Messages[0].Images = []model.Image{{Type: "image/png", Data: []byte("\x89PNG")}}
		_, err := p.Complete(t.Context(), req, nil)
		if model.ClassOf(err) != model.Format {
			t.Errorf("got %#v", err)
		}
	})
}

// withExamples asks for Oslo's weather after three like questions, as the tiny model only imitates.
func withExamples(t *testing.T, req model.Request) model.Request {
	question := providertest.Question()
	req.System, req.Tools, req.Messages = question.System, question.Tools, nil
	for _, city := range []string{"Paris", "Tokyo", "Lima"} {
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "What is the weather in " + city + "?"})
		req = providertest.Answered(t, req, chat.Blocks{wire.CallBlock("", "get_weather", `{"city": "`+city+`"}`)})
		req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Blocks: chat.Blocks{{Type: chat.TextBlock, Text: "It is sunny in " + city + "."}}})
	}
	req.Messages = append(req.Messages, question.Messages...)
	return req
}
