package encoder

import (
	"context"
	"os"
	"path/filepath"

	"hearth/internal/download"
)

// Model is a BERT model on Hugging Face, pinned to the files that were tested.
type Model struct {
	Name       string // its repository, and its folder within the folder of models
	Dimensions int
	MaxTokens  int // of one text or pair, with the start and end marks

	layers, heads, inner int
	reranks              bool
	tokenizer, weights   source
}

// source is a file as it is published.
type source struct {
	name   string
	size   int64
	sha256 string
}

const (
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
)

// English embeds English text.
func English() Model {
	return Model{
		Name: "sentence-transformers/all-MiniLM-L6-v2", Dimensions: 384, MaxTokens: 256, layers: 6, heads: 12, inner: 1536,
		tokenizer: source{tokenizerFile, 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
		weights:   source{weightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}
}

// Multilingual embeds some fifty languages in one space, at half the speed of English.
func Multilingual() Model {
	return Model{
		Name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", Dimensions: 384, MaxTokens: 128, layers: 12, heads: 12, inner: 1536,
		tokenizer: source{tokenizerFile, 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
		weights:   source{weightsFile, 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
	}
}

// Reranker scores English passages against a query.
func Reranker() Model {
	return Model{
		Name: "cross-encoder/ms-marco-MiniLM-L6-v2", Dimensions: 384, MaxTokens: 512, layers: 6, heads: 12, inner: 1536, reranks: true,
		tokenizer: source{tokenizerFile, 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
		weights:   source{weightsFile, 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},
	}
}

func (m Model) path(dir, file string) string {
	return filepath.Join(dir, filepath.FromSlash(m.Name), file)
}

// packedPath changes with the format and the sources, so a stale file is never read.
func (m Model) packedPath(dir string) string {
	return m.path(dir, "hearth-"+packedFormat+"-"+m.weights.sha256[:8]+m.tokenizer.sha256[:8]+".int8")
}

// Present reports whether the folder of models has the files that Open needs.
func (m Model) Present(dir string) bool {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	return exists(m.packedPath(dir)) || exists(m.path(dir, tokenizerFile)) && exists(m.path(dir, weightsFile))
}

// Hub says where models are kept and where they come from. *download.Hub is one.
type Hub interface {
	Dir() (string, error)
	URL(repo, file string) string
}

// Fetch downloads what is missing of the model, and returns the folder to give to
// Open. With nothing missing it uses no network. progress, which may be nil,
// counts the bytes of all the files.
func Fetch(ctx context.Context, m Model, hub Hub, progress func(done, total int64)) (dir string, err error) {
	if dir, err = hub.Dir(); err != nil || m.Present(dir) {
		return dir, err
	}
	var earlier int64
	for _, s := range []source{m.tokenizer, m.weights} {
		spec := download.Spec{URL: hub.URL(m.Name, s.name), SHA256: s.sha256, Size: s.size}
		err := download.File(ctx, spec, m.path(dir, s.name), func(done, _ int64) {
			if progress != nil {
				progress(earlier+done, m.tokenizer.size+m.weights.size)
			}
		})
		if err != nil {
			return "", err
		}
		earlier += s.size
	}
	return dir, nil
}
