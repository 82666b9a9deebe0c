//go:build !(amd64 || arm64) || purego

package kernel

func vector() bool { return false }

const noAssembly = "kernel: no assembly for this processor"

func narrowVector([]int16, []float32, float32) float32 { panic(noAssembly) }

func panelVector([]float32, int, []int16, []float32, []int8, *[Block]float32, *[Block]float32) {
	panic(noAssembly)
}

func dotRowsVector([]int32, []int8, []int8, int) { panic(noAssembly) }

func stripVector([]float32, int, []float32, int, []float32, int, int, int) { panic(noAssembly) }

func geluVector([]float32) { panic(noAssembly) }

func softmaxVector([]float32, float32) { panic(noAssembly) }

func addNormVector(_, _, _, _ []float32, _ float32) { panic(noAssembly) }
