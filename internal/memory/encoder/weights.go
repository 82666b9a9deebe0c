package encoder

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"hearth/internal/memory/encoder/kernel"
	"hearth/internal/memory/encoder/token"
)

// converter turns the published files into a packed one.
type converter struct {
	Model
	from *tensors
	to   *packer
}

func convert(out io.Writer, m Model, tokenizerJSON []byte, weights io.ReaderAt) error {
	t, err := token.Parse(tokenizerJSON)
	if err != nil {
		return fmt.Errorf("read %s: %w", tokenizerFile, err)
	}
	rules, err := json.Marshal(t.Rules)
	if err != nil {
		return err
	}
	from, err := openTensors(weights)
	if err != nil {
		return fmt.Errorf("read %s: %w", weightsFile, err)
	}
	c, width := converter{m, from, &packer{out: bufio.NewWriter(out)}}, m.Dimensions
	put(c.to, "rules", rules)
	put(c.to, "pieces", t.Text)
	put(c.to, "offsets", t.Offsets)
	put(c.to, "slots", t.Slots)
	put(c.to, "scores", t.Scores)
	put(c.to, "trie", t.Charmap.Trie)
	put(c.to, "replacements", t.Charmap.Replacements)

	c.words(t.Len())
	put(c.to, "positions", from.read("embeddings.position_embeddings.weight", 0, m.MaxTokens*width))
	put(c.to, "segments", from.read("embeddings.token_type_embeddings.weight", 0, 2*width))
	c.norm("norm", "embeddings.LayerNorm")
	for i := range m.layers {
		to, from := fmt.Sprint(i, "."), fmt.Sprint("encoder.layer.", i, ".")
		c.linear(to+"query", from+"attention.self.query", width, width)
		c.linear(to+"key", from+"attention.self.key", width, width)
		c.linear(to+"value", from+"attention.self.value", width, width)
		c.linear(to+"merge", from+"attention.output.dense", width, width)
		c.norm(to+"mergeNorm", from+"attention.output.LayerNorm")
		c.linear(to+"up", from+"intermediate.dense", width, m.inner)
		c.linear(to+"down", from+"output.dense", m.inner, width)
		c.norm(to+"downNorm", from+"output.LayerNorm")
	}
	if m.reranks {
		c.linear("pooler", "pooler.dense", width, width)
		put(c.to, "classifier", slices.Concat(from.read("classifier.weight", 0, width), from.read("classifier.bias", 0, 1)))
	}
	if from.err != nil {
		return from.err
	}
	return c.to.finish()
}

// words streams the word embeddings, which are most of a multilingual model.
func (c converter) words(count int) {
	const batch = 256
	width := c.Dimensions
	scales, row := make([]float32, 0, count), make([]int8, width)
	c.to.array("words", count*width, func() {
		for first := 0; first < count; first += batch {
			values := c.from.read("embeddings.word_embeddings.weight", first*width, min(batch, count-first)*width)
			for word := range slices.Chunk(values, width) {
				scales = append(scales, kernel.Quantize(row, word))
				c.to.write(cast[byte](row))
			}
		}
	})
	put(c.to, "wordScales", scales)
}

func (c converter) linear(to, from string, in, out int) {
	l := kernel.NewLinear(c.from.read(from+".weight", 0, in*out), c.from.read(from+".bias", 0, out))
	put(c.to, to+".weights", l.Weights)
	put(c.to, to+".outliers", l.Outliers)
	put(c.to, to+".scales", l.Scales)
	put(c.to, to+".bias", l.Bias)
}

func (c converter) norm(to, from string) {
	put(c.to, to+".gain", c.from.read(from+".weight", 0, c.Dimensions))
	put(c.to, to+".bias", c.from.read(from+".bias", 0, c.Dimensions))
}

// tokenizer reads back what convert wrote.
func (a arrays) tokenizer() (*token.Tokenizer, error) {
	t := &token.Tokenizer{
		Vocabulary: token.Vocabulary{Text: a["pieces"], Offsets: cast[int32](a["offsets"]), Slots: cast[int32](a["slots"])},
		Scores:     a.floats("scores"),
		Charmap:    token.Charmap{Trie: cast[uint32](a["trie"]), Replacements: a["replacements"]},
	}
	return t, json.Unmarshal(a["rules"], &t.Rules)
}

// bert reads back what convert wrote.
func (a arrays) bert(m Model) *bert {
	b := &bert{
		width: m.Dimensions, heads: m.heads, inner: m.inner,
		words: cast[int8](a["words"]), wordScales: a.floats("wordScales"),
		positions: a.floats("positions"), segments: a.floats("segments"), norm: a.norm("norm"),
		pooler: a.linear("pooler"), classifier: a.floats("classifier"),
	}
	for i := range m.layers {
		at := fmt.Sprint(i, ".")
		b.layers = append(b.layers, layer{
			query: a.linear(at + "query"), key: a.linear(at + "key"), value: a.linear(at + "value"),
			merge: a.linear(at + "merge"), mergeNorm: a.norm(at + "mergeNorm"),
			up: a.linear(at + "up"), down: a.linear(at + "down"), downNorm: a.norm(at + "downNorm"),
		})
	}
	return b
}

func (a arrays) floats(name string) []float32 { return cast[float32](a[name]) }

func (a arrays) linear(name string) kernel.Linear {
	return kernel.Linear{
		Weights: cast[int8](a[name+".weights"]), Outliers: cast[kernel.Outlier](a[name+".outliers"]),
		Scales: a.floats(name + ".scales"), Bias: a.floats(name + ".bias"),
	}
}

func (a arrays) norm(name string) kernel.Norm {
	return kernel.Norm{Gain: a.floats(name + ".gain"), Bias: a.floats(name + ".bias")}
}
