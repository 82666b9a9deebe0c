package memory_test

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"hearth/internal/apptest"
	"hearth/internal/memory/meaning"
)

func TestOpenAIAndOllamaEmbed(t *testing.T) {
	scripted := &embedder{texts: map[string][]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var asked struct {
			Model string
			Input []string
		}
		_ = json.NewDecoder(req.Body).Decode(&asked)
		vectors, _ := scripted.Embed(req.Context(), asked.Model, asked.Input)
		var data []any
		for i, v := range slices.Backward(vectors) {
			length := float32(math.Sqrt(float64(meaning.Cosine(v, v))))
			for j := range v {
				v[j] = v[j]/length + float32(math.Sin(float64(j)))/10 // many models find all texts much alike
			}
			data = append(data, map[string]any{"index": i, "embedding": v})
		}
		replies := map[string]any{"/v1/embeddings": map[string]any{"data": data}, "/api/embed": map[string]any{"embeddings": vectors}}
		if asked.Model == "chat" {
			clear(replies)
		}
		_ = json.NewEncoder(w).Encode(replies[req.URL.Path])
	}))
	t.Cleanup(server.Close)
	env := apptest.Env(map[string]string{"OPENAI_BASE_URL": server.URL + "/v1", "OLLAMA_HOST": server.URL})
	for _, name := range []string{"openai/small", "ollama/small"} {
		r := newRig(t, name, env)
		r.add(fact("The car is blue"), fact("We had soup"))
		if found := r.search("automobile"); !found.Semantic || !slices.Equal(textsOf(found.Items), []string{"The car is blue"}) {
			t.Errorf("%s found %+v", name, found)
		}
	}
	for _, name := range []string{"openai/chat", "nobody/small"} {
		r := newRig(t, name, env)
		r.store(fact("The car is blue"))
		if found, s := r.search("car"), r.status(); found.Semantic || len(found.Items) != 1 || s.Phase != meaning.Failed {
			t.Errorf("%s found %+v, with status %+v", name, found, s)
		}
	}
}
