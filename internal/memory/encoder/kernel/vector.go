//go:build (amd64 || arm64) && !purego

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// vector reports whether the assembly can run. Every arm64 processor has the
// NEON instructions that it uses.
func vector() bool { return runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasFMA }

// The assembly checks nothing: its callers pass rows of whole blocks, and at least one.

//go:noescape
func narrowVector(dst []int16, x []float32, limit float32) float32

//go:noescape
func panelVector(dst []float32, stride int, x []int16, rowScales []float32, weights []int8, scales, bias *[Block]float32)

//go:noescape
func dotRowsVector(dst []int32, query, rows []int8, stride int)

//go:noescape
func stripVector(dst []float32, dstStride int, a []float32, aStride int, b []float32, bStride, inner, cols int)

//go:noescape
func geluVector(x []float32)

//go:noescape
func softmaxVector(x []float32, scale float32)

//go:noescape
func addNormVector(x, y, gain, bias []float32, epsilon float32)
