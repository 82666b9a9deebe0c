//go:build unix

package local_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/local"
)

// template gives the tiny model a way to call tools, which its own lacks.
const template = "../../provider/testdata/tools.jinja"

// realServer returns the paths of a llama-server and of the model from .ci/model.
func realServer(t *testing.T) (program, weights string) {
	if weights = os.Getenv("HEARTH_TEST_GGUF"); weights == "" {
		t.Skip("HEARTH_TEST_GGUF does not hold the path of a model")
	}
	program, err := exec.LookPath(cmp.Or(os.Getenv("HEARTH_LLAMA_SERVER"), "llama-server"))
	if err != nil {
		t.Fatalf("%v; put it on the PATH, or set HEARTH_LLAMA_SERVER", err)
	}
	return program, weights
}

// streamed runs a turn, and returns the reply and the number of pieces that it came in.
func streamed(t *testing.T, a *apptest.App, conversation, text string) (reply string, pieces int) {
	t.Helper()
	stream, err := a.Client.Events(t.Context(), conversation, 0)
	a.Must(err)
	defer stream.Close()
	answer := chat.Answer{Input: a.Post(conversation, text)}
	var seen strings.Builder
	a.Must(stream.Each(t.Context(), func(e chat.Event, d *chat.Delta) bool {
		if d != nil {
			seen.WriteString(d.Text)
			pieces++
		}
		return d != nil || !answer.Add(e)
	}))
	t.Logf("%q → %q, in %d pieces", text, answer.Reply, pieces)
	if answer.Status != chat.Done || answer.Reply == "" {
		t.Fatalf("the turn ended as %+v, after streaming %q", answer, &seen)
	}
	return answer.Reply, pieces
}

func TestRealModelIsInstalledAndAnswers(t *testing.T) {
	program, weights := realServer(t)
	data, err := os.ReadFile(weights)
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, func(r *rig) { r.weights, r.release = data, release("exec '"+program+"'") })
	r.Set("local.arguments", "--temp,0,--predict,40,--threads,1,--chat-template-file,"+template)
	r.Set("local.context", "8192")
	r.install(local.Ready)
	r.Restart()
	if reply, pieces := streamed(t, r.App, r.Conversation(), "What is the capital of France?"); !strings.Contains(reply, "Paris") || pieces < 2 {
		t.Errorf("got %q in %d pieces", reply, pieces)
	}
	r.has(r.doctor(), " ok ")
}

// TestRealServerThroughTheApp talks to llama-server as any provider, by each of two protocols.
func TestRealServerThroughTheApp(t *testing.T) {
	program, weights := realServer(t)
	for _, p := range []struct{ name, variable, path string }{{"openai", "OPENAI_BASE_URL", "/v1"}, {"anthropic", "ANTHROPIC_BASE_URL", ""}} {
		t.Run(p.name, func(t *testing.T) {
			url := serve(t, program, "--model", weights, "--ctx-size", "8000", "--parallel", "1", "--temp", "0", "--predict", "40", "--threads", "1", "--metrics",
				"--jinja", "--chat-template-file", template)
			a := apptest.New(t, apptest.Env(map[string]string{"HEARTH_MODEL": p.name + "/tiny", p.variable: url + p.path, "HEARTH_CONTEXT_TOKENS": "8000"}))
			a.Set("limits.steps", "3")
			t.Run("streams and reuses the prefix", func(t *testing.T) { converse(t, a, url) })
			t.Run("calls a tool", func(t *testing.T) { callTool(t, a) })
		})
	}
}

func converse(t *testing.T, a *apptest.App, url string) {
	conversation, last, counted := a.Conversation(), 0, 0
	for turn, text := range []string{"What is the capital of France?", "What is the capital of Italy?", "What is the capital of Japan?"} {
		if _, pieces := streamed(t, a, conversation, text); pieces < 2 {
			t.Errorf("the reply came in %d pieces", pieces)
		}
		replies := apptest.Bodies[chat.Reply](a, conversation)
		usage, total := replies[len(replies)-1].Usage, processed(t, url)
		t.Logf("a prompt of %d tokens: the server says that it reused %d, and its metrics that it read %d", usage.Prompt(), usage.CacheRead, total-counted)
		if turn > 0 && (usage.CacheRead < last || total-counted > usage.Prompt()-last) || total == counted {
			t.Errorf("the last prompt's %d tokens were not all reused", last)
		}
		last, counted = usage.Prompt(), total
	}
}

// callTool gives worked examples in the persona, written as earlier turns, as the tiny model only imitates.
func callTool(t *testing.T, a *apptest.App) {
	var persona strings.Builder
	persona.WriteString("You save what you are told with a tool call.<|im_end|>\n")
	for _, fact := range []string{"my dog is called Rex", "I live in Lima", "my car is red", "I like tea"} {
		call, _ := json.Marshal(fact)
		fmt.Fprintf(&persona, "<|im_start|>user\n(It is Monday 2026-03-02 10:00 +00:00.)\n\nRemember that %s.<|im_end|>\n"+
			"<|im_start|>assistant\n<tool_call>\n{\"name\": \"remember\", \"arguments\": {\"text\": %s}}\n</tool_call><|im_end|>\n"+
			"<|im_start|>tool\nSaved.<|im_end|>\n<|im_start|>assistant\nI have saved that.<|im_end|>\n", fact, call)
	}
	persona.WriteString("<|im_start|>system\n")
	a.Must(os.WriteFile(filepath.Join(a.Home, "SOUL.md"), []byte(persona.String()), 0o600))
	conversation := a.Conversation()
	streamed(t, a, conversation, "Remember that my cat is called Biscuit.")
	calls, results := apptest.Bodies[chat.Reply](a, conversation)[0].Blocks.Calls(), apptest.Bodies[chat.CallResult](a, conversation)
	log, _ := json.Marshal(results)
	t.Logf("calls %+v, results %s", calls, log)
	if len(calls) == 0 || calls[0].Name != "remember" || !strings.Contains(calls[0].Arguments, "Biscuit") || len(results) == 0 || results[0].Outcome != chat.Succeeded {
		t.Error("the model did not save it")
	}
}

// serve starts a llama-server, and returns its address once it is healthy.
func serve(t *testing.T, program string, arguments ...string) string {
	spare, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	spare.Close()
	url := "http://" + spare.Addr().String()
	cmd := exec.CommandContext(t.Context(), program, append(arguments, "--port", fmt.Sprint(spare.Addr().(*net.TCPAddr).Port))...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if resp, err := http.Get(url + "/health"); err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK {
			return url
		}
	}
	t.Fatal("llama-server did not become healthy")
	return ""
}

// processed returns how many tokens of prompts the server has had to read.
func processed(t *testing.T, url string) (tokens int) {
	resp, err := http.Get(url + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	metrics, _ := io.ReadAll(resp.Body)
	_, value, _ := strings.Cut(string(metrics), "\nllamacpp:prompt_tokens_total ")
	if _, err := fmt.Sscan(value, &tokens); err != nil {
		t.Fatalf("%v in %s", err, metrics)
	}
	return tokens
}
