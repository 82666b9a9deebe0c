package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// seeded runs a property on many inputs, the same ones each time.
func seeded(t *testing.T, property func(t *testing.T, r *rand.Rand)) {
	for seed := range uint64(100) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { property(t, rand.New(rand.NewPCG(seed, 1))) }) {
			return
		}
	}
}

func floats(r *rand.Rand, n int, spread float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(r.NormFloat64() * spread)
	}
	return x
}

func blocks(r *rand.Rand) int { return Block * (1 + r.IntN(6)) }

func near[T float32 | float64](t *testing.T, got []float32, want []T, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i])-float64(w)) <= tolerance*(1+math.Abs(float64(w)))) {
			t.Fatalf("value %d of %d is %v, want %v", i, len(want), got[i], w)
		}
	}
}

func product(a, b Matrix, rows, inner, cols int) []float64 {
	want := make([]float64, rows*cols)
	for at := range want {
		for i := range inner {
			want[at] += float64(a.Values[at/cols*a.Stride+i]) * float64(b.Values[i*b.Stride+at%cols])
		}
	}
	return want
}

func TestLinear(t *testing.T) {
	seeded(t, func(t *testing.T, r *rand.Rand) {
		rows, in, out := 1+r.IntN(20), blocks(r), blocks(r)
		x, matrix := floats(r, rows*in, 1), floats(r, out*in, 0.1)
		clear(x[r.IntN(rows)*in:][:in])
		l := NewLinear(matrix, floats(r, out, 1))
		var q Input
		q.Set(x, in)
		got := make([]float32, rows*out+1)
		l.Apply(got, &q)

		portable, values := make([]float32, len(got)), make([]int16, len(x))
		for row := range rows {
			near(t, q.scales[row:], []float32{narrow(values[row*in:], x[row*in:][:in], math.MaxInt16)}, 0)
		}
		if !slices.Equal(q.values, values) {
			t.Fatalf("quantised to %v, want %v", q.values, values)
		}
		for o := 0; o < out; o += Block {
			panel(portable[o:], out, values, q.scales, l.Weights[o*in:][:Block*in], (*[Block]float32)(l.Scales[o:]), (*[Block]float32)(l.Bias[o:]))
		}
		near(t, got, portable, 1e-6)

		for o := range out {
			for row, sum := range product(Matrix{x, in}, Matrix{matrix[o*in:], 1}, rows, in, 1) {
				near(t, got[row*out+o:], []float64{sum + float64(l.Bias[o])}, 0.04)
			}
		}
	})
}

func TestOutlierSparesItsRow(t *testing.T) {
	const in = 64
	r := rand.New(rand.NewPCG(1, 1))
	x, matrix := floats(r, 2*in, 1), floats(r, Block*in, 0.1)
	matrix[3*in+5] = -100
	var q Input
	q.Set(x, in)
	got := make([]float32, 2*Block)
	NewLinear(matrix, make([]float32, Block)).Apply(got, &q)
	for row, want := range product(Matrix{x, in}, Matrix{matrix[3*in:], 1}, 2, in, 1) {
		if math.Abs(float64(got[row*Block+3])-want) > 0.03 {
			t.Errorf("row %d gives %v, want %v", row, got[row*Block+3], want)
		}
	}
}

func TestLinearCannotOverflow(t *testing.T) {
	for _, in := range []int{384, 512, 528, 1536, 4096} {
		l := NewLinear(slices.Repeat([]float32{-1}, Block*in), make([]float32, Block))
		var q Input
		q.Set(slices.Repeat([]float32{-3}, 9*in), in)
		got := make([]float32, 9*Block)
		l.Apply(got, &q)
		near(t, got, slices.Repeat([]float32{3 * float32(in)}, len(got)), 1e-6)
	}
}

func TestDotRows(t *testing.T) {
	seeded(t, func(t *testing.T, r *rand.Rand) {
		width, got := r.IntN(100), slices.Repeat([]int32{7}, r.IntN(9))
		values := make([]int8, (1+len(got))*width)
		for i := range values {
			values[i] = []int8{-128, 127, int8(r.Int())}[r.IntN(3)]
		}
		query, rows := values[:width], values[width:]
		DotRows(got, query, rows)
		for i := range got {
			if want := dot(query, rows[i*width:]); got[i] != want {
				t.Fatalf("row %d of width %d gives %d, want %d", i, width, got[i], want)
			}
		}
	})
}

func TestMultiply(t *testing.T) {
	seeded(t, func(t *testing.T, r *rand.Rand) {
		rows, inner, cols, gap := 1+r.IntN(11), 1+r.IntN(40), blocks(r), r.IntN(5)
		a, b := Matrix{floats(r, rows*(inner+gap), 1), inner + gap}, Matrix{floats(r, inner*(cols+gap), 1), cols + gap}
		dst := Matrix{floats(r, rows*(cols+gap), 1), cols + gap}
		before := slices.Clone(dst.Values)
		Multiply(dst, a, b, rows, inner, cols)
		want := product(a, b, rows, inner, cols)
		for row := range rows {
			near(t, dst.Values[row*dst.Stride:], want[row*cols:][:cols], 1e-5)
			near(t, dst.Values[row*dst.Stride+cols:], before[row*dst.Stride+cols:][:gap], 0)
		}
	})
}

func TestGELU(t *testing.T) {
	seeded(t, func(t *testing.T, r *rand.Rand) {
		x := floats(r, blocks(r), math.Pow(10, float64(r.IntN(5)-1)))
		var want []float64
		for _, v := range x {
			want = append(want, float64(v)*math.Erfc(-float64(v)/math.Sqrt2)/2)
		}
		GELU(x)
		near(t, x, want, 3e-6)
	})
}

func TestSoftmax(t *testing.T) {
	seeded(t, func(t *testing.T, r *rand.Rand) {
		x := floats(r, blocks(r), math.Pow(10, float64(r.IntN(4))))
		x[r.IntN(len(x))] = float32(math.Inf(-1))
		want, sum := make([]float64, len(x)), 0.0
		for i, v := range x {
			want[i] = math.Exp(float64(v-slices.Max(x)) / 4)
			sum += want[i]
		}
		for i := range want {
			want[i] /= sum
		}
		Softmax(x, 0.25)
		near(t, x, want, 3e-6)
	})
}

func TestNorm(t *testing.T) {
	seeded(t, func(t *testing.T, r *rand.Rand) {
		width := blocks(r)
		x, y, n := floats(r, 3*width, 5), floats(r, 3*width, 1), Norm{floats(r, width, 1), floats(r, width, 1)}
		clear(x[:width])
		clear(y[:width])
		want := slices.Clone(x)
		for i := 0; i < len(x); i += width {
			addNorm(want[i:][:width], y[i:], n.Gain, n.Bias)
		}
		n.AddApply(x, y)
		near(t, x, want, 1e-5)
	})
}

func BenchmarkLinear(b *testing.B) {
	const in, out = 384, 1536
	r := rand.New(rand.NewPCG(1, 1))
	l := NewLinear(floats(r, in*out, 1), make([]float32, out))
	for _, rows := range []int{1, 14, 96} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			var q Input
			q.Set(floats(r, rows*in, 1), in)
			dst := make([]float32, rows*out)
			for b.Loop() {
				l.Apply(dst, &q)
			}
			b.ReportMetric(float64(b.N)*float64(rows*in*out)/float64(b.Elapsed()), "products/ns")
		})
	}
}

func BenchmarkDotRows(b *testing.B) {
	dst, query, rows := make([]int32, 100_000), make([]int8, 384), slices.Repeat([]int8{1}, 100_000*384)
	b.SetBytes(int64(len(rows)))
	for b.Loop() {
		DotRows(dst, query, rows)
	}
}
