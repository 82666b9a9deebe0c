package kernel

import "math"

// Quantize rounds x to 8 bits, so that x[i] is about dst[i] times the returned scale.
func Quantize(dst []int8, x []float32) (scale float32) { return narrow(dst, x, math.MaxInt8) }

// DotRows sets dst[i] to the exact dot product of query and the i-th row. The
// rows lie end to end, each as long as query, which may have any length below 2¹⁷.
func DotRows(dst []int32, query, rows []int8) {
	width := len(query)
	rows = rows[:len(dst)*width]
	done := 0
	if vector() && width >= Block && len(dst) > 0 {
		done = width / Block * Block
		dotRowsVector(dst, query[:done], rows, width)
	} else {
		clear(dst)
	}
	if done < width {
		for r := range dst {
			dst[r] += dot(query[done:], rows[r*width+done:])
		}
	}
}

func dot(a, b []int8) (sum int32) {
	b = b[:len(a)]
	for i, v := range a {
		sum += int32(v) * int32(b[i])
	}
	return sum
}
