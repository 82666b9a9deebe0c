// Package kernel is the arithmetic of the encoder and of vector search, in AVX2,
// NEON and portable Go.
//
// Weights are 8-bit and inputs 16-bit. A transformer's activations have outliers
// that 8 bits serve badly, and without VNNI a 16-bit product costs about the same
// and cannot saturate.
//
// Every function works on each row by itself, so a row's result does not depend
// on its neighbours. Slices of the wrong size cause a panic.
package kernel

import "math"

// Block is the number of values that the kernels take at a time. Except in
// [DotRows] and [Quantize], the width of every row is a multiple of it.
const Block = 16

// Linear is a layer that computes x·Wᵀ + Bias.
type Linear struct {
	Weights  []int8    // in panels of Block outputs, where each output's come two at a time
	Outliers []Outlier // zero in Weights
	Scales   []float32 // for each output
	Bias     []float32 // for each output
}

// Outlier is a weight that is kept whole. MiniLM has a few that are forty times
// their row's next largest, and would leave the rest of it three bits.
type Outlier struct {
	Out, In int32
	Weight  float32
}

// outlierRatio is how many times a matrix's root mean square makes an Outlier.
const outlierRatio = 12

// NewLinear quantises a matrix that has a row of weights for each bias.
func NewLinear(matrix, bias []float32) Linear {
	var squares float64
	for _, w := range matrix {
		squares += float64(w) * float64(w)
	}
	limit := float32(outlierRatio * math.Sqrt(squares/float64(len(matrix))))

	l, width := Linear{Weights: make([]int8, len(matrix)), Scales: make([]float32, len(bias)), Bias: bias}, len(matrix)/len(bias)
	row, rounded := make([]float32, width), make([]int8, width)
	for out := range bias {
		copy(row, matrix[out*width:])
		for in, w := range row {
			if w > limit || w < -limit {
				l.Outliers, row[in] = append(l.Outliers, Outlier{int32(out), int32(in), w}), 0
			}
		}
		l.Scales[out] = Quantize(rounded, row)
		panel := l.Weights[out/Block*Block*width:]
		for in, w := range rounded {
			panel[in/2*2*Block+out%Block*2+in%2] = w
		}
	}
	return l
}

// Input holds quantised rows for [Linear.Apply]. Its zero value is ready for Set.
type Input struct {
	values []int16
	scales []float32
	width  int
}

// Set quantises the rows of x, reusing the Input's memory.
func (q *Input) Set(x []float32, width int) {
	wholeBlocks(width)
	q.values, q.scales, q.width = Resize(q.values, len(x)), Resize(q.scales, len(x)/width), width
	limit := float32(min(math.MaxInt16, math.MaxInt32/(math.MaxInt8*width))) // no sum can overflow
	for r := range q.scales {
		dst, row := q.values[r*width:][:width], x[r*width:][:width]
		if vector() {
			q.scales[r] = narrowVector(dst, row, limit)
		} else {
			q.scales[r] = narrow(dst, row, limit)
		}
	}
}

// Apply writes a row of outputs to dst for each row of x.
func (l Linear) Apply(dst []float32, x *Input) {
	outputs := len(l.Scales)
	wholeBlocks(outputs)
	dst = dst[:len(x.scales)*outputs]
	for out := 0; out < outputs && len(dst) > 0; out += Block {
		weights, scales, bias := l.Weights[out*x.width:][:Block*x.width], (*[Block]float32)(l.Scales[out:]), (*[Block]float32)(l.Bias[out:])
		if vector() {
			panelVector(dst[out:], outputs, x.values, x.scales, weights, scales, bias)
		} else {
			panel(dst[out:], outputs, x.values, x.scales, weights, scales, bias)
		}
	}
	for r, scale := range x.scales {
		for _, o := range l.Outliers {
			dst[r*outputs+int(o.Out)] += float32(x.values[r*x.width+int(o.In)]) * scale * o.Weight
		}
	}
}

// panel computes Block outputs of every row. Rows of dst are stride apart.
func panel(dst []float32, stride int, x []int16, rowScales []float32, weights []int8, scales, bias *[Block]float32) {
	width := len(weights) / Block
	for r, rowScale := range rowScales {
		row := x[r*width:][:width]
		for c := 0; c < Block; c += 4 {
			var s0, s1, s2, s3 int32
			for i := 0; i < len(row)-1; i += 2 {
				a, b, w := int32(row[i]), int32(row[i+1]), (*[8]int8)(weights[i*Block+2*c:])
				s0 += a*int32(w[0]) + b*int32(w[1])
				s1 += a*int32(w[2]) + b*int32(w[3])
				s2 += a*int32(w[4]) + b*int32(w[5])
				s3 += a*int32(w[6]) + b*int32(w[7])
			}
			for j, sum := range [...]int32{s0, s1, s2, s3} {
				dst[r*stride+c+j] = float32(sum)*rowScale*scales[c+j] + bias[c+j]
			}
		}
	}
}

// leastPeak keeps the scale of a row of zeros finite.
const leastPeak = 0x1p-60

// narrow rounds x to integers within ±limit and returns what one unit is worth.
func narrow[T int8 | int16](dst []T, x []float32, limit float32) float32 {
	peak := float32(leastPeak)
	for _, v := range x {
		peak = max(peak, v, -v)
	}
	factor := limit / peak
	for i, v := range x {
		dst[i] = T(math.RoundToEven(float64(v * factor)))
	}
	return peak / limit
}

// Resize returns a slice of n values of any content, in the memory of s if they fit.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

func wholeBlocks(n int) {
	if n == 0 || n%Block != 0 {
		panic("kernel: a row is not made of whole blocks")
	}
}
