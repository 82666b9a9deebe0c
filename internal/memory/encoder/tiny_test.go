package encoder

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// tiny is a model of random weights, published in a folder, with a plain forward
// pass to compare with.
type tiny struct {
	Model
	dir     string
	tensors map[string][]float32
}

func newTiny(t *testing.T, reranks bool) *tiny {
	const width, inner = 32, 48
	m := &tiny{Model{Name: "test/tiny", Dimensions: width, MaxTokens: 110, layers: 2, heads: 2, inner: inner, reranks: reranks}, t.TempDir(), map[string][]float32{}}
	vocab := map[string]int{"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}
	for r := 'a'; r <= 'z'; r++ {
		vocab[string(r)] = len(vocab)
		vocab["##"+string(r)] = len(vocab)
	}
	random := rand.New(rand.NewPCG(1, 1))
	fill := func(name string, n int, mean, spread float64) {
		for range n {
			m.tensors[name] = append(m.tensors[name], float32(mean+spread*random.NormFloat64()))
		}
	}
	linear := func(name string, in, out int) { fill(name+".weight", in*out, 0, 0.2); fill(name+".bias", out, 0, 0.1) }
	norm := func(name string) { fill(name+".weight", width, 1, 0.2); fill(name+".bias", width, 0, 0.1) }
	fill("embeddings.word_embeddings.weight", len(vocab)*width, 0, 1)
	fill("embeddings.position_embeddings.weight", m.MaxTokens*width, 0, 1)
	fill("embeddings.token_type_embeddings.weight", 2*width, 0, 1)
	norm("embeddings.LayerNorm")
	for i := range m.layers {
		at := fmt.Sprint("encoder.layer.", i, ".")
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			linear(at+"attention."+name, width, width)
		}
		norm(at + "attention.output.LayerNorm")
		linear(at+"intermediate.dense", width, inner)
		linear(at+"output.dense", inner, width)
		norm(at + "output.LayerNorm")
	}
	linear("pooler.dense", width, width)
	linear("classifier", width, 1)

	var data []byte
	entries := map[string]tensorEntry{}
	for _, name := range slices.Sorted(maps.Keys(m.tensors)) {
		start := len(data)
		data = must(binary.Append(data, binary.LittleEndian, m.tensors[name]))
		if reranks && name[0] != 'c' {
			name = "bert." + name
		}
		entries[name] = tensorEntry{"F32", [2]int64{int64(start), int64(len(data))}}
	}
	header := must(json.Marshal(entries))
	m.weights = m.publish(t, weightsFile, slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data))
	m.tokenizer = m.publish(t, tokenizerFile, must(json.Marshal(map[string]any{"model": map[string]any{"type": "WordPiece", "vocab": vocab}})))
	return m
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *tiny) publish(t *testing.T, name string, data []byte) source {
	path := m.path(m.dir, name)
	ok(t, os.MkdirAll(filepath.Dir(path), 0o755))
	ok(t, os.WriteFile(path, data, 0o644))
	return source{name, int64(len(data)), fmt.Sprintf("%x", sha256.Sum256(data))}
}

func open(t testing.TB, m Model, dir string) *Encoder {
	t.Helper()
	e, err := Open(m, dir)
	ok(t, err)
	t.Cleanup(func() { ok(t, e.Close()) })
	return e
}

func dot[A, B float32 | float64](a []A, b []B) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}

func (m *tiny) linear(name string, x []float64) (y []float64) {
	for i, bias := range m.tensors[name+".bias"] {
		y = append(y, float64(bias)+dot(x, m.tensors[name+".weight"][i*len(x):]))
	}
	return y
}

func (m *tiny) addNorm(name string, x, y []float64) {
	mean, n := 0.0, float64(len(x))
	for i := range x {
		x[i] += y[i]
		mean += x[i] / n
	}
	deviation := math.Sqrt(dot(x, x)/n - mean*mean)
	for i := range x {
		x[i] = (x[i]-mean)/deviation*float64(m.tensors[name+".weight"][i]) + float64(m.tensors[name+".bias"][i])
	}
}

func (m *tiny) forward(ids []int32, second int) (states [][]float64) {
	width, size := m.Dimensions, m.Dimensions/m.heads
	for at, id := range ids {
		x := make([]float64, width)
		for table, row := range map[string]int{"word": int(id), "position": at, "token_type": min(at/second, 1)} {
			for i := range x {
				x[i] += float64(m.tensors["embeddings."+table+"_embeddings.weight"][row*width+i])
			}
		}
		m.addNorm("embeddings.LayerNorm", x, make([]float64, width))
		states = append(states, x)
	}
	for layer := range m.layers {
		at := fmt.Sprint("encoder.layer.", layer, ".")
		var keys, values [][]float64
		for _, x := range states {
			keys, values = append(keys, m.linear(at+"attention.self.key", x)), append(values, m.linear(at+"attention.self.value", x))
		}
		for _, x := range states {
			query, gathered := m.linear(at+"attention.self.query", x), make([]float64, width)
			for head := 0; head < width; head += size {
				total := 0.0
				for j, key := range keys {
					weight := math.Exp(dot(query[head:head+size], key[head:]) / math.Sqrt(float64(size)))
					total += weight
					for i := head; i < head+size; i++ {
						gathered[i] += weight * values[j][i]
					}
				}
				for i := range size {
					gathered[head+i] /= total
				}
			}
			m.addNorm(at+"attention.output.LayerNorm", x, m.linear(at+"attention.output.dense", gathered))
			hidden := m.linear(at+"intermediate.dense", x)
			for i, v := range hidden {
				hidden[i] = v * math.Erfc(-v/math.Sqrt2) / 2
			}
			m.addNorm(at+"output.LayerNorm", x, m.linear(at+"output.dense", hidden))
		}
	}
	return states
}
