package kernel

import (
	"math"
	"slices"
)

// Matrix is a view of rows that start Stride values apart.
type Matrix struct {
	Values []float32
	Stride int
}

// from returns the view from a row on, having checked that it holds rows × cols.
func (m Matrix) from(row, rows, cols int) Matrix {
	return Matrix{m.Values[row*m.Stride:][:(rows-1)*m.Stride+cols], m.Stride}
}

// stripRows is the height of the strips that Multiply works in.
const stripRows = 4

// Multiply sets dst (rows × cols) to a (rows × inner) times b (inner × cols).
// Only cols need be whole blocks.
func Multiply(dst, a, b Matrix, rows, inner, cols int) {
	wholeBlocks(cols)
	if rows < stripRows { // each row fills a strip by itself
		for r := range rows {
			strip(Matrix{dst.Values[r*dst.Stride:], 0}, Matrix{a.Values[r*a.Stride:], 0}, b, 0, inner, cols)
		}
		return
	}
	for r := 0; r < rows; r += stripRows {
		strip(dst, a, b, min(r, rows-stripRows), inner, cols) // the last may overlap
	}
}

// strip computes stripRows rows of a product.
func strip(dst, a, b Matrix, row, inner, cols int) {
	dst, a, b = dst.from(row, stripRows, cols), a.from(row, stripRows, inner), b.from(0, inner, cols)
	if vector() {
		stripVector(dst.Values, dst.Stride, a.Values, a.Stride, b.Values, b.Stride, inner, cols)
		return
	}
	for r := range stripRows {
		out := dst.Values[r*dst.Stride:][:cols]
		clear(out)
		for i, factor := range a.Values[r*a.Stride:][:inner] {
			for c, v := range b.Values[i*b.Stride:][:cols] {
				out[c] += factor * v
			}
		}
	}
}

// GELU replaces each value v by v·Φ(v).
func GELU(x []float32) {
	wholeBlocks(len(x))
	if vector() {
		geluVector(x)
		return
	}
	for i, v := range x {
		x[i] = v * float32(1+math.Erf(float64(v)/math.Sqrt2)) / 2
	}
}

// Softmax replaces x by the softmax of scale·x. The scale is positive.
func Softmax(x []float32, scale float32) {
	wholeBlocks(len(x))
	if vector() {
		softmaxVector(x, scale*math.Log2E)
		return
	}
	peak, sum := slices.Max(x), float32(0)
	for i, v := range x {
		x[i] = float32(math.Exp(float64((v - peak) * scale)))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

// Norm is a layer normalisation.
type Norm struct{ Gain, Bias []float32 }

// epsilon is BERT's guard against a variance of zero.
const epsilon = 1e-12

// AddApply replaces each row of x by the normalised sum of it and the same row of y.
func (n Norm) AddApply(x, y []float32) {
	width := len(n.Gain)
	wholeBlocks(width)
	for i := 0; i < len(x); i += width {
		if vector() {
			addNormVector(x[i:][:width], y[i:][:width], n.Gain, n.Bias[:width], epsilon)
		} else {
			addNorm(x[i:][:width], y[i:][:width], n.Gain, n.Bias)
		}
	}
}

func addNorm(x, y, gain, bias []float32) {
	var sum, squares float32
	for i := range x {
		x[i] += y[i]
		sum += x[i]
	}
	mean := sum / float32(len(x))
	for _, v := range x {
		squares += (v - mean) * (v - mean)
	}
	factor := float32(1 / math.Sqrt(float64(squares)/float64(len(x))+epsilon))
	for i, v := range x {
		x[i] = (v-mean)*factor*gain[i] + bias[i]
	}
}
