package encoder

import (
	"math"
	"slices"

	"hearth/internal/memory/encoder/kernel"
)

// bert is a model's weights, which it never changes.
type bert struct {
	width, heads, inner int

	words               []int8
	wordScales          []float32
	positions, segments []float32
	norm                kernel.Norm
	layers              []layer

	pooler     kernel.Linear // of a reranker
	classifier []float32     // of a reranker: its weights, then its bias
}

type layer struct {
	query, key, value, merge, up, down kernel.Linear
	mergeNorm, downNorm                kernel.Norm
}

// chunk is how many tokens go through a step together, so that their
// intermediate values stay in the processor's cache.
const chunk = 48

// scratch is the memory of one pass. Most of it has a row for each token.
type scratch struct {
	ids                   []int32
	state, change         []float32
	queries, keys, values []float32
	headKeys, attention   []float32
	hidden                []float32
	input                 kernel.Input
}

// embedding returns the mean of the tokens' states, at unit length.
func (b *bert) embedding(s *scratch) []float32 {
	vector := make([]float32, b.width)
	for row := range slices.Chunk(b.forward(s, len(s.ids), len(s.ids)), b.width) {
		for i, v := range row {
			vector[i] += v
		}
	}
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

// relevance returns a reranker's logit, which it reads from the first token.
func (b *bert) relevance(s *scratch, second int) float32 {
	s.input.Set(b.forward(s, second, 1), b.width)
	b.pooler.Apply(s.change, &s.input)
	logit := b.classifier[b.width]
	for i, v := range s.change[:b.width] {
		logit += b.classifier[i] * float32(math.Tanh(float64(v)))
	}
	return logit
}

// forward returns the final states of the first few tokens of s.ids. The second
// segment begins at index second.
func (b *bert) forward(s *scratch, second, few int) []float32 {
	tokens := len(s.ids)
	for _, rows := range []*[]float32{&s.state, &s.change, &s.queries, &s.keys, &s.values} {
		*rows = kernel.Resize(*rows, tokens*b.width)
	}
	b.lookUp(s, second)
	for i := range b.layers {
		l, wanted := &b.layers[i], tokens
		s.input.Set(s.state, b.width)
		l.key.Apply(s.keys, &s.input)
		l.value.Apply(s.values, &s.input)
		if i == len(b.layers)-1 && few < tokens {
			wanted, s.state = few, s.state[:few*b.width]
			s.input.Set(s.state, b.width)
		}
		l.query.Apply(s.queries, &s.input)
		b.attend(s, wanted)
		for at := 0; at < len(s.state); at += chunk * b.width {
			end := min(at+chunk*b.width, len(s.state))
			b.update(s, l, s.state[at:end], s.change[at:end])
		}
	}
	return s.state
}

// lookUp sets each token's first state.
func (b *bert) lookUp(s *scratch, second int) {
	segment := b.segments[:b.width]
	for at, id := range s.ids {
		if at == second {
			segment = b.segments[b.width:]
		}
		row, scale := s.state[at*b.width:][:b.width], b.wordScales[id]
		for i, w := range b.words[int(id)*b.width:][:b.width] {
			row[i] = float32(w)*scale + segment[i]
		}
	}
	b.norm.AddApply(s.state, b.positions)
}

// attend sets s.change to what each of the first wanted tokens gathers from all.
func (b *bert) attend(s *scratch, wanted int) {
	tokens, size := len(s.ids), b.width/b.heads
	padded := (tokens + kernel.Block - 1) / kernel.Block * kernel.Block
	s.headKeys, s.attention = kernel.Resize(s.headKeys, size*padded), kernel.Resize(s.attention, chunk*padded)
	keys, attention := kernel.Matrix{Values: s.headKeys, Stride: padded}, kernel.Matrix{Values: s.attention, Stride: padded}
	scale := float32(1 / math.Sqrt(float64(size)))
	for head := 0; head < b.width; head += size {
		part := func(rows []float32, first int) kernel.Matrix {
			return kernel.Matrix{Values: rows[first*b.width+head:], Stride: b.width}
		}
		for at := range tokens {
			for i, v := range s.keys[at*b.width+head:][:size] {
				keys.Values[i*padded+at] = v
			}
		}
		for first := 0; first < wanted; first += chunk {
			rows := min(chunk, wanted-first)
			kernel.Multiply(attention, part(s.queries, first), keys, rows, size, padded)
			for row := range slices.Chunk(attention.Values[:rows*padded], padded) {
				for i := tokens; i < padded; i++ {
					row[i] = -math.MaxFloat32
				}
				kernel.Softmax(row, scale)
			}
			kernel.Multiply(part(s.change, first), attention, part(s.values, 0), rows, tokens, size)
		}
	}
}

// update adds what some tokens gathered to their states, and runs the layer's
// feed-forward network on them. It overwrites gathered.
func (b *bert) update(s *scratch, l *layer, state, gathered []float32) {
	s.input.Set(gathered, b.width)
	l.merge.Apply(gathered, &s.input)
	l.mergeNorm.AddApply(state, gathered)

	s.hidden = kernel.Resize(s.hidden, len(state)/b.width*b.inner)
	s.input.Set(state, b.width)
	l.up.Apply(s.hidden, &s.input)
	kernel.GELU(s.hidden)
	s.input.Set(s.hidden, b.inner)
	l.down.Apply(gathered, &s.input)
	l.downNorm.AddApply(state, gathered)
}
